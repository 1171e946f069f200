package allot.linux.host;

import allot.core.topology.CpuSet;
import allot.linux.sys.KernelText;
import java.nio.file.Path;

/** The CPUs that the machine has, but that are switched off. */
public final class OfflineCpus {

  static final Path DIRECTORY = Path.of("/sys/devices/system/cpu");

  private OfflineCpus() {}

  /** Empty also where a sandbox hides the files that would tell. */
  public static CpuSet now() {
    CpuSet offline = read("offline");
    return offline.isEmpty() ? offline : offline.intersection(read("present"));
  }

  private static CpuSet read(String file) {
    return KernelText.tryRead(DIRECTORY.resolve(file)).map(CpuSet::parse).orElse(CpuSet.EMPTY);
  }
}
