package allot.core.schedule;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.quota.Membership;
import allot.core.submit.Durations;

/** MAXJOBRETIREMENTTIME: how long a job may run before the machine may take its slot away. */
public final class Retirement {
  private static final String ATTRIBUTE = "MaxJobRetirementTime";

  private Retirement() {}

  /** Whether no job has any, so that no ads need to be made. */
  public static boolean isNone(Expr policy) {
    return policy instanceof Expr.Literal constant && secondsIn(constant.value()) == 0;
  }

  /** As in HTCondor, a job can only lower it, and a nice user's has none unless it says so. */
  public static long seconds(Expr policy, ClassAd slot, ClassAd job, long now) {
    long granted = secondsIn(Evaluator.evaluate(policy, slot, job, now));
    Value own = Evaluator.attribute(ATTRIBUTE, job, slot, now);
    if (own.number().isPresent()) {
      return Math.min(granted, secondsIn(own));
    }
    return Membership.isNice(job) ? 0 : granted;
  }

  private static long secondsIn(Value value) {
    return (long) Math.max(0, Math.min(Durations.MAX_SECONDS, value.number().orElse(0)));
  }
}
