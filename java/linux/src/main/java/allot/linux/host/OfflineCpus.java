package allot.linux.host;

import allot.core.topology.CpuSet;
import allot.linux.sys.KernelText;

/** The CPUs that the machine has, but that are switched off. */
public final class OfflineCpus {

  private OfflineCpus() {}

  /** Empty also where a sandbox hides the files that would tell. */
  public static CpuSet now() {
    CpuSet offline = read("offline");
    return offline.isEmpty() ? offline : offline.intersection(read("present"));
  }

  private static CpuSet read(String file) {
    return KernelText.tryRead(Hardware.CPU_DIRECTORY.resolve(file))
        .map(CpuSet::parse)
        .orElse(CpuSet.EMPTY);
  }
}
