package allot.linux.process;

import allot.linux.files.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How this process was started, with the bytes that the JVM drops kept as in {@link FileNames}. */
public final class Invocation {
  private Invocation() {}

  /** The arguments of {@code main}, which end the command line. */
  public static List<String> arguments(String... decoded) throws IOException {
    if (String.join("", decoded).indexOf('\ufffd') < 0) {
      return List.of(decoded);
    }
    String[] all = read("cmdline").split("\0", -1);
    return List.of(all).subList(all.length - 1 - decoded.length, all.length - 1);
  }

  public static Map<String, String> environment() throws IOException {
    return Processes.parseEnvironment(read("environ"));
  }

  /** The working directory's own name, where the wrapper has given the JVM a link to it. */
  public static Path directory() throws IOException {
    Path given = Path.of("").toAbsolutePath();
    return Files.isSymbolicLink(given) ? Files.readSymbolicLink(given) : given;
  }

  /** Where a child must be started so as to be in the caller's directory; empty if it will be. */
  public static Optional<String> directoryForChildren() {
    return Optional.of(Path.of("").toAbsolutePath())
        .filter(Files::isSymbolicLink)
        .map(Path::toString);
  }

  /** Why no relative path can be found, or empty if one can. */
  public static String directoryFault() {
    try {
      Path directory = directory();
      if (Files.isExecutable(directory)) {
        return "";
      }
      return Files.notExists(directory) ? "has been removed" : "is closed to you";
    } catch (IOException e) {
      return "cannot be named";
    }
  }

  private static String read(String file) throws IOException {
    return FileNames.decode(Files.readAllBytes(Path.of("/proc/self", file)));
  }
}
