package allot.core.job;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** What {@code allot report} adds up over the records of the history. */
public enum UsageTotals {
  JOBS("Jobs", job -> 1),
  FAILURES("Failures", job -> JobSelector.hasFailed(job) ? 1 : 0),
  CPU_HELD("CpuHoursHeld", job -> overItsRun(job, "CpusProvisioned")),
  CPU_USED("CpuHoursUsed", job -> isNested(job) ? 0 : hours(job, "RemoteUserCpu")),
  MEMORY_HELD("MemoryGiBHoursHeld", job -> overItsRun(job, "MemoryProvisioned") / 1024),
  MEMORY_USED("MemoryGiBHoursUsed", job -> overItsRun(job, "MemoryUsage") / 1024),
  GPU_HELD(
      "GpuHoursHeld",
      job -> overItsRun(job, "GPUsProvisioned") + overItsRun(job, "GPUProvisioned")),
  GPU_USED("GpuHoursUsed", job -> overItsRun(job, "GPUsAverageUsage")),
  WAIT("WaitHours", job -> hours(job, "WaitTime"));

  /** Beside the sums, in seconds. */
  public static final String LONGEST_WAIT = "LongestWaitSeconds";

  private final String attribute;

  @SuppressWarnings("ImmutableEnumChecker") // a pure function
  private final ToDoubleFunction<ClassAd> ofJob;

  UsageTotals(String attribute, ToDoubleFunction<ClassAd> ofJob) {
    this.attribute = attribute;
    this.ofJob = ofJob;
  }

  /** What a report has a row for. */
  public enum Grouping {
    USER,
    GROUP,
    NAME;

    public String attribute() {
      return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }

    public String of(ClassAd job) {
      return switch (this) {
        case USER -> JobAds.owner(job);
        case GROUP -> Evaluator.attribute("AcctGroup", job, ClassAd.EMPTY, 0).string().orElse("");
        case NAME -> JobSelector.nameOf(job);
      };
    }
  }

  public String attribute() {
    return attribute;
  }

  public boolean isCount() {
    return this == JOBS || this == FAILURES;
  }

  public double of(ClassAd job) {
    return ofJob.applyAsDouble(job);
  }

  public static double number(ClassAd job, String attribute) {
    return Evaluator.attribute(attribute, job, ClassAd.EMPTY, 0).number().orElse(0);
  }

  private static double hours(ClassAd job, String attribute) {
    return number(job, attribute) / 3600;
  }

  private static double overItsRun(ClassAd job, String amount) {
    return isNested(job) ? 0 : number(job, amount) * hours(job, "RemoteWallClockTime");
  }

  /** What a sub-job holds and uses is in the record of the job around it. */
  private static boolean isNested(ClassAd job) {
    return job.lookup("EnclosingSlot") != null;
  }
}
