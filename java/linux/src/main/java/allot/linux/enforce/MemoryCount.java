package allot.linux.enforce;

import allot.linux.process.ProcessStat;
import allot.linux.process.Processes;
import allot.linux.sys.Errno;
import allot.linux.sys.KernelText;
import allot.linux.sys.Native;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts the anonymous, shared and swapped memory of processes that no memory cgroup counts. */
final class MemoryCount {
  private MemoryCount() {}

  /**
   * The kernel's counters cost little, but have a shared page in each process that maps it. Telling
   * such pages apart walks every page table, so it is done only when the answer matters.
   */
  static long of(List<ProcessStat> processes, long limitBytes) throws IOException {
    long bound = 0;
    for (ProcessStat process : processes) {
      bound += resident(process);
    }
    if (bound <= (processes.size() == 1 ? limitBytes : limitBytes / 4 * 3)) {
      return bound;
    }
    long exact = proportional(processes);
    // A process that ends during the count leaves its share to those counted after it.
    return exact <= limitBytes ? exact : Math.min(exact, proportional(processes));
  }

  /** Anyone may read this of any process. */
  static long resident(ProcessStat process) throws IOException {
    return sum(read(process, "status", "RssAnon:"), "RssAnon:", "RssShmem:", "VmSwap:");
  }

  private static long proportional(List<ProcessStat> processes) throws IOException {
    Set<Integer> pids = new HashSet<>();
    for (ProcessStat process : processes) {
      pids.add(process.pid());
    }
    long bytes = 0;
    for (ProcessStat process : processes) {
      // Between vfork and exec, a child shows all its parent's memory as its own.
      if (pids.contains(process.parent())
          && Native.compareMemory(process.pid(), process.parent()) == 0) {
        continue;
      }
      String rollup = read(process, "smaps_rollup", "Pss_Anon:");
      // A process that is not dumpable hides its shares, so all that it maps is counted.
      bytes +=
          rollup == null ? resident(process) : sum(rollup, "Pss_Anon:", "Pss_Shmem:", "SwapPss:");
    }
    return bytes;
  }

  /** Once a process's first thread has ended, its memory shows only under the other threads. */
  private static @Nullable String read(ProcessStat process, String file, String key)
      throws IOException {
    String directory = "/proc/" + process.pid();
    String text = readIfShown(directory + "/" + file, key);
    if (text == null && process.threads() > 1) {
      for (int thread : Processes.threads(process)) {
        text = readIfShown(directory + "/task/" + thread + "/" + file, key);
        if (text != null) {
          break;
        }
      }
    }
    return text;
  }

  private static @Nullable String readIfShown(String path, String key) throws IOException {
    try {
      String text = KernelText.read(path);
      return KernelText.value(text, key) == null ? null : text;
    } catch (Errno e) {
      if (Errno.isDenied(e.code())) {
        return null;
      }
      throw e;
    }
  }

  private static long sum(@Nullable String text, String... keys) {
    long kib = 0;
    for (String key : keys) {
      kib += KernelText.number(text, key);
    }
    return kib * 1024;
  }
}
