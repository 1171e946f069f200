package allot.linux.enforce;

/**
 * What a job and its sub-slots use.
 *
 * @param memoryBytes anonymous and shared memory, without the page cache. Where memory is only
 *     watched, pages that processes share may count more than once while the job is well below its
 *     limit
 * @param peakCacheBytes the most page cache that was seen; 0 where memory is only watched
 * @param processes threads count too, as they do against the limit
 */
public record Usage(
    long cpuMicros, long memoryBytes, long peakMemoryBytes, long peakCacheBytes, int processes) {
  public static final Usage NONE = new Usage(0, 0, 0, 0, 0);

  /** The next reading, in which neither the time nor the peak can fall. */
  Usage then(long cpu, MemoryMeter.Count memory, int count) {
    return new Usage(
        Math.max(cpuMicros, cpu),
        memory.held(),
        Math.max(peakMemoryBytes, Math.max(memory.held(), memory.peak())),
        Math.max(peakCacheBytes, memory.cache()),
        count);
  }
}
