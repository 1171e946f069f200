package allot.core.job;

import allot.classad.ClassAd;
import allot.classad.Evaluator;

/** Jobs that may use what is kept for others, and are stopped when an ordinary job needs it. */
public final class Preemptible {
  public static final String ATTRIBUTE = "Preemptible";

  private Preemptible() {}

  /** A sub-job only divides its parent's slot, and shares its parent's fate. */
  public static boolean is(Job job) {
    return isAskedIn(job.ad()) && !(job.origin() instanceof Origin.InsideJob);
  }

  public static boolean isAskedIn(ClassAd job) {
    return job.lookup(ATTRIBUTE) != null
        && Evaluator.attribute(ATTRIBUTE, job, ClassAd.EMPTY, 0).isTrue();
  }
}
