package allot.linux.device;

import allot.core.device.DeviceFile;
import allot.core.device.DeviceNode;
import allot.core.device.DeviceSet;
import allot.linux.sys.KernelText;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;

/** Finds the devices behind paths. It opens none, since that alone can reset one. */
public final class DeviceFiles {
  private static final int TYPE = 0170000;
  private static final int CHARACTER = 0020000;
  private static final int BLOCK = 0060000;

  private DeviceFiles() {}

  public static DeviceFile at(Path path) throws IOException {
    Map<String, Object> file;
    try {
      file = Files.readAttributes(path, "unix:mode,rdev");
    } catch (NoSuchFileException e) {
      return new DeviceFile.Missing();
    }
    int type = (Integer) Objects.requireNonNull(file.get("mode")) & TYPE;
    if (type != CHARACTER && type != BLOCK) {
      return new DeviceFile.NoDevice();
    }
    DeviceNode node =
        DeviceNode.decode(type == BLOCK, (Long) Objects.requireNonNull(file.get("rdev")));
    return new DeviceFile.Found(
        node, node.block() ? partitionsOf(node, new File("/sys/dev/block")) : DeviceSet.EMPTY);
  }

  static DeviceSet partitionsOf(DeviceNode disk, File byNumber) throws IOException {
    DeviceSet partitions = DeviceSet.EMPTY;
    for (String entry : KernelText.entries(byNumber + "/" + disk.major() + ":" + disk.minor())) {
      String number =
          new File(entry, "partition").isFile() ? KernelText.read(entry + "/dev") : null;
      if (number != null) {
        partitions = partitions.plus(DeviceSet.parse("b " + number).orElse(DeviceSet.EMPTY));
      }
    }
    return partitions;
  }
}
