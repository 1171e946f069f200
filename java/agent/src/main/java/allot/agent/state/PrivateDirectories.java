package allot.agent.state;

import allot.linux.files.SmallFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** The parts of the state that hold jobs' arguments, and that only the agent may read. */
final class PrivateDirectories {
  private PrivateDirectories() {}

  static void make(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      SmallFiles.mkdir(directory.toString());
    }
    restrict(directory);
  }

  /** Does nothing if there is no such directory. */
  static void restrict(Path directory) throws IOException {
    if (Files.isDirectory(directory)) {
      Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
    }
  }
}
