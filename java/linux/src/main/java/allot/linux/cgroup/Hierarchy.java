package allot.linux.cgroup;

import allot.linux.sys.KernelText;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A mounted cgroup hierarchy. It turns the paths in {@code /proc/PID/cgroup} into directories. */
public final class Hierarchy {
  private final Cgroup top;

  /** The path that the mount shows, without a final slash: empty unless it is a bind mount. */
  private final String shown;

  private Hierarchy(String mountPoint, String shown) {
    this.top = new Cgroup(mountPoint);
    this.shown = shown.equals("/") ? "" : shown;
  }

  /** The v2 hierarchy, or null if it is not mounted. */
  public static @Nullable Hierarchy unified() throws IOException {
    return find(mounts(), "cgroup2", null);
  }

  /** A v1 controller's hierarchy, which allot only ever reads; null if there is none. */
  public static @Nullable Hierarchy legacy(String controller) throws IOException {
    return find(mounts(), "cgroup", controller);
  }

  private static String mounts() throws IOException {
    String text = KernelText.readList("/proc/self/mountinfo");
    return text == null ? "" : text;
  }

  static @Nullable Hierarchy find(String mountinfo, String type, @Nullable String option) {
    Hierarchy found = null;
    for (String line : mountinfo.split("\n", -1)) {
      if (!line.contains(" - " + type + " ")) {
        continue;
      }
      String[] fields = line.split(" ", -1);
      String mountPoint = fields[4].replace("\\040", " ");
      boolean fits =
          option == null || List.of(fields[fields.length - 1].split(",", -1)).contains(option);
      // The usual place is preferred, and a later mount there hides an earlier one.
      if (fits && (found == null || mountPoint.startsWith("/sys/fs/cgroup"))) {
        found = new Hierarchy(mountPoint, fields[3].replace("\\040", " "));
      }
    }
    return found;
  }

  public Cgroup top() {
    return top;
  }

  /** Null for a cgroup that the mount does not show, such as one outside our namespace. */
  public @Nullable Cgroup resolve(@Nullable String path) {
    if (path == null || !path.startsWith(shown)) {
      return null;
    }
    String below = path.substring(shown.length());
    if (below.isEmpty() || below.equals("/")) {
      return top;
    }
    boolean outside = below.charAt(0) != '/' || below.equals("/..") || below.startsWith("/../");
    return outside ? null : new Cgroup(top + below);
  }

  /** The reverse of {@link #resolve}. */
  public String pathOf(Cgroup cgroup) {
    return shown + "/" + top.relativize(cgroup);
  }

  /** The v2 cgroup that a process is in; null if it has gone or the mount does not show it. */
  public @Nullable Cgroup cgroupOf(int pid) throws IOException {
    return resolve(ProcessCgroups.of(pid).unified());
  }
}
