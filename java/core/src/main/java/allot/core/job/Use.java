package allot.core.job;

import allot.classad.ClassAd;
import allot.core.gpu.GpuUse;

/**
 * What a job was last measured to use.
 *
 * @param memoryBytes without the page cache
 * @param cpusInUse the average over the last few seconds
 */
public record Use(
    long memoryBytes,
    long peakMemoryBytes,
    long diskBytes,
    long cpuMicros,
    double cpusInUse,
    int processes,
    GpuUse gpu,
    long averageMemoryBytes) {
  public static final Use NONE = new Use(0, 0, 0, 0, 0, 0);

  private static final long MIB = 1 << 20;

  /** Of a job whose cards, if it has any, have not been read. */
  public Use(
      long memoryBytes,
      long peakMemoryBytes,
      long diskBytes,
      long cpuMicros,
      double cpusInUse,
      int processes) {
    this(memoryBytes, peakMemoryBytes, diskBytes, cpuMicros, cpusInUse, processes, GpuUse.NONE, 0);
  }

  public Use withGpu(GpuUse other) {
    return new Use(
        memoryBytes,
        peakMemoryBytes,
        diskBytes,
        cpuMicros,
        cpusInUse,
        processes,
        other,
        averageMemoryBytes);
  }

  public Use withDisk(long bytes) {
    return new Use(
        memoryBytes,
        peakMemoryBytes,
        bytes,
        cpuMicros,
        cpusInUse,
        processes,
        gpu,
        averageMemoryBytes);
  }

  public Use withAverageMemory(long bytes) {
    return new Use(
        memoryBytes, peakMemoryBytes, diskBytes, cpuMicros, cpusInUse, processes, gpu, bytes);
  }

  public long memoryMib() {
    return (memoryBytes + MIB - 1) / MIB;
  }

  /** Publishes the measurements under HTCondor's names, for policy to test. */
  public ClassAd.Builder addTo(ClassAd.Builder ad) {
    return gpu.addTo(ad)
        .put("MemoryUsage", memoryMib())
        .put("ResidentSetSize", memoryBytes / 1024)
        .put("ImageSize", memoryBytes / 1024)
        .put("DiskUsage", diskBytes / 1024)
        .put("CpusUsage", Math.round(cpusInUse * 100) / 100.0)
        .put("RemoteUserCpu", cpuMicros / 1e6)
        .put("NumPids", (long) processes);
  }
}
