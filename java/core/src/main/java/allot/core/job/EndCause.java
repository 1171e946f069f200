package allot.core.job;

import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;

/** How a job ended. The words are stored and exported, so none may be renamed. */
public enum EndCause {
  EXITED("exited", false),
  SIGNAL("killed by a signal", false),
  /** No wrapper reported a status: it had become the job, or it died too. */
  ENDED("ended, status unknown", false),
  UNSEEN("ended while no agent ran", false),
  NOT_STARTED("never started", false),
  /** It had its slot, but its directory, a stream or its program could not be used. */
  LAUNCH_FAILED("could not be launched", false),
  MEMORY("out of memory", true),
  /** Within its own limit, when the machine or the job around it ran out. */
  MEMORY_SHORTAGE("memory ran out around it", true),
  GPU_MEMORY("over its share of GPU memory", true),
  TIME_LIMIT("time limit", true),
  DISK("out of disk", true),
  PROCESSES("too many processes", true),
  CANCELLED("cancelled", true),
  /** A preemptible job gave its room back. If it was submitted, it runs again. */
  PREEMPTED("preempted", true),
  /** PREEMPT was true. It does not run again, since the same would happen. */
  PREEMPT_POLICY("preempted", true),
  /** Another job waited for cards that it left idle. It does not run again. */
  IDLE_GPU("left its GPUs idle", true),
  /** It followed its use, and had to give way so that another such job could finish. */
  NO_ROOM("no room to grow", true),
  DRAINED("drain's deadline", true),
  ENCLOSING_JOB("its enclosing job ended", true),
  /** By the agent, for a reason that has no word of its own. */
  STOPPED("stopped by the agent", true);

  private final String phrase;
  private final boolean kill;

  EndCause(String phrase, boolean kill) {
    this.phrase = phrase;
    this.kill = kill;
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
