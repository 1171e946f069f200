package allot.linux.gpu;

import allot.core.config.Words;
import allot.core.gpu.Card;
import allot.linux.sys.KernelText;
import java.util.List;
import java.util.StringJoiner;

/**
 * Finds the device nodes of a MIG instance: its card's, and two under {@code /dev/nvidia-caps}.
 *
 * @param devices the text of {@code /proc/devices}
 * @param minors the driver's table of capabilities
 */
record MigNodes(String devices, String minors) {
  static MigNodes ofThisMachine() {
    return new MigNodes(
        KernelText.readOrEmpty("/proc/devices"),
        KernelText.readOrEmpty("/proc/driver/nvidia-caps/mig-minors"));
  }

  String of(long cardMinor, long gpuInstance, long computeInstance) {
    StringJoiner nodes = new StringJoiner(", ").add("c " + Card.MAJOR + ":" + cardMinor);
    String instance = "gpu" + cardMinor + "/gi" + gpuInstance;
    for (String major : beside("nvidia-caps", devices)) {
      for (String capability : List.of(instance, instance + "/ci" + computeInstance)) {
        beside(capability + "/access", minors)
            .forEach(minor -> nodes.add("c " + major + ":" + minor));
      }
    }
    return nodes.toString();
  }

  /** The other word of each line that has this one. */
  private static List<String> beside(String word, String table) {
    return table
        .lines()
        .map(Words::split)
        .filter(words -> words.size() == 2 && words.contains(word))
        .map(words -> words.get(1 - words.indexOf(word)))
        .toList();
  }
}
