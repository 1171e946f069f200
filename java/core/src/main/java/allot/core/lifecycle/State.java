package allot.core.lifecycle;

/** Where a job is in its life. Moments are in milliseconds since boot. */
public sealed interface State {
  /** It waits for a slot. */
  record Queued() implements State {}

  /** It has a slot on this machine, and the pool is being asked for its quota. */
  record Charging() implements State {}

  /** It was submitted and has a slot, and its processes are being started. */
  record Spawning() implements State {}

  /**
   * Its limits are being applied.
   *
   * @param occupied whether its process may be in the slot already
   * @param adopted whether an earlier agent began this
   */
  record Preparing(boolean occupied, boolean adopted) implements State {}

  /** Unless it is confirmed, an earlier agent may have applied only half of its limits. */
  record Running(boolean confirmed) implements State {}

  /**
   * Its first process has ended, and the others get a moment, or several while they keep busy.
   *
   * @param cpuMillis their CPU time when this moment began; negative until it has been measured
   */
  record Finishing(long latest, long momentEnd, long cpuMillis) implements State {}

  /** Its processes have been asked to end. */
  record Stopping(long killAt) implements State {}

  /** What is left of it is being killed and removed. Its slot is still booked. */
  record Cleaning(Step step, long since, boolean stuck) implements State {
    /** What the clean-up waits for. */
    public enum Step {
      /** The removal of its files. Its process never entered the slot, so nothing is killed. */
      DISCARD,
      SUB_JOBS,
      DESTROY,
      /** The time to try again. */
      PAUSE
    }
  }

  /** Its slot is free. It is remembered until its wrapper has heard how it ended. */
  record Ended(boolean published) implements State {}

  /** It never started, and is remembered until its process has reconnected and heard why. */
  record Refused() implements State {}

  record Forgotten() implements State {}

  default boolean isWaiting() {
    return this instanceof Queued || this instanceof Charging || this instanceof Spawning;
  }

  /** Whether its command has been let start, and may still have processes to hold to its limits. */
  default boolean isActive() {
    return this instanceof Running || this instanceof Finishing || this instanceof Stopping;
  }

  default boolean isStuck() {
    return this instanceof Cleaning cleaning && cleaning.stuck();
  }

  default boolean hasEnded() {
    return this instanceof Ended || this instanceof Refused || this instanceof Forgotten;
  }

  /** Whether its clean-up has begun, or is over. */
  default boolean isEnding() {
    return this instanceof Cleaning || hasEnded();
  }
}
