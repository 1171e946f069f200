package allot.core.schedule;

import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.slot.Claim;
import java.util.Optional;
import java.util.OptionalLong;

/** Says what the scheduler would decide for a job in one state, and why. It starts nothing. */
public final class DecisionEvaluator {
  private static final String SUSPENDED =
      "its process is stopped or frozen; it keeps its place, and can start once it is continued";

  private final SchedulingRound round;
  private final long now;

  public DecisionEvaluator(SchedulerState state, long now) {
    this.round = new SchedulingRound(state, now);
    this.now = now;
  }

  /** The same state, with any plans that the answers needed, so that they are not made again. */
  public SchedulerState schedulerState() {
    return round.state();
  }

  public Admission admission(Job job) {
    return round.admission(job);
  }

  /** For a job that is new, or is in the queue. */
  public Decision on(Job job) {
    Optional<Claim> claim = round.claimFor(job);
    if (claim.isPresent()) {
      return new Decision.Start(claim.get());
    }
    Optional<String> never = Eligibility.whyNot(job, round.state().allocations());
    Decision decision = never.isPresent() ? new Decision.Refuse(never.get()) : whyNot(job);
    return decision instanceof Decision.Wait && round.state().backlog().isSuspended(job.number())
        ? new Decision.Wait(SUSPENDED)
        : round.state().pause().apply(job, decision);
  }

  private Decision whyNot(Job job) {
    Decision decision = admission(job).decide(job);
    if (decision instanceof Decision.Start start) {
      Optional<String> never = Eligibility.whyNot(start.claim(), round.state());
      return never.isPresent()
          ? new Decision.Refuse(never.get())
          : new Decision.Wait(round.obstacle(start.claim()).orElse(start.reason()));
    }
    if (!(decision instanceof Decision.Wait wait) || job.origin() instanceof Origin.InsideJob) {
      return decision;
    }
    if (round.state().hasReservation(job.number())) {
      boolean stuck = round.plan(job.number()).at() == EndTimes.NEVER;
      String remark = stuck ? ", stuck behind jobs that have no time limit" : "";
      return new Decision.Wait(wait.reason() + "; it has the reservation" + remark);
    }
    Optional<Drain> drain = round.state().calendar().drain();
    return drain.isEmpty()
        ? decision
        : new Decision.Wait(wait.reason() + "; and " + drain.get().describe(now));
  }

  /** When the job with the first reservation will have room, if time limits tell. */
  public OptionalLong reservedStart() {
    return round.state().reservedFor().stream()
        .map(job -> round.plan(job).at())
        .filter(at -> at != EndTimes.NEVER)
        .findFirst();
  }
}
