package allot.linux.enforce;

/**
 * What a job and its sub-slots use.
 *
 * @param memoryBytes anonymous and shared memory, without the page cache. Where memory is only
 *     watched, pages that processes share may count more than once while the job is well below its
 *     limit
 * @param processes threads count too, as they do against the limit
 */
public record Usage(long cpuMicros, long memoryBytes, long peakMemoryBytes, int processes) {
  public static final Usage NONE = new Usage(0, 0, 0, 0);

  /** The next reading, in which neither the time nor the peak can fall. */
  Usage then(long cpu, long memory, long peak, int count) {
    return new Usage(
        Math.max(cpuMicros, cpu), memory, Math.max(peakMemoryBytes, Math.max(memory, peak)), count);
  }
}
