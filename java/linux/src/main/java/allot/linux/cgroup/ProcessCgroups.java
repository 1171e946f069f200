package allot.linux.cgroup;

import allot.linux.sys.KernelText;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The cgroups that a process is in.
 *
 * @param unified its v2 path, if there is a v2 hierarchy
 * @param legacy its v1 paths, by their hierarchies' controllers, as in {@code cpu,cpuacct}
 */
public record ProcessCgroups(@Nullable String unified, Map<String, String> legacy) {

  /** In no cgroup at all if the process has gone. */
  public static ProcessCgroups of(int pid) throws IOException {
    String text = KernelText.read("/proc/" + pid + "/cgroup");
    return parse(text == null ? "" : text);
  }

  /** Reads lines of {@code ID:CONTROLLERS:PATH}, and skips any others. */
  public static ProcessCgroups parse(String text) {
    String unified = null;
    Map<String, String> legacy = new HashMap<>();
    for (int start = 0, end; (end = text.indexOf('\n', start)) >= 0; start = end + 1) {
      int first = text.indexOf(':', start);
      int second = text.indexOf(':', first + 1);
      if (first < 0 || second < 0 || second > end || text.charAt(second + 1) != '/') {
        continue;
      }
      String path = text.substring(second + 1, end);
      if (second == first + 1) {
        unified = path;
      } else {
        legacy.put(text.substring(first + 1, second), path);
      }
    }
    return new ProcessCgroups(unified, legacy);
  }

  /** Its path in a v1 controller's hierarchy, or null. */
  public @Nullable String legacyPath(String controller) {
    for (Map.Entry<String, String> line : legacy.entrySet()) {
      if (("," + line.getKey() + ",").contains("," + controller + ",")) {
        return line.getValue();
      }
    }
    return null;
  }
}
