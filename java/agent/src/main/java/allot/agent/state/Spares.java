package allot.agent.state;

import allot.linux.files.Directories;
import allot.linux.files.SmallFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/**
 * Files or directories that ended jobs are done with, kept for later jobs to overwrite. Making and
 * removing them afresh would be most of what a short job costs the agent. Any thread may use it.
 */
final class Spares {
  private static final int MOST = 128;

  private final Path directory;
  private final Deque<String> kept = new ArrayDeque<>();
  private long made;
  private boolean exists;

  /** Removes those of an earlier agent. */
  Spares(Path directory) throws IOException {
    this.directory = directory;
    Directories.removeTree(directory);
  }

  /** The path of one, which is now the caller's to rename or remove. */
  synchronized Optional<String> take() {
    return Optional.ofNullable(kept.pollLast());
  }

  /** Moves it out of sight. Returns false if it is still there, for the caller to remove. */
  synchronized boolean keep(String path) {
    if (kept.size() >= MOST) {
      return false;
    }
    try {
      if (!exists) {
        StateDirectory.makePrivate(directory);
      }
      String spare = directory + "/" + ++made;
      SmallFiles.rename(path, spare);
      kept.add(spare);
      exists = true;
      return true;
    } catch (IOException e) {
      exists = false; // it may have been deleted
      return false;
    }
  }
}
