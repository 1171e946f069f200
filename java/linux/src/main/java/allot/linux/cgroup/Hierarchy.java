package allot.linux.cgroup;

import allot.core.config.Words;
import allot.linux.sys.KernelText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A mounted cgroup hierarchy. It turns the paths in {@code /proc/PID/cgroup} into directories.
 *
 * @param version 1, which allot only ever reads, or 2
 * @param controllers on v2 those that the top offers, and on v1 the one that it was found by
 * @param shown the path that the mount shows, without a final slash: empty unless it is a bind
 *     mount
 */
public record Hierarchy(int version, List<String> controllers, Cgroup top, String shown) {
  private static final List<String> V1_CONTROLLERS = List.of("cpu", "cpuset", "memory", "pids");

  /** The v2 hierarchy, or null if it is not mounted. */
  public static @Nullable Hierarchy unified() throws IOException {
    return find(mounts(), null);
  }

  /** The v2 hierarchy, and those v1 hierarchies that hold a controller of interest to allot. */
  public static List<Hierarchy> mounted() throws IOException {
    String mounts = mounts();
    List<Hierarchy> all = new ArrayList<>();
    Optional.ofNullable(find(mounts, null)).ifPresent(all::add);
    for (String controller : V1_CONTROLLERS) {
      Optional.ofNullable(find(mounts, controller)).ifPresent(all::add);
    }
    return all;
  }

  private static String mounts() throws IOException {
    String text = KernelText.readList("/proc/self/mountinfo");
    return text == null ? "" : text;
  }

  /** The hierarchy of a v1 controller, or with none, that of v2. */
  static @Nullable Hierarchy find(String mountinfo, @Nullable String controller) {
    String[] found = null;
    for (String line : mountinfo.split("\n", -1)) {
      if (!line.contains(controller == null ? " - cgroup2 " : " - cgroup ")) {
        continue;
      }
      String[] fields = line.split(" ", -1);
      List<String> options = List.of(fields[fields.length - 1].split(",", -1));
      // The usual place is preferred, and a later mount there hides an earlier one.
      if ((controller == null || options.contains(controller))
          && (found == null || fields[4].startsWith("/sys/fs/cgroup"))) {
        found = fields;
      }
    }
    if (found == null) {
      return null;
    }
    Cgroup top = new Cgroup(found[4].replace("\\040", " "));
    String shown = found[3].equals("/") ? "" : found[3].replace("\\040", " ");
    return controller == null
        ? new Hierarchy(2, Words.split(top.readOrEmpty("cgroup.controllers")), top, shown)
        : new Hierarchy(1, List.of(controller), top, shown);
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

  /** The cgroup that a process is in; null if it has gone or the mount does not show it. */
  public @Nullable Cgroup cgroupOf(int pid) throws IOException {
    return cgroupOf(ProcessCgroups.of(pid));
  }

  public @Nullable Cgroup cgroupOf(ProcessCgroups process) {
    return resolve(version == 2 ? process.unified() : process.legacyPath(controllers.get(0)));
  }
}
