package allot.agent.engine;

import allot.agent.state.JobRecord;
import java.io.IOException;

/**
 * Takes part in jobs' lives. Hooks run in the order in which they were added, and on the loop's
 * thread unless a method says otherwise.
 */
public interface JobHook {
  /** After adoption, and before any job is admitted. */
  default void open() throws IOException {}

  /** On a worker, before a job's caller is told that it waits. */
  default void enqueue(JobRecord record) {}

  /** A job has been given a slot, by this agent or an earlier one. */
  default void booked(LiveJob job) {}

  /** On a worker, before a job starts. A failure refuses the job. It may be repeated. */
  default void prepare(JobRecord record) throws IOException {}

  /**
   * This agent has told a job to go.
   *
   * @param waitSeconds from its request to its grant
   * @param launchSeconds from its grant until now
   */
  default void started(double waitSeconds, double launchSeconds) {}

  /** A job has started, or has been adopted. */
  default void running(LiveJob job) {}

  /** A running job's grant or time limit has changed, or it has been suspended or resumed. */
  default void changed(LiveJob job) {}

  /**
   * On a worker, once a job's processes are gone and before its slot is free. It may be repeated.
   */
  default void cleanUp(JobRecord record) throws IOException {}

  /** A job has left the queue or its slot, which nobody else has been given yet. */
  default void released(LiveJob job) {}

  /** Once for each job that was given a number, whether or not it started. */
  default void ended(FinishedJob job) {}

  /** Before each pass of the scheduler. */
  default void scheduling() {}

  /** After each pass of the scheduler. */
  default void scheduled() {}

  /** The quotas may have changed. */
  default void reconfigured() {}
}
