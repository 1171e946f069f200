package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.engine.JobNotices;
import allot.agent.engine.LiveJob;
import allot.agent.engine.RunningAds;
import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.core.job.EndCause;
import allot.core.lifecycle.Event;
import allot.core.match.Clause;
import allot.core.resource.Amounts;
import allot.core.submit.Durations;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Stops a job once PREEMPT has been true of it and its retirement time is over. */
final class PreemptPolicy {
  private static final long STEPS_FOR_A_REASON = 500_000;

  private final Engine engine;

  /** With the clause that was true. As in HTCondor, it does not help if that turns false again. */
  private final Map<LiveJob, String> retiring = new HashMap<>();

  PreemptPolicy(Engine engine) {
    this.engine = engine;
  }

  void apply(LiveJob job) {
    String why = Optional.ofNullable(retiring.get(job)).or(() -> whyTrue(job)).orElse(null);
    if (why == null) {
      return;
    }
    long left = new RetirementClock(engine).millisLeft(job);
    if (left <= 0) {
      String message = "job " + job.number + " was stopped by the machine's PREEMPT policy: " + why;
      engine.post(job, new Event.Stop(EndCause.PREEMPT_POLICY, message));
      return;
    }
    engine.setTimer(job, "retirement", left, () -> apply(job));
    if (retiring.put(job, why) == null) {
      String notice =
          "job %s will be stopped in %s by the machine's PREEMPT policy: %s"
              .formatted(job.number, Durations.format((left + 999) / 1000), why);
      new JobNotices(engine).tell(job, notice);
    }
  }

  void forget(LiveJob job) {
    retiring.remove(job);
  }

  private Optional<String> whyTrue(LiveJob job) {
    Expr preempt = engine.machine().homeOf(job.claim()).spec().policy().preempt();
    if (preempt instanceof Expr.Literal constant && !constant.value().isTrue()) {
      return Optional.empty();
    }
    long now = engine.clock().now();
    ClassAd slot =
        RunningAds.ofSlot(engine, job).put(Amounts.MEMORY, job.claim().memoryLimitMib()).build();
    ClassAd ad = RunningAds.ofJob(engine.machine(), job);
    Allowance steps = new Allowance(STEPS_FOR_A_REASON, now);
    return Evaluator.evaluate(preempt, slot, ad, now).isTrue()
        ? Optional.of(Clause.whyTrue(preempt, slot, ad, steps).describe())
        : Optional.empty();
  }
}
