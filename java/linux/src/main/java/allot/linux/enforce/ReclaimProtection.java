package allot.linux.enforce;

import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.Root;
import allot.linux.sys.Errno;
import allot.linux.sys.KernelText;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps {@code memory.low} of the root and the cgroups above it at what jobs are granted, since a
 * slot's own counts only as far as every ancestor's does. "max" would also protect the cache that
 * ended jobs have left, and other services', against logins.
 */
final class ReclaimProtection {
  static final String FILE = "memory.low";

  private final Root root;

  /** What somebody else has set on each cgroup. It is never undercut. */
  private final Map<Cgroup, Long> floors = new HashMap<>();

  private long written = -1;

  ReclaimProtection(Root root) {
    this.root = root;
  }

  /** It can be repeated: systemd puts its own values back when it reloads. */
  synchronized void set(long bytes) throws IOException {
    // An earlier agent has left the sum of the grants that this one adopted.
    long ours = written < 0 ? bytes : written;
    written = bytes;
    Cgroup top = root.hierarchy().top();
    for (Cgroup level = root.cgroup(); !level.equals(top); level = level.parent()) {
      String text = level.readLine(FILE);
      long found = text.equals("max") ? Long.MAX_VALUE : KernelText.number(text);
      if (found != ours) {
        floors.put(level, found);
      }
      long wanted = Math.max(bytes, floors.getOrDefault(level, 0L));
      try {
        if (wanted != found) {
          level.writeIfPresent(FILE, Long.toString(wanted));
        }
      } catch (Errno e) {
        if (!Errno.isDenied(e.code())) {
          throw e;
        }
        return; // above what was delegated to an ordinary user
      }
    }
  }
}
