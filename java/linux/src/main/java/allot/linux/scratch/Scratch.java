package allot.linux.scratch;

import allot.linux.files.Directories;
import allot.linux.files.SmallFiles;
import allot.linux.process.Self;
import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import allot.linux.sys.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/**
 * One job's scratch directory, inside a holder that stays the agent's.
 *
 * <p>An owner can change a directory's project, so it is the holder that keeps the project id in
 * use and tells any later agent which quota to clear.
 */
public record Scratch(Path holder) {
  static final long NO_QUOTA = 0;

  /** What the job is given. */
  public Path directory() {
    return holder.resolve("tmp");
  }

  void make(int uid, int gid, long quotaKib) throws IOException {
    if (Self.uid() == 0) {
      Directories.makeTrusted(execute());
    } else {
      Files.createDirectories(execute());
    }
    remove();
    // In a sticky EXECUTE another user may have taken the name since, so it must be new.
    String path = holder.toString();
    Errno.check(Native.mkdir(Native.CWD, Native.bytes(path), 0755), "make the directory", path);
    SmallFiles.chmod(path, 0755);
    if (quotaKib != NO_QUOTA) {
      ProjectQuota.impose(path, quotaKib);
    }
    Directories.makePrivate(directory(), uid, gid);
  }

  /** The space that its files take, with those that these processes have deleted but hold open. */
  public long usedBytes(List<Integer> processes) throws IOException {
    // In this order, a file that is deleted meanwhile is not counted twice.
    long deleted = DeletedFiles.bytesUnder(holder.toRealPath(), processes);
    return deleted + Math.max(0, Directories.usedBytes(directory()) - bytesWhenEmpty());
  }

  /** The holder has a single entry, so it takes what an empty directory takes here. */
  private long bytesWhenEmpty() throws IOException {
    Stat found = Stat.of(holder.toString());
    return found == null ? 0 : found.bytes();
  }

  /** Clears the quota and removes everything, from whatever step of {@link #make} was reached. */
  public void remove() throws IOException {
    Stat found = Stat.of(holder.toString());
    if (found == null) {
      return;
    }
    boolean root = Self.uid() == 0;
    if (root) {
      Directories.makeTrusted(execute());
    }
    try {
      if (root && found.uid() == 0 && found.isDirectory()) {
        ProjectQuota.lift(holder.toString(), execute().toString());
      }
    } finally {
      Directories.removeTree(holder);
    }
  }

  private Path execute() {
    return Objects.requireNonNull(holder.getParent());
  }
}
