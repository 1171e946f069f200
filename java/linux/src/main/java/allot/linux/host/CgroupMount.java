package allot.linux.host;

import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.Hierarchy;
import allot.linux.cgroup.ProcessCgroups;
import allot.linux.process.Self;
import allot.linux.sys.KernelText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A mounted cgroup hierarchy, and this process's place in it.
 *
 * @param version 1 or 2
 * @param controllers on v2, those that the mount's top offers
 * @param own the directory of this process's cgroup, or the top if the mount does not show it
 */
public record CgroupMount(int version, Path top, List<String> controllers, Path own) {
  private static final List<String> OF_INTEREST = List.of("cpu", "cpuset", "memory", "pids");

  /** The v2 hierarchy, and those v1 hierarchies that hold a controller of interest to allot. */
  static List<CgroupMount> ofThisProcess() throws IOException {
    ProcessCgroups self = ProcessCgroups.of(Self.pid());
    List<CgroupMount> found = new ArrayList<>();
    Hierarchy unified = Hierarchy.unified();
    if (unified != null) {
      String words = KernelText.tryRead(Path.of(unified.top() + "/cgroup.controllers")).orElse("");
      List<String> offered = words.isEmpty() ? List.of() : List.of(words.split(" ", -1));
      found.add(of(2, unified, offered, unified.resolve(self.unified())));
    }
    for (String controller : OF_INTEREST) {
      String path = self.legacyPath(controller);
      Hierarchy legacy = path == null ? null : Hierarchy.legacy(controller);
      if (legacy != null) {
        found.add(of(1, legacy, List.of(controller), legacy.resolve(path)));
      }
    }
    return found;
  }

  private static CgroupMount of(
      int version, Hierarchy hierarchy, List<String> controllers, @Nullable Cgroup own) {
    Path top = Path.of(hierarchy.top().toString());
    return new CgroupMount(version, top, controllers, own == null ? top : Path.of(own.toString()));
  }
}
