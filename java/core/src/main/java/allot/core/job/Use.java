package allot.core.job;

import allot.classad.ClassAd;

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
    int processes) {
  public static final Use NONE = new Use(0, 0, 0, 0, 0, 0);

  private static final long MIB = 1 << 20;

  public long memoryMib() {
    return (memoryBytes + MIB - 1) / MIB;
  }

  /** Publishes the measurements under HTCondor's names, for policy to test. */
  public ClassAd.Builder addTo(ClassAd.Builder ad) {
    return ad.put("MemoryUsage", memoryMib())
        .put("ResidentSetSize", memoryBytes / 1024)
        .put("ImageSize", memoryBytes / 1024)
        .put("DiskUsage", diskBytes / 1024)
        .put("CpusUsage", Math.round(cpusInUse * 100) / 100.0)
        .put("RemoteUserCpu", cpuMicros / 1e6)
        .put("NumPids", (long) processes);
  }
}
