package allot.core.lifecycle;

import allot.core.job.Suspension;

/**
 * One try at running a job.
 *
 * @param wakeAt when it needs an {@link Event.Timeout}, in milliseconds since boot
 * @param processAlive whether its first process is
 */
public record Attempt(
    State state,
    long wakeAt,
    boolean processAlive,
    Wrapper wrapper,
    JobOutcome outcome,
    Suspension suspension) {
  public static final long NEVER = Long.MAX_VALUE;

  /** What its wrapper does. */
  public enum Wrapper {
    /** There is none: the job runs under {@code allot exec}. */
    NONE,
    /** The job was submitted, and the agent is yet to start one. */
    UNSPAWNED,
    SUPERVISING,
    /** It has reported the exit, and awaits the answer. */
    ASKING,
    /** It has died, or has had its answer. */
    GONE
  }

  public static Attempt queued(boolean supervised) {
    Wrapper wrapper = supervised ? Wrapper.SUPERVISING : Wrapper.NONE;
    return new Attempt(new State.Queued(), NEVER, true, wrapper, JobOutcome.NONE, Suspension.NONE);
  }

  public static Attempt submitted() {
    return queued(true).withoutProcess().with(Wrapper.UNSPAWNED);
  }

  Attempt spawned() {
    return new Attempt(state, wakeAt, true, Wrapper.SUPERVISING, outcome, suspension);
  }

  Attempt in(State next, long nextWake) {
    return new Attempt(next, nextWake, processAlive, wrapper, outcome, suspension);
  }

  Attempt withoutProcess() {
    return new Attempt(state, wakeAt, false, wrapper, outcome, suspension);
  }

  Attempt with(Wrapper next) {
    return new Attempt(state, wakeAt, processAlive, next, outcome, suspension);
  }

  Attempt with(JobOutcome next) {
    return new Attempt(state, wakeAt, processAlive, wrapper, next, suspension);
  }

  Attempt with(Suspension next) {
    return new Attempt(state, wakeAt, processAlive, wrapper, outcome, next);
  }
}
