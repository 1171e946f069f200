package allot.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.core.topology.CpuSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** What the kernel says, read without the product's help. */
public final class Machine {
  public static final int UID = Integer.parseInt(status("self", "Uid").split("\t")[0]);
  public static final boolean IS_ROOT = UID == 0;

  /** Not TMPDIR, which may be closed to other users or too deep for a socket's path. */
  static final Path TEMPORARY = Path.of("/tmp");

  public static final Optional<Path> CGROUP_MOUNT =
      Stream.of("/sys/fs/cgroup", "/sys/fs/cgroup/unified")
          .map(Path::of)
          .filter(mount -> Files.exists(mount.resolve("cgroup.controllers")))
          .findFirst();

  private Machine() {}

  /** A file's text, without the white space around it. */
  public static String read(Path file) {
    return Await.unchecked(() -> new String(Files.readAllBytes(file), UTF_8).strip());
  }

  public static void write(Path file, String text) {
    Await.unchecked(() -> Files.writeString(file, text));
  }

  /** False for a zombie too. */
  public static boolean isAlive(long pid) {
    String stat = procFile(Long.toString(pid), "stat");
    return !stat.isEmpty() && "ZX".indexOf(stat.charAt(stat.lastIndexOf(')') + 2)) < 0;
  }

  public static CpuSet affinity(long pid) {
    return Await.unchecked(() -> CpuSet.parse(status(Long.toString(pid), "Cpus_allowed_list")));
  }

  /** The CPUs that the tests may use. */
  public static CpuSet cpus() {
    return affinity(ProcessHandle.current().pid());
  }

  /** The directory of a process's v2 cgroup. */
  public static Path cgroupOf(long pid) {
    String line = lineOf(procFile(Long.toString(pid), "cgroup"), "0::/");
    return CGROUP_MOUNT.orElseThrow().resolve(line);
  }

  /** Sends a signal, named as for kill(1), to a process that the test started. */
  public static void signal(long pid, String name) {
    if (tool("sh", "-c", "kill -" + name + " " + pid) != 0) {
      throw new AssertionError("cannot send " + name + " to " + pid);
    }
  }

  static int tool(String... command) {
    return Await.unchecked(
        () ->
            new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start()
                .waitFor());
  }

  /** Empty if the process has gone, or is not ours to read. */
  static String procFile(String pid, String name) {
    try {
      return new String(Files.readAllBytes(Path.of("/proc", pid, name)), UTF_8);
    } catch (IOException gone) {
      return "";
    }
  }

  private static String status(String pid, String field) {
    return lineOf(procFile(pid, "status"), field + ":");
  }

  private static String lineOf(String text, String prefix) {
    return text.lines()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()).strip())
        .findFirst()
        .orElseThrow(() -> new AssertionError("no line starts with " + prefix + " in: " + text));
  }
}
