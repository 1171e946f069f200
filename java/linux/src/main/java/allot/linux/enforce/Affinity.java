package allot.linux.enforce;

import allot.core.topology.CpuSet;
import allot.linux.process.ProcessStat;
import allot.linux.process.Processes;
import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** Which CPUs threads may run on. */
final class Affinity {
  private static final long[] EVERY_CPU = new long[Native.MASK_WORDS];

  static {
    Arrays.fill(EVERY_CPU, -1L);
  }

  private Affinity() {}

  /** Newer kernels keep a caller's own pinning across a move, unless it asks for every CPU. */
  static void followCpuset(int pid) throws IOException {
    Errno.check(Native.setAffinity(pid, EVERY_CPU), "reset the CPUs of process", pid);
  }

  static void pin(int pid, EnclosureSpec spec) throws IOException {
    int result = Native.setAffinity(pid, spec.cpus().toMask());
    if (result < 0) {
      throw new Errno(result, "pin process " + pid + " to CPUs", spec.cpus());
    }
    requireGranted(Processes.affinity(pid), spec);
  }

  /** The kernel silently drops CPUs that it cannot give, and a cpuset left with none gets all. */
  static void requireGranted(CpuSet effective, EnclosureSpec spec) throws IOException {
    boolean enoughToShare =
        spec.cpuWeight() > 0 && !effective.isEmpty() && spec.cpus().containsAll(effective);
    if (!effective.equals(spec.cpus()) && !enoughToShare) {
      throw new IOException(
          "the job was granted CPUs "
              + spec.cpus()
              + ", but the kernel would give it "
              + effective
              + "; if a CPU has just gone offline, try again, and if it has left the agent's"
              + " cpuset, restart the agent");
    }
  }

  /** Threads that had all of the job's CPUs get all of its new ones. */
  static void move(List<ProcessStat> processes, CpuSet from, CpuSet to) throws IOException {
    for (ProcessStat process : processes) {
      for (int thread : Processes.threads(process)) {
        if (Processes.affinity(thread).equals(from)) {
          Native.setAffinity(thread, to.toMask());
        }
      }
    }
    putBack(processes, to);
  }

  /** A thread may narrow its affinity as it likes, but not go beyond the job's CPUs. */
  static void putBack(List<ProcessStat> processes, CpuSet cpus) throws IOException {
    for (ProcessStat process : processes) {
      for (int thread : Processes.threads(process)) {
        CpuSet present = Processes.affinity(thread);
        if (!cpus.containsAll(present)) {
          CpuSet allowed = present.intersects(cpus) ? present.intersection(cpus) : cpus;
          // A thread that has ended or is not ours to set must not keep the others from their turn.
          Native.setAffinity(thread, allowed.toMask());
        }
      }
    }
  }
}
