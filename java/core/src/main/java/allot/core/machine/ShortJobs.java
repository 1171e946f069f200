package allot.core.machine;

import allot.classad.ClassAd;
import allot.core.job.InteractiveJobs;
import allot.core.job.JobAds;
import allot.core.job.Preemptible;
import java.util.OptionalLong;

/**
 * What the configuration says of short and interactive jobs.
 *
 * @param keptGpus how many cards other jobs must leave to them
 * @param maxRuntimeSeconds the longest time limit of a short job
 * @param interactiveSeconds an interactive job's default time limit, and its longest on a kept card
 */
public record ShortJobs(long keptGpus, long maxRuntimeSeconds, OptionalLong interactiveSeconds) {
  /** The default time limit of a job, given that of jobs in general. */
  public OptionalLong defaultMaxRuntime(ClassAd job, OptionalLong general) {
    boolean shorter = interactiveSeconds.orElse(Long.MAX_VALUE) < general.orElse(Long.MAX_VALUE);
    return shorter && InteractiveJobs.isInteractive(job) ? interactiveSeconds : general;
  }

  /** A preemptible job may too, since it gives the card back. */
  public boolean mayUseKeptGpus(ClassAd job) {
    long limit = JobAds.maxRuntimeSeconds(job).orElse(Long.MAX_VALUE);
    return limit <= maxRuntimeSeconds
        || Preemptible.isAskedIn(job)
        || (InteractiveJobs.isInteractive(job)
            && limit <= interactiveSeconds.orElse(Long.MAX_VALUE));
  }
}
