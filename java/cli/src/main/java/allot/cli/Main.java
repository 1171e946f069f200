package allot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.core.job.ExitStatus;
import allot.linux.process.Invocation;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Every command but {@code run} and {@code exec}, which the wrapper handles without a JVM. */
public final class Main {
  private static final int FILE_TYPE = 0xF000;
  private static final int PIPE = 0x1000;
  private static final int SOCKET = 0xC000;

  private Main() {}

  public static void main(String[] arguments) throws IOException {
    // picocli would load these packages to convert types that no option has.
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
    StandardOutput output = new StandardOutput(new FileOutputStream(FileDescriptor.out));
    System.setOut(new PrintStream(output, true, UTF_8));
    System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
    int status =
        run(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            Invocation.arguments(arguments).toArray(new String[0]));
    Optional<IOException> failure = output.failure();
    if (failure.isPresent() && !outputIsAPipe()) {
      System.err.println("allot: cannot write the output: " + failure.get().getMessage());
      status = ExitStatus.REFUSED;
    }
    System.exit(status);
  }

  /** Runs one command line, and returns its exit status. */
  public static int run(PrintWriter out, PrintWriter err, String... arguments) {
    try {
      return new Dispatcher(out, err).run(List.of(arguments));
    } finally {
      out.flush();
      err.flush();
    }
  }

  /** A reader that has seen enough, as {@code head} has, is no failure. */
  private static boolean outputIsAPipe() {
    try {
      int type = (int) Files.getAttribute(Path.of("/proc/self/fd/1"), "unix:mode") & FILE_TYPE;
      return type == PIPE || type == SOCKET;
    } catch (IOException e) {
      return false;
    }
  }
}
