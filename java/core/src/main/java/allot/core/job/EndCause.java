package allot.core.job;

import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;

/** How a job ended. The words are stored and exported, so none may be renamed. */
public enum EndCause {
  EXITED("exited", false, "It exited by itself."),
  SIGNAL("killed by a signal", false, "A signal ended it, which allot did not send."),
  ENDED(
      "ended, status unknown",
      false,
      "No wrapper reported its status: it ran under `allot exec`, or the wrapper was killed."),
  UNSEEN(
      "ended while no agent ran",
      false,
      "It ended in a reboot or while no agent ran, and no wrapper left its status. Its run time is unknown."),
  NOT_STARTED("never started", false, "It gave up waiting, or was refused after it had a number."),
  LAUNCH_FAILED(
      "could not be launched",
      false,
      "It had its slot, but its directory, a stream or its program could not be used."),
  MEMORY("out of memory", true, "It was killed at its memory limit."),
  MEMORY_SHORTAGE(
      "memory ran out around it",
      true,
      "It was killed within its limit, when the machine or the job around it ran out of memory."),
  GPU_MEMORY(
      "over its share of GPU memory",
      true,
      "It was killed for holding more than its share of a card."),
  TIME_LIMIT("time limit", true, "It was stopped at its time limit."),
  DISK("out of disk", true, "It was killed at its limit of scratch space."),
  PROCESSES("too many processes", true, "It was killed at its limit of processes."),
  CANCELLED("cancelled", true, "`allot cancel` ended it."),
  PREEMPTED(
      "preempted", true, "It was preemptible, and gave its room back. A submitted job runs again."),
  PREEMPT_POLICY(
      "preempted", true, "`PREEMPT` was true. It does not run again, since the same would happen."),
  IDLE_GPU(
      "left its GPUs idle",
      true,
      "Another job waited for cards that it left idle. It does not run again."),
  NO_ROOM(
      "no room to grow",
      true,
      "Its memory followed use, and it gave way so that another such job could finish. A submitted job runs again."),
  DRAINED(
      "drain's deadline",
      true,
      "It was stopped at a drain's deadline. A submitted job runs again."),
  ENCLOSING_JOB(
      "its enclosing job ended", true, "It was stopped or killed with the job around it."),
  STOPPED(
      "stopped by the agent",
      true,
      "The agent ended it for another reason, which is in `EndReason`.");

  private final String phrase;
  private final boolean kill;
  private final String meaning;

  EndCause(String phrase, boolean kill, String meaning) {
    this.phrase = phrase;
    this.kill = kill;
    this.meaning = meaning;
  }

  public static Optional<EndCause> of(String word) {
    for (EndCause cause : values()) {
      if (cause.word().equals(word)) {
        return Optional.of(cause);
      }
    }
    return Optional.empty();
  }

  /** Users know both kinds of preemption by one word; the reason and the status tell them apart. */
  public String word() {
    return (this == PREEMPT_POLICY ? PREEMPTED : this).name().toLowerCase(Locale.ROOT);
  }

  public String phrase() {
    return phrase;
  }

  public String meaning() {
    return meaning;
  }

  /** The status that replaces the job's own when the agent ends it for this cause. */
  public OptionalLong exitStatus() {
    return switch (this) {
      case TIME_LIMIT -> OptionalLong.of(ExitStatus.TIME_LIMIT);
      case PREEMPTED, IDLE_GPU, NO_ROOM -> OptionalLong.of(ExitStatus.NOT_NOW);
      case MEMORY, MEMORY_SHORTAGE -> OptionalLong.of(ExitStatus.OUT_OF_MEMORY);
      default -> OptionalLong.empty();
    };
  }

  /** Whether the machine took the slot away, at a moment that the job could not foresee. */
  public boolean isPreemption() {
    return this == PREEMPTED || this == PREEMPT_POLICY || this == IDLE_GPU;
  }

  /** Whether allot, or a limit that it set, ended the job. */
  public boolean isKill() {
    return kill;
  }
}
