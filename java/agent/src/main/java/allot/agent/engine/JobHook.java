package allot.agent.engine;

import java.util.List;

/** Hears of jobs on the loop's thread, and so must not block. */
public interface JobHook {
  /**
   * A job has been told to go.
   *
   * @param waitSeconds from its request to its grant
   * @param launchSeconds from its grant until now
   */
  default void started(double waitSeconds, double launchSeconds) {}

  /** Once for each job that was given a number, whether or not it started. */
  void ended(FinishedJob job);

  /** One listener that tells each of these in turn. */
  static JobHook all(List<JobHook> listeners) {
    return new JobHook() {
      @Override
      public void started(double waitSeconds, double launchSeconds) {
        for (JobHook listener : listeners) {
          listener.started(waitSeconds, launchSeconds);
        }
      }

      @Override
      public void ended(FinishedJob job) {
        for (JobHook listener : listeners) {
          listener.ended(job);
        }
      }
    };
  }
}
