package allot.e2e.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Makes, lists and removes the v2 cgroups that belong to a test. */
public final class Cgroups {
  private static final List<String> CONTROLLERS = List.of("cpuset", "cpu", "memory", "pids");

  private Cgroups() {}

  public static boolean areWritable() {
    return Machine.IS_ROOT && Machine.CGROUP_MOUNT.filter(Files::isWritable).isPresent();
  }

  /** Makes a cgroup that has those of its parent's controllers that allot uses. */
  public static Path makeWithControllers(Path cgroup) {
    Path parent = cgroup.getParent();
    List<String> offered = List.of(Machine.read(parent.resolve("cgroup.controllers")).split(" "));
    for (String controller : CONTROLLERS) {
      if (offered.contains(controller)) {
        Machine.write(parent.resolve("cgroup.subtree_control"), "+" + controller);
      }
    }
    return make(cgroup);
  }

  public static Path make(Path cgroup) {
    return Await.unchecked(() -> Files.createDirectories(cgroup));
  }

  /** Every cgroup below this one, children before their parents. It may change meanwhile. */
  public static List<Path> below(Path cgroup) {
    List<Path> found = new ArrayList<>();
    File[] children = cgroup.toFile().listFiles(File::isDirectory);
    for (File child : children == null ? new File[0] : children) {
      found.addAll(below(child.toPath()));
      found.add(child.toPath());
    }
    return found;
  }

  /** Removes a tree whose processes have been ended. */
  static void remove(Path cgroup) {
    Await.until(
        "the removal of " + cgroup,
        () -> {
          try {
            for (Path child : below(cgroup)) {
              Files.deleteIfExists(child);
            }
            Files.deleteIfExists(cgroup);
            return true;
          } catch (IOException stillDying) {
            return false;
          }
        });
  }
}
