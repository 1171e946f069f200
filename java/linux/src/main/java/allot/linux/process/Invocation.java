package allot.linux.process;

import allot.linux.files.FileNames;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How this process was started, with the bytes that the JVM drops kept as in {@link FileNames}. */
public final class Invocation {
  // Numbered as in proc(5).
  private static final int STATE_FIELD = 3;
  private static final int ARG_END_FIELD = 49;

  private Invocation() {}

  /**
   * The arguments of {@code main}, which end the command line. Those of a command that starts jobs
   * can be read only once, since any VALUE of NAME=VALUE is then wiped from {@code ps}.
   */
  public static List<String> arguments(String... decoded) throws IOException {
    String joined = String.join("", decoded);
    boolean mayHoldSecrets = joined.contains("=") && StarterProcess.pidIfAny().isPresent();
    if (!mayHoldSecrets && joined.indexOf('\ufffd') < 0) {
      return List.of(decoded);
    }
    String[] all = read("cmdline").split("\0", -1);
    List<String> arguments = List.of(all).subList(all.length - 1 - decoded.length, all.length - 1);
    if (mayHoldSecrets) {
      wipeValues(arguments);
    }
    return arguments;
  }

  private static void wipeValues(List<String> arguments) {
    try (RandomAccessFile memory = new RandomAccessFile("/proc/self/mem", "rw")) {
      String stat = read("stat");
      String[] fromState = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      long end = Long.parseLong(fromState[ARG_END_FIELD - STATE_FIELD]);
      for (int i = arguments.size() - 1; i >= 0; i--) {
        String word = arguments.get(i);
        if (word.contains("=")) {
          int length = FileNames.encode(word.substring(word.indexOf('=') + 1)).length;
          memory.seek(end - 1 - length);
          memory.write(new byte[length]);
        }
        end -= FileNames.encode(word).length + 1;
      }
    } catch (IOException e) {
      System.err.println("allot: this command's values stay visible in ps: " + e.getMessage());
    }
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
