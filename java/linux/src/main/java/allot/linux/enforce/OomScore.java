package allot.linux.enforce;

import allot.linux.process.Pidfd;
import allot.linux.process.ProcessStat;
import allot.linux.sys.Errno;
import allot.linux.sys.KernelText;
import allot.linux.sys.Native;
import java.io.IOException;
import java.util.List;

/** Who dies when memory runs out: a payload, rather than the pilot that started it. */
final class OomScore {
  /** An adjustment counts as that many thousandths of the limit that was hit. */
  private static final int MAX = 1000;

  private OomScore() {}

  /** Each level takes three fifths of the room left above its parent: 0, 600, 840, 936, ... */
  static int wanted(int depth, int inherited) {
    if (depth == 0) {
      return Math.max(inherited, 0); // a job that cannot be killed would hang at its limit
    }
    int room = MAX;
    for (int level = 0; level < depth && room > 0; level++) {
      room = Math.min(room - 1, Math.max(room * 2 / 5, Math.min(room - 1, 32)));
    }
    return Math.min(MAX, Math.max(MAX - room, inherited + 1));
  }

  static void adjust(int pid, int depth) throws IOException {
    int inherited = of(pid);
    int wanted = wanted(depth, inherited);
    if (wanted != inherited) {
      String value = Integer.toString(wanted);
      int result = Native.writeFile(Native.CWD, Native.bytes(path(pid)), 0, 0, Native.bytes(value));
      Errno.check(result, "write \"" + value + "\" to", path(pid));
    }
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
