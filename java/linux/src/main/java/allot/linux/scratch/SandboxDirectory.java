package allot.linux.scratch;

import allot.linux.files.Directories;
import allot.linux.sys.Stat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The scratch directory of a pilot's task, inside HTCondor's sandbox. The task's wrapper makes it.
 * The agent reaches it only as a child of the starter's working directory, and only if it is the
 * user's own, so no link can lead the agent elsewhere.
 */
public record SandboxDirectory(int starterPid, long job, int uid) {
  public static String name(long job) {
    return "allot." + job;
  }

  /** As {@link Scratch#usedBytes}. */
  public long usedBytes(List<Integer> processes) throws IOException {
    Stat found = Stat.of(path().toString());
    if (found == null || !isTheUsers(found)) {
      return 0;
    }
    long deleted = DeletedFiles.bytesUnder(path().toRealPath(), processes);
    return deleted + Math.max(0, Directories.usedBytes(path()) - found.bytes());
  }

  public void remove() throws IOException {
    Stat found = Stat.of(path().toString());
    if (found != null && isTheUsers(found)) {
      Directories.removeTree(path());
    }
  }

  private boolean isTheUsers(Stat found) {
    return found.isDirectory() && found.uid() == uid;
  }

  private Path path() {
    return Path.of("/proc/" + starterPid + "/cwd", name(job));
  }
}
