package allot.linux.process;

import org.jspecify.annotations.Nullable;

/** Names one process for a whole boot: a pid comes round again, but with another start time. */
public record ProcessId(int pid, long startTicks) {
  // Written out because linking a record's own methods would delay the first job.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ProcessId that && pid == that.pid && startTicks == that.startTicks;
  }

  @Override
  public int hashCode() {
    return 31 * pid + (int) startTicks;
  }

  /** The clock is coarse, so within one tick the pids decide. */
  public boolean startedBefore(ProcessId other) {
    return startTicks != other.startTicks ? startTicks < other.startTicks : pid < other.pid;
  }
}
