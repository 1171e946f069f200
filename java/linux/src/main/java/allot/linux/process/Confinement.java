package allot.linux.process;

import allot.linux.sys.KernelText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What restricts a process and passes to its children, and cannot be given to another's child.
 *
 * @param settings by the words for each, in the order in which a difference is reported
 * @param label that of SELinux, AppArmor or Smack; empty without one
 */
public record Confinement(Map<String, String> settings, String label) {
  private static final List<String> NAMESPACES =
      List.of("user", "mnt", "pid", "net", "ipc", "uts", "cgroup", "time");

  /** AppArmor's two forms, and SELinux's type. */
  private static final Pattern UNCONFINED =
      Pattern.compile("unconfined|.* \\(unconfined\\)|[^:]*:[^:]*:unconfined_t(:.*)?");

  /** Fails if the process may not be examined. */
  public static Confinement of(int pid) throws IOException {
    String directory = "/proc/" + pid;
    Map<String, String> settings = new LinkedHashMap<>();
    for (String namespace : NAMESPACES) {
      settings.put(namespace + " namespace", target(directory + "/ns/" + namespace));
    }
    settings.put("root directory", target(directory + "/root"));
    String status = KernelText.read(directory + "/status");
    settings.put("no_new_privs setting", values(status, "NoNewPrivs:"));
    settings.put("seccomp filter", values(status, "Seccomp:", "Seccomp_filters:"));
    settings.put("capability bounding set", values(status, "CapBnd:"));
    boolean isRoot = values(status, "Uid:").startsWith("0\t");
    // Only root's children get capabilities back by executing an ordinary program.
    if (isRoot) {
      settings.put("set of capabilities", values(status, "CapPrm:"));
    }
    if (Self.uid() != 0) {
      settings.put("list of groups", values(status, "Gid:", "Groups:"));
    }
    String label = KernelText.readOrEmpty(directory + "/attr/current").replace("\0", "").strip();
    return new Confinement(settings, label);
  }

  /** The name of the first thing in which a child of the other's would differ from one of ours. */
  public Optional<String> differenceFrom(Confinement other) {
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      if (!setting.getValue().equals(other.settings.get(setting.getKey()))) {
        return Optional.of(setting.getKey());
      }
    }
    return label.equals(other.label) || UNCONFINED.matcher(label).matches()
        ? Optional.empty()
        : Optional.of("security label");
  }

  /**
   * A link's text, since following it could hang on a file system. Empty if the kernel has none.
   */
  private static String target(String link) throws IOException {
    try {
      return Files.readSymbolicLink(Path.of(link)).toString();
    } catch (NoSuchFileException e) {
      return "";
    }
  }

  private static String values(@Nullable String status, String... keys) {
    StringBuilder values = new StringBuilder();
    for (String key : keys) {
      values.append(KernelText.value(status, key)).append(' ');
    }
    return values.toString();
  }
}
