package allot.agent.setup;

import allot.core.config.Words;
import allot.linux.sys.KernelText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The macros by which a file can tell the distribution, the user and the process. */
final class SystemMacros {
  private static final Map<String, String> HTCONDOR_NAMES =
      Map.of("rhel", "RedHat", "centos", "CentOS", "almalinux", "AlmaLinux", "amzn", "AmazonLinux");

  private SystemMacros() {}

  static Map<String, String> detect() {
    Map<String, String> macros = new HashMap<>();
    macros.put("USERNAME", System.getProperty("user.name", ""));
    macros.put("PID", Long.toString(ProcessHandle.current().pid()));
    macros.putAll(ofRelease(KernelText.readOrEmpty("/etc/os-release").lines().toList()));
    return macros;
  }

  static Map<String, String> ofRelease(List<String> osRelease) {
    String id = field(osRelease, "ID", "linux");
    String name =
        HTCONDOR_NAMES.getOrDefault(id, Words.upper(id.substring(0, 1)) + id.substring(1));
    List<String> version =
        Words.splitOutsideBrackets(field(osRelease, "VERSION_ID", "0") + ".0", '.');
    int major = number(version.get(0));
    return Map.ofEntries(
        Map.entry("OPSYSNAME", name),
        Map.entry("OPSYSSHORTNAME", name),
        Map.entry("OPSYSLONGNAME", field(osRelease, "PRETTY_NAME", name)),
        Map.entry("OPSYSMAJORVER", Integer.toString(major)),
        Map.entry("OPSYSVER", Integer.toString(100 * major + number(version.get(1)))),
        Map.entry("OPSYSANDVER", name + major));
  }

  private static int number(String text) {
    return text.matches("\\d{1,6}") ? Integer.parseInt(text) : 0;
  }

  private static String field(List<String> lines, String key, String otherwise) {
    return lines.stream()
        .filter(line -> line.startsWith(key + "="))
        .map(line -> line.substring(key.length() + 1).replace("\"", ""))
        .filter(value -> !value.isEmpty())
        .findFirst()
        .orElse(otherwise);
  }
}
