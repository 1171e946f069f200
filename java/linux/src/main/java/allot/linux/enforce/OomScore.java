package allot.linux.enforce;

import allot.linux.process.Pidfd;
import allot.linux.process.ProcessId;
import allot.linux.process.ProcessStat;
import allot.linux.process.Self;
import allot.linux.sys.Errno;
import allot.linux.sys.KernelText;
import allot.linux.sys.Native;
import java.io.IOException;
import java.util.List;

/**
 * Who dies when memory runs out: processes outside allot, then payloads, then pilots, and last the
 * agent. The kernel kills the process with the highest score, which is its size in thousandths of
 * the memory that ran out, plus its adjustment.
 */
public final class OomScore {
  private static final int MAX = 1000;

  /** At -1000 a process cannot be killed, and a job would hang at its own limit. */
  private static final int AGENT = -999;

  /** Far more than most grants, since shared data that a job only maps is in its score too. */
  private static final int LIMITED_JOB = -900;

  private OomScore() {}

  /** The adjustment that keeps a grant's score below zero, and so below any outsider's. */
  public static int covering(long grantMib, long machineMib) {
    return (int) Math.max(AGENT + 1, -1 - MAX * grantMib / Math.max(1, machineMib));
  }

  /**
   * A job's adjustment.
   *
   * @param covering see {@link #covering}; 0 if the job is not to be protected
   * @param limited whether the kernel holds it to its grant. If not, only the grant is protected
   */
  static int wanted(int depth, int inherited, int covering, boolean limited) {
    if (depth == 0) {
      int unprotected = limited ? Math.max(inherited, 0) : inherited;
      return covering == 0 ? unprotected : limited ? Math.min(covering, LIMITED_JOB) : covering;
    }
    if (inherited < 0) {
      return Math.max(inherited + 1, Math.min(inherited / 3, covering));
    }
    // Each level takes three fifths of the room left above its parent: 600, 840, 936, ...
    int room = MAX;
    for (int level = 0; level < depth && room > 0; level++) {
      room = Math.min(room - 1, Math.max(room * 2 / 5, Math.min(room - 1, 32)));
    }
    return Math.min(MAX, Math.max(MAX - room, inherited + 1));
  }

  static void adjust(int pid, EnclosureSpec spec, boolean limited) throws IOException {
    int inherited = of(pid);
    int wanted = wanted(spec.depth(), inherited, spec.oomProtection(), limited);
    if (wanted > inherited) {
      Errno.check(write(pid, wanted), "write \"" + wanted + "\" to", path(pid));
    } else if (wanted < inherited && tryWrite(pid, wanted)) {
      // A job ends with its wrapper. That is outside the limit, so no more than the grant is
      // covered.
      ProcessId wrapper = spec.supervisor();
      if (wrapper != null && ProcessStat.read(wrapper) != null) {
        lower(wrapper.pid(), spec.oomProtection() - 1);
      }
    }
  }

  /** Puts the agent after its jobs. Processes that it starts from now on inherit that. */
  public static void protectAgent() throws IOException {
    lower(Self.pid(), AGENT);
  }

  /** Takes from a child of the agent's the protection that it has inherited. */
  public static void expose(int pid) throws IOException {
    if (of(pid) < 0) {
      write(pid, 0); // which fails only if it has ended, or has become another user's
    }
  }

  private static void lower(int pid, int value) throws IOException {
    if (of(pid) > value) {
      tryWrite(pid, value);
    }
  }

  /** Returns false if we may not, which takes CAP_SYS_RESOURCE, or if the process is gone. */
  private static boolean tryWrite(int pid, int value) throws IOException {
    int result = write(pid, value);
    return !Errno.isDenied(result)
        && !Errno.isGone(result)
        && Errno.check(result, "write \"" + value + "\" to", path(pid)) >= 0;
  }

  private static int write(int pid, int value) {
    byte[] text = Native.bytes(Integer.toString(value));
    return Native.writeFile(Native.CWD, Native.bytes(path(pid)), 0, 0, text);
  }

  /** Chooses as the kernel does, by size and adjustment. */
  static void killWorst(List<ProcessStat> processes, long limitBytes) throws IOException {
    ProcessStat worst = null;
    long worstScore = Long.MIN_VALUE;
    for (ProcessStat process : processes) {
      long score = MemoryCount.resident(process) + of(process.pid()) * (limitBytes / MAX);
      if (score > worstScore) {
        worst = process;
        worstScore = score;
      }
    }
    if (worst != null) {
      Pidfd.trySignal(worst.id(), Pidfd.SIGKILL);
    }
  }

  private static int of(int pid) throws IOException {
    String text = KernelText.read(path(pid));
    return text == null ? 0 : Integer.parseInt(text.trim());
  }

  private static String path(int pid) {
    return "/proc/" + pid + "/oom_score_adj";
  }
}
