package allot.linux.cgroup;

import allot.linux.sys.KernelText;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Tells whether a process is in a frozen cgroup, which its own state does not show. */
public final class Freezer {
  private static final @Nullable Hierarchy UNIFIED = unified();

  private Freezer() {}

  private static @Nullable Hierarchy unified() {
    try {
      return Hierarchy.unified();
    } catch (IOException e) {
      return null;
    }
  }

  /** False also where that cannot be seen. */
  public static boolean holds(int pid) {
    try {
      Cgroup cgroup = UNIFIED == null ? null : UNIFIED.cgroupOf(pid);
      return cgroup != null && KernelText.number(cgroup.read("cgroup.events"), "frozen") == 1;
    } catch (IOException e) {
      return false;
    }
  }
}
