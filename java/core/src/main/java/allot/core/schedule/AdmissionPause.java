package allot.core.schedule;

import allot.core.job.Job;
import allot.core.job.Origin;
import org.jspecify.annotations.Nullable;

/**
 * A stop on new jobs. Running jobs may still divide their own slots.
 *
 * @param reason null when admission is not paused
 */
public record AdmissionPause(@Nullable String reason) {
  public static final AdmissionPause NONE = new AdmissionPause(null);

  public boolean covers(Job job) {
    return reason != null && !(job.origin() instanceof Origin.InsideJob);
  }

  /** The decision, or a wait in its place. What can never run is still refused. */
  public Decision apply(Job job, Decision decision) {
    return reason != null && covers(job) && !(decision instanceof Decision.Refuse)
        ? new Decision.Wait(reason)
        : decision;
  }
}
