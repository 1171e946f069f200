package allot.linux.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.core.topology.CpuSet;
import allot.linux.sys.Descriptor;
import allot.linux.sys.DirectoryReader;
import allot.linux.sys.Errno;
import allot.linux.sys.KernelText;
import allot.linux.sys.Native;
import allot.linux.sys.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Questions about other processes that {@code /proc} answers. */
public final class Processes {
  private static final int EXEC_MILLIS = 500;

  private static volatile @Nullable Stat ownPidNamespace;

  /** As in {@code nohup setsid env program}, each of which can spoil one reading. */
  private static final int EXECS_IN_A_ROW = 4;

  private Processes() {}

  /** The process itself and then its ancestors. */
  public static List<ProcessId> lineage(ProcessId process) throws IOException {
    List<ProcessId> lineage = new ArrayList<>();
    lineage.add(process);
    ProcessStat child = ProcessStat.read(process);
    while (child != null && child.parent() > 0) {
      ProcessStat parent = ProcessStat.read(child.parent());
      if (parent != null && parent.id().startTicks() <= child.id().startTicks()) {
        lineage.add(parent.id());
        child = parent;
      } else {
        // Either the parent has just ended and the child has a new one, or it is hidden from us.
        ProcessStat again = ProcessStat.read(child.id());
        child = again != null && again.parent() != child.parent() ? again : null;
      }
    }
    return lineage;
  }

  /** Every pid, in rising order. */
  public static List<Integer> all() throws IOException {
    return numberedEntries("/proc");
  }

  public static List<Integer> threads(ProcessStat process) throws IOException {
    return process.threads() <= 1
        ? List.of(process.pid())
        : numberedEntries("/proc/" + process.pid() + "/task");
  }

  private static List<Integer> numberedEntries(String path) throws IOException {
    List<Integer> numbers = new ArrayList<>();
    int fd = Native.open(Native.CWD, Native.bytes(path), Native.DIRECTORY, 0);
    try (Descriptor directory = Descriptor.ofPresent(fd, path)) {
      if (directory != null) {
        for (DirectoryReader entry = new DirectoryReader(fd, path); entry.next(); ) {
          if (entry.number() > 0) {
            numbers.add(entry.number());
          }
        }
      }
    }
    return numbers;
  }

  /** The online CPUs that a thread may run on, with 0 for this one. Empty if it has gone. */
  public static CpuSet affinity(int thread) throws IOException {
    long[] mask = new long[Native.MASK_WORDS];
    int words = Native.getAffinity(thread, mask);
    if (Errno.isGone(words)) {
      return CpuSet.EMPTY;
    }
    return CpuSet.ofMask(
        Arrays.copyOf(mask, Errno.check(words, "read the CPUs of process", thread)));
  }

  /** Whether a process was started with this {@code NAME=VALUE}; false if we may not look. */
  public static boolean hasInEnvironment(int pid, String entry) {
    return ("\0" + rawEnvironment(pid)).contains("\0" + entry + "\0");
  }

  /** The variables that a process was started with; none if we may not look. */
  public static Map<String, String> environment(int pid) {
    return parseEnvironment(rawEnvironment(pid));
  }

  static Map<String, String> parseEnvironment(String environ) {
    Map<String, String> variables = new HashMap<>();
    for (String entry : environ.split("\0", -1)) {
      int equals = entry.indexOf('=');
      if (equals > 0) {
        variables.putIfAbsent(entry.substring(0, equals), entry.substring(equals + 1));
      }
    }
    return variables;
  }

  private static String rawEnvironment(int pid) {
    try {
      Path process = Path.of("/proc/" + pid);
      byte[] all = Files.readAllBytes(process.resolve("environ"));
      for (int execs = 0; all.length == 0 && execs < EXECS_IN_A_ROW; execs++) {
        awaitExec(process);
        all = Files.readAllBytes(process.resolve("environ"));
      }
      return new String(all, UTF_8);
    } catch (IOException e) {
      return "";
    }
  }

  /** Halfway through an exec, a process has a program but neither arguments nor an environment. */
  private static void awaitExec(Path process) throws IOException {
    for (int waited = 0;
        waited < EXEC_MILLIS
            && Files.exists(process.resolve("exe"))
            && Files.readAllBytes(process.resolve("cmdline")).length == 0;
        waited++) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  /** The pid that the kernel handed out last. */
  public static int youngest() throws IOException {
    int[] numbers = KernelText.numbers(KernelText.read("/proc/loadavg"));
    return numbers.length == 0 ? 0 : numbers[numbers.length - 1];
  }

  /** Names a process's pid namespace if it is below ours; null if it is ours. */
  public static @Nullable String deeperPidNamespace(int pid) throws IOException {
    try {
      Stat theirs = Stat.ofTarget("/proc/" + pid + "/ns/pid");
      return theirs == null || theirs.isSameFile(ownPidNamespace())
          ? null
          : "pid:[" + theirs.inode() + "]";
    } catch (Errno e) {
      // That link needs the right to trace the process. This slower file does not.
      boolean deeper = namespaceDepth("/proc/" + pid) > namespaceDepth("/proc/self");
      return deeper ? "a pid namespace that the agent may not examine" : null;
    }
  }

  /** A process never leaves its pid namespace. */
  private static @Nullable Stat ownPidNamespace() throws Errno {
    if (ownPidNamespace == null) {
      ownPidNamespace = Stat.ofTarget("/proc/self/ns/pid");
    }
    return ownPidNamespace;
  }

  private static int namespaceDepth(String process) throws IOException {
    String status = KernelText.read(process + "/status");
    return KernelText.numbers(KernelText.value(status, "NSpid:")).length;
  }
}
