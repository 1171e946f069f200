package allot.linux.host;

import allot.linux.sys.KernelText;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The memory that outlives the processes that made it: files in tmpfs, and System V segments. */
public final class SharedMemory {
  public static final String DIRECTORY = "/dev/shm";

  /** A System V segment, with the bytes that are in memory or in swap. */
  public record Segment(long id, int creator, long bytes) {}

  private SharedMemory() {}

  public static List<Segment> segments() throws IOException {
    String table = KernelText.readList("/proc/sysvipc/shm");
    List<Segment> segments = new ArrayList<>();
    for (String row : table == null ? List.<String>of() : table.lines().skip(1).toList()) {
      String[] cells = row.trim().split(" +", -1);
      segments.add(
          new Segment(
              KernelText.number(cells[1]),
              (int) KernelText.number(cells[4]),
              KernelText.number(cells[14]) + KernelText.number(cells[15])));
    }
    return segments;
  }

  /** All that is in segments, and in each tmpfs where any user may leave files. */
  public static long totalBytes() throws IOException {
    long bytes = segments().stream().mapToLong(Segment::bytes).sum();
    for (Path directory : List.of(Path.of(DIRECTORY), Path.of("/tmp"))) {
      FileStore store = Files.isDirectory(directory) ? Files.getFileStore(directory) : null;
      if (store != null && store.type().equals("tmpfs")) {
        bytes += store.getTotalSpace() - store.getUnallocatedSpace();
      }
    }
    return bytes;
  }
}
