package allot.core.lifecycle;

import allot.core.job.EndCause;
import allot.core.job.Suspension;
import org.jspecify.annotations.Nullable;

/** Something that has happened to a job. One that its state has no use for changes nothing. */
public sealed interface Event {
  /** The scheduler has booked a slot for it, whose cards or pool quota may need a check. */
  record Granted(boolean needsCheck) implements Event {}

  /** The pool's answer. */
  record Charged(boolean allowed) implements Event {}

  /** The process that is to become a submitted job has connected. */
  record Spawned() implements Event {}

  /** A submitted job that has no process yet is taken back. It has not ended. */
  record Withdraw() implements Event {}

  /** Its process is in its slot, under all its limits. */
  record Prepared() implements Event {}

  /**
   * A step of its launch has failed.
   *
   * @param transientFault whether the job should keep its slot and try again
   */
  record PrepareFailed(String message, boolean transientFault) implements Event {}

  /** It is not to start, if it has not yet. */
  record Refuse(int status, String message) implements Event {}

  /** It is to stand still with its clock stopped, until this cause is lifted. */
  record Suspend(Suspension.Cause cause) implements Event {}

  record Resume(Suspension.Cause cause) implements Event {}

  /** It is to end, with its grace. */
  record Stop(EndCause cause, String message) implements Event {}

  /** It is to end at once. */
  record Kill(EndCause cause, String message) implements Event {}

  /** The process that waits to become the job has hung up. */
  record CallerLost() implements Event {}

  /** That process has asked again, having had no answer. */
  record CallerReturned() implements Event {}

  /** Its first process has ended; alone, if the job is known to have no other. */
  record ProcessExited(boolean alone) implements Event {}

  record WrapperExited() implements Event {}

  /** Its first process has ended without executing the command. The exit status follows. */
  record LaunchFailed(String message) implements Event {}

  /** Its wrapper has seen the first process end, and waits to hear that the slot is free. */
  record ExitReported(@Nullable Exit exit, Interruption interruption, boolean alone)
      implements Event {}

  /**
   * What a look at its processes found.
   *
   * @param inIo whether any waits for a disk
   * @param catchSigterm whether any has a handler for SIGTERM
   */
  record Scanned(int processes, long cpuMillis, boolean inIo, boolean catchSigterm)
      implements Event {}

  /** Something for its wrapper and the history to say at its end. */
  record Noted(String remark, @Nullable EndCause memoryKill) implements Event {}

  /** The last of its sub-jobs has ended. */
  record SubJobsEnded() implements Event {}

  /** Its processes, its cgroup and its record are gone. */
  record Cleaned() implements Event {}

  record CleanFailed() implements Event {}

  /** The time of {@link Attempt#wakeAt} has come. */
  record Timeout(boolean wrapperStopped) implements Event {}
}
