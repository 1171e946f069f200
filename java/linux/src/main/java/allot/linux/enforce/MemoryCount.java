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

/**
 * The memory of processes that no memory cgroup counts, in bytes.
 *
 * @param anonymous their own, in memory or in swap
 * @param mapped shared memory that they map, and that {@link SharedCharges} does not cover
 * @param isExact whether a page that several of them have counts only once
 */
record MemoryCount(long anonymous, long mapped, boolean isExact) {
  /**
   * The kernel's counters cost little, but have a shared page in each process that maps it. Telling
   * such pages apart walks every page table, so it is done only when the answer matters.
   */
  static MemoryCount of(
      List<ProcessStat> processes, ResidentSizes sizes, SharedCharges charges, long limitBytes)
      throws IOException {
    Set<Integer> pids = new HashSet<>();
    List<ResidentSizes.Size> found = sizes.of(processes);
    long anonymous = 0;
    long shared = 0;
    for (ResidentSizes.Size size : found) {
      pids.add(size.process().pid());
      anonymous += size.anonymous();
      shared += size.shared();
    }
    charges.update(pids, shared, false);
    long mapped = 0;
    for (ResidentSizes.Size size : found) {
      mapped += uncovered(size.process(), "maps", size.shared(), charges);
    }
    MemoryCount bound = new MemoryCount(anonymous, mapped, pids.size() <= 1);
    if (bound.total() + charges.bytes() <= (pids.size() == 1 ? limitBytes : limitBytes / 4 * 3)) {
      return bound;
    }
    if (charges.bytes() > 0) {
      charges.update(pids, shared, true);
    }
    MemoryCount exact = proportional(processes, charges);
    if (exact.total() + charges.bytes() <= limitBytes) {
      return exact;
    }
    // A process that ends during the count leaves its share to those counted after it.
    MemoryCount again = proportional(processes, charges);
    return again.total() < exact.total() ? again : exact;
  }

  long total() {
    return anonymous + mapped;
  }

  static long resident(ProcessStat process) throws IOException {
    ResidentSizes.Size size = sizeOf(process);
    return size.anonymous() + size.shared();
  }

  /** Anyone may read this of any process. */
  static ResidentSizes.Size sizeOf(ProcessStat process) throws IOException {
    String status = read(process, "status", "RssAnon:");
    return new ResidentSizes.Size(
        process, sum(status, "RssAnon:", "VmSwap:"), sum(status, "RssShmem:"));
  }

  static MemoryCount proportional(List<ProcessStat> processes, SharedCharges charges)
      throws IOException {
    Set<Integer> pids = new HashSet<>();
    processes.forEach(process -> pids.add(process.pid()));
    long anonymous = 0;
    long mapped = 0;
    for (ProcessStat process : processes) {
      // Between vfork and exec, a child shows all its parent's memory as its own.
      if (pids.contains(process.parent())
          && Native.compareMemory(process.pid(), process.parent()) == 0) {
        continue;
      }
      String rollup = read(process, "smaps_rollup", "Pss_Anon:");
      // A process that is not dumpable hides its shares, so all that it maps is counted.
      anonymous += rollup == null ? resident(process) : sum(rollup, "Pss_Anon:", "SwapPss:");
      mapped += uncovered(process, "smaps", sum(rollup, "Pss_Shmem:"), charges);
    }
    return new MemoryCount(anonymous, mapped, true);
  }

  /** Of a process's shared memory, the most that can be in mappings which no charge covers. */
  private static long uncovered(
      ProcessStat process, String listing, long shared, SharedCharges charges) throws IOException {
    String text = shared == 0 ? null : readIfAllowed("/proc/" + process.pid() + "/" + listing);
    if (text == null || text.isEmpty()) {
      // Hidden, or the process has just ended.
      return shared == 0
          ? 0
          : Math.min(shared, sum(read(process, "status", "RssAnon:"), "RssShmem:"));
    }
    long bytes = 0;
    for (Mapping mapping : Mapping.parse(text)) {
      bytes += charges.covers(mapping) ? 0 : mapping.bytes();
    }
    return Math.min(shared, bytes);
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
    String text = readIfAllowed(path);
    return KernelText.value(text, key) == null ? null : text;
  }

  static @Nullable String readIfAllowed(String path) throws IOException {
    try {
      return KernelText.readList(path);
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
