package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.engine.LiveJob;
import allot.agent.engine.RunningAds;
import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.schedule.Retirement;

/** Tells how much of MAXJOBRETIREMENTTIME a running job has left. */
record RetirementClock(Engine engine) {
  /** Not positive once it is over. The expression may give another answer later. */
  long millisLeft(LiveJob job) {
    Expr policy = engine.machine().homeOf(job.claim()).spec().policy().retirement();
    if (Retirement.isNone(policy)) {
      return 0;
    }
    ClassAd slot = RunningAds.ofSlot(engine, job).build();
    ClassAd ad = RunningAds.ofJob(engine.machine(), job);
    long seconds = Retirement.seconds(policy, slot, ad, engine.clock().now());
    return seconds * 1000 - job.runMillis(engine.clock().bootMillis());
  }
}
