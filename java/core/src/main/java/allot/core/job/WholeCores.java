package allot.core.job;

import allot.classad.ClassAd;
import allot.classad.Evaluator;

/** The attributes of a request whose number of CPUs counts cores, each with all its threads. */
public final class WholeCores {
  public static final String ATTRIBUTE = "WholeCores";

  /** Set once RequestCpus has been multiplied by it, so that policy and quotas count threads. */
  public static final String CPUS_PER_CORE = "CpusPerCore";

  private WholeCores() {}

  /** Whether a sized job is to have whole cores. */
  public static boolean appliesTo(ClassAd job) {
    return job.lookup(CPUS_PER_CORE) != null;
  }

  /** How many CPUs each unit of a sized job's {@code -c} stands for. */
  public static long cpusPerUnit(ClassAd job) {
    return appliesTo(job)
        ? (long) Evaluator.attribute(CPUS_PER_CORE, job, ClassAd.EMPTY, 0).number().orElse(1)
        : 1;
  }

  /** Such as {@code " as 2 whole cores"}, to follow a number of CPUs; empty for other jobs. */
  public static String remark(ClassAd job, long cpus) {
    long cores = cpus / cpusPerUnit(job);
    return appliesTo(job) ? " as " + cores + (cores == 1 ? " whole core" : " whole cores") : "";
  }
}
