package allot.linux.scratch;

import allot.linux.sys.Stat;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the files that have no name any more, such as {@code tmpfile}'s, but still take space. */
final class DeletedFiles {
  private DeletedFiles() {}

  static long bytesUnder(Path realDirectory, List<Integer> processes) {
    Map<Long, Long> bytesByInode = new HashMap<>();
    for (int pid : processes) {
      File[] descriptors = new File("/proc/" + pid + "/fd").listFiles();
      for (File descriptor : descriptors == null ? new File[0] : descriptors) {
        Stat file = examine(descriptor.toPath(), realDirectory);
        if (file != null && file.links() == 0) {
          bytesByInode.put(file.inode(), file.bytes());
        }
      }
    }
    return bytesByInode.values().stream().mapToLong(Long::longValue).sum();
  }

  /** The link is read first, so that no other file system is asked, since it might hang. */
  private static @Nullable Stat examine(Path descriptor, Path directory) {
    try {
      return Files.readSymbolicLink(descriptor).startsWith(directory)
          ? Stat.ofTarget(descriptor.toString())
          : null;
    } catch (IOException closedOrHidden) {
      return null;
    }
  }
}
