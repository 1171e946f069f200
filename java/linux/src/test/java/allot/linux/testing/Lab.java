package allot.linux.testing;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.topology.CpuSet;
import allot.linux.event.Listener;
import allot.linux.event.Peer;
import allot.linux.files.Directories;
import allot.linux.process.Caller;
import allot.linux.process.Self;
import allot.linux.sys.KernelText;
import allot.linux.sys.Native;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A directory, a socket and real processes for one test, all gone after it. */
public final class Lab implements BeforeEachCallback, AfterEachCallback {
  /** Only a failing test waits this long. */
  public static final int PATIENCE_MILLIS = 60_000;

  private final Deque<AutoCloseable> cleanUps = new ArrayDeque<>();
  private Path directory;
  private Listener listener;

  @Override
  public void beforeEach(ExtensionContext context) throws Exception {
    directory = Files.createTempDirectory("allot-linux");
    afterwards(() -> Directories.removeTree(directory));
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
    copy(Path.of(Lab.class.getResource("/specimen").toURI()), directory.resolve("specimen"));
    listener = own(Listener.bind(directory.resolve("socket"), true));
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    Exception failure = null;
    while (!cleanUps.isEmpty()) {
      try {
        cleanUps.pop().close();
      } catch (Exception e) {
        failure = failure == null ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  /** Closes it after the test, the latest first. */
  public <T extends AutoCloseable> T own(T cleanUp) {
    cleanUps.push(cleanUp);
    return cleanUp;
  }

  public void afterwards(AutoCloseable cleanUp) {
    cleanUps.push(cleanUp);
  }

  public Path directory() {
    return directory;
  }

  /** Runs a shell script in the lab's directory, with {@code specimen} on its path. */
  public Process shell(String script, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of("sh", "-c", script, "sh"));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().put("PATH", directory + ":/usr/bin:/bin");
    Process process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    afterwards(
        () -> {
          List<ProcessHandle> descendants = process.descendants().toList();
          process.destroyForcibly().waitFor();
          descendants.forEach(ProcessHandle::destroyForcibly);
        });
    return process;
  }

  /** Runs a shell script to its end, which must be a success, and returns what it printed. */
  public String output(String script, String... arguments) throws Exception {
    Process process = shell(script, arguments);
    String output = new String(process.getInputStream().readAllBytes());
    assertThat(process.waitFor()).as(script + "\n" + output).isZero();
    return output.strip();
  }

  /** A caller with a supervisor, which will run the script. */
  public Job run(String script) throws Exception {
    return launch("exec specimen run socket sh -c \"$1\"", script, true);
  }

  /** A caller that will become the script. */
  public Job exec(String script) throws Exception {
    return launch("exec specimen exec socket sh -c \"$1\"", script, false);
  }

  public Job launch(String launcher, String script, boolean supervised) throws Exception {
    return accept(shell(launcher, script), supervised);
  }

  /** The next process to connect. */
  public Job accept(Process launcher, boolean supervised) throws Exception {
    Peer peer = acceptPeer();
    return new Job(launcher, peer, own(Caller.identify(peer, supervised)));
  }

  public Peer acceptPeer() throws IOException {
    assertThat(Native.poll(listener.fd(), Native.READABLE, PATIENCE_MILLIS)).isOne();
    return own(listener.accept());
  }

  /** Words that make the rest of a command run without root. */
  public static String withoutRoot() {
    return Self.uid() == 0 ? "setpriv --reuid=65534 --regid=65534 --clear-groups " : "";
  }

  /** The command for a JVM that runs a test's main class from files that any user can read. */
  public String java(Class<?> main) throws Exception {
    Path classes = directory.resolve("classes");
    if (!Files.exists(classes)) {
      for (Class<?> module : List.of(Lab.class, Self.class, CpuSet.class)) {
        Path source = Path.of(module.getProtectionDomain().getCodeSource().getLocation().toURI());
        copy(source, classes.resolve(module.getSimpleName()));
      }
      copy(Path.of(System.getProperty("allot.native")), classes.resolve("native"));
    }
    String classPath =
        String.join(File.pathSeparator, classes + "/Lab", classes + "/Self", classes + "/CpuSet");
    return "%s/bin/java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData --enable-native-access=ALL-UNNAMED -Dallot.native=%s/native -cp %s '%s'"
        .formatted(System.getProperty("java.home"), classes, classPath, main.getName());
  }

  private static void copy(Path from, Path to) throws IOException {
    Files.createDirectories(to.getParent());
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.toList()) {
        Path copy = Files.copy(file, to.resolve(from.relativize(file)));
        Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rwxr-xr-x"));
      }
    }
  }

  /** The CPUs that a process or a thread may run on. */
  public static CpuSet cpusOf(long pid) throws IOException {
    String status = KernelText.read("/proc/" + pid + "/status");
    return CpuSet.parse(KernelText.value(status, "Cpus_allowed_list:"));
  }

  public static CpuSet ourCpus() throws IOException {
    return cpusOf(Self.pid());
  }

  public static CpuSet oneCpu() throws IOException {
    return CpuSet.of(ourCpus().stream().max().orElseThrow());
  }

  public static void await(String what, Callable<Boolean> condition) throws Exception {
    long deadline = Self.bootMillis() + PATIENCE_MILLIS;
    while (!condition.call()) {
      assertThat(Self.bootMillis()).as("waiting until " + what).isLessThan(deadline);
      Thread.sleep(5);
    }
  }
}
