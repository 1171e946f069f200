package allot.core.htcondor;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.Value;
import java.util.List;
import java.util.Optional;

/** What the agent notes in the ad of an HTCondor job. No request can set these attributes. */
public final class JobFacts {
  private static final String PREFIX = "HTCondor";

  /** {@code ClusterId.ProcId}. */
  public static final String JOB_ID = PREFIX + "JobId";

  /** The {@code Name} of HTCondor's slot. */
  public static final String SLOT = PREFIX + "Slot";

  /** Followed by a resource's name: the ids that HTCondor assigned. */
  public static final String ASSIGNED = PREFIX + "Assigned";

  public static final String STARTD = PREFIX + "StartdPid";
  public static final String STARTER = PREFIX + "StarterPid";
  public static final String SANDBOX = PREFIX + "Sandbox";

  /** The directory of the cgroup that HTCondor made for the job. */
  public static final String CGROUP = PREFIX + "Cgroup";

  private JobFacts() {}

  /** False of a pilot's tasks. */
  public static boolean isHtcondorJob(ClassAd job) {
    return job.lookup(JOB_ID) != null;
  }

  /** A sub-job's ad, with what it shares with any HTCondor job around it. */
  public static ClassAd inherit(ClassAd job, ClassAd parent) {
    if (parent.lookup(STARTER) == null || isHtcondorJob(job)) {
      return job;
    }
    ClassAd.Builder ad = job.toBuilder();
    for (String name : List.of(STARTER, SANDBOX, CGROUP)) {
      Expr fact = parent.lookup(name);
      if (fact != null) {
        ad.put(name, fact);
      }
    }
    return ad.build();
  }

  public static Optional<String> text(String name, ClassAd ad) {
    return Evaluator.attribute(name, ad, ClassAd.EMPTY, 0).string();
  }

  /** 0 if there is none. */
  public static int pid(String name, ClassAd job) {
    return job.lookup(name) instanceof Expr.Literal literal
            && literal.value() instanceof Value.Int pid
        ? (int) pid.value()
        : 0;
  }

  /** Whether its scratch space is HTCondor's sandbox, in place of a directory of allot's. */
  public static boolean hasSandbox(ClassAd job) {
    return job.lookup(SANDBOX) != null;
  }

  /**
   * Whether it is a pilot's task that has asked for disk, and so has a directory in the sandbox.
   */
  public static boolean hasTaskDirectory(ClassAd job) {
    return hasSandbox(job)
        && !isHtcondorJob(job)
        && Evaluator.attribute("RequestDisk", job, ClassAd.EMPTY, 0).number().orElse(0) > 0;
  }
}
