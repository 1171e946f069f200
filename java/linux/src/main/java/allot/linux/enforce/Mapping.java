package allot.linux.enforce;

import allot.linux.host.SharedMemory;
import allot.linux.sys.KernelText;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A writable, shared mapping of something that is on no disk, from {@code maps} or {@code smaps}.
 *
 * @param bytes the process's proportional share if that was listed, and otherwise the whole size
 */
record Mapping(FileId file, String path, long bytes) {
  /** A file, by the numbers that {@code stat} gives. */
  record FileId(long device, long inode) {}

  static List<Mapping> parse(@Nullable String text) {
    List<Mapping> found = new ArrayList<>();
    Mapping current = null;
    for (String line : text == null ? List.<String>of() : text.lines().toList()) {
      if (current != null && line.startsWith("Pss:")) {
        long share = KernelText.number(line, "Pss:") << 10;
        found.set(found.size() - 1, new Mapping(current.file, current.path, share));
      } else if (!line.isEmpty() && !Character.isUpperCase(line.charAt(0))) {
        current = parseHeading(line);
        if (current != null) {
          found.add(current);
        }
      }
    }
    return found;
  }

  /** As in {@code 7f00-7f80 rw-s 00000000 00:1a 42 /dev/shm/name}. */
  private static @Nullable Mapping parseHeading(String line) {
    if (!line.startsWith("rw-s", line.indexOf(' ') + 1)
        && !line.startsWith("rwxs", line.indexOf(' ') + 1)) {
      return null;
    }
    String[] cells = line.split(" +", 6);
    if (cells.length < 6 || !cells[3].startsWith("00:")) {
      return null;
    }
    String[] range = cells[0].split("-", 2);
    long minor = Long.parseLong(cells[3].substring(3), 16);
    return new Mapping(
        new FileId((minor & 0xff) | (minor & ~0xff) << 12, Long.parseUnsignedLong(cells[4])),
        cells[5],
        Long.parseUnsignedLong(range[1], 16) - Long.parseUnsignedLong(range[0], 16));
  }

  /** Whether any process could have opened it by its name or key, and so have filled it. */
  boolean isNamed() {
    return path.startsWith("/SYSV")
        || (path.startsWith(SharedMemory.DIRECTORY + "/") && !path.endsWith(" (deleted)"));
  }
}
