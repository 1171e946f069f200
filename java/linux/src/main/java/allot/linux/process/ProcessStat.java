package allot.linux.process;

import allot.linux.sys.Errno;
import allot.linux.sys.KernelText;
import allot.linux.sys.Native;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A process's line in {@code /proc/PID/stat}.
 *
 * @param group its process group
 * @param terminal the number of its controlling terminal, or 0
 * @param ownTicks its own CPU time
 * @param reapedTicks that of the children it has waited for
 * @param faults its own page faults, minor and major
 * @param caughtSignals a bit for each standard signal that it has a handler for
 * @param exitSignal what its parent gets at its end: SIGCHLD, unless it was cloned otherwise
 * @param isKilled whether a fatal signal has come, so that it is only finishing its exit
 */
public record ProcessStat(
    ProcessId id,
    char state,
    int parent,
    int session,
    int group,
    long terminal,
    long ownTicks,
    long reapedTicks,
    int threads,
    long faults,
    long residentPages,
    long caughtSignals,
    int exitSignal,
    boolean isKilled) {
  private static final long PF_SIGNALED = 0x400;
  private static final long SIGKILL_BIT = 1 << 8;

  /** Null if there is no such process, or none that we may see. */
  public static @Nullable ProcessStat read(int pid) throws IOException {
    byte[] line = new byte[768];
    String path = "/proc/" + pid + "/stat";
    int length = Native.readFile(Native.CWD, Native.bytes(path), line);
    if (length == 0 || Errno.isGone(length) || Errno.isDenied(length)) {
      return null;
    }
    return parse(pid, line, Errno.check(length, "read", path));
  }

  /** Null also if the pid now belongs to another process. */
  public static @Nullable ProcessStat read(ProcessId id) throws IOException {
    ProcessStat stat = read(id.pid());
    return stat != null && stat.id.equals(id) ? stat : null;
  }

  private static ProcessStat parse(int pid, byte[] line, int length) {
    // The name may hold anything, but it ends early in the line and no parenthesis follows it.
    int at = Math.min(length - 1, 96);
    while (line[at] != ')') {
      at--;
    }
    char state = (char) line[at + 2];
    long[] field = new long[39]; // numbered as in proc(5)
    at += 4;
    for (int number = 4; number < field.length && at < length; at++) {
      if (line[at] == ' ') {
        number++;
      } else if (KernelText.isDigit((char) line[at])) {
        field[number] = field[number] * 10 + (line[at] - '0');
      }
    }
    return new ProcessStat(
        new ProcessId(pid, field[22]),
        state,
        (int) field[4],
        (int) field[6],
        (int) field[5],
        field[7],
        field[14] + field[15],
        field[16] + field[17],
        (int) field[20],
        field[10] + field[12],
        field[24],
        field[34],
        (int) field[38],
        (field[9] & PF_SIGNALED) != 0 || (field[31] & SIGKILL_BIT) != 0);
  }

  public int pid() {
    return id.pid();
  }

  /** A process whose first thread has ended shows as a zombie while the others run on. */
  public boolean isAlive() {
    return (state != 'Z' && state != 'X') || threads > 1;
  }

  public boolean hasTerminal() {
    return terminal != 0;
  }

  public long cpuMillis() {
    return (ownTicks + reapedTicks) * 1000 / Self.TICKS_PER_SECOND;
  }

  public boolean isInIo() {
    return state == 'D';
  }

  public boolean catches(int signal) {
    return (caughtSignals >> (signal - 1) & 1) != 0;
  }

  public boolean isStopped() {
    return state == 'T' || state == 't';
  }
}
