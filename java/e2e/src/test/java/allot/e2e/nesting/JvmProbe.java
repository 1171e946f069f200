package allot.e2e.nesting;

import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What a JVM with no sizing options makes of the place that it runs in. */
record JvmProbe(int cpus, long heapMib) {
  /** Runs in the job. */
  static final class Main {
    private Main() {}

    public static void main(String[] arguments) {
      System.out.println(Runtime.getRuntime().availableProcessors());
      System.out.println(Runtime.getRuntime().maxMemory() >> 20);
    }
  }

  /** The class is copied, since the job's user may not be able to read the build. */
  static JvmProbe in(Shell shell, Sandbox sandbox) {
    String file = Main.class.getName().replace('.', '/') + ".class";
    Path copy = sandbox.work().resolve(file);
    try (InputStream bytes = Main.class.getResourceAsStream("/" + file)) {
      Files.createDirectories(copy.getParent());
      Files.write(copy, bytes.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<String> lines =
        shell.run("java -XX:-UsePerfData -cp . '" + Main.class.getName() + "'").succeeded().lines();
    return new JvmProbe(Integer.parseInt(lines.get(0)), Long.parseLong(lines.get(1)));
  }
}
