package allot.core.schedule;

import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.slot.Claim;
import java.util.Optional;
import java.util.OptionalLong;

/** Says what would become of jobs on one agenda at one moment, and why. It changes nothing. */
public final class DecisionEvaluator {
  private static final String SUSPENDED =
      "its process is stopped or frozen; it keeps its place, and can start once it is continued";

  private final SchedulingRound round;
  private final long now;

  public DecisionEvaluator(SchedulerState schedulerState, long now) {
    this.round = new SchedulingRound(schedulerState, now);
    this.now = now;
  }

  /** The same agenda, with whatever planning the answers took, so that it need not be redone. */
  public SchedulerState schedulerState() {
    return round.schedulerState();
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
    Optional<String> never = Eligibility.whyNot(job, round.schedulerState().allocations());
    Decision decision = never.isPresent() ? new Decision.Refuse(never.get()) : whyNot(job);
    return decision instanceof Decision.Wait
            && round.schedulerState().backlog().isSuspended(job.number())
        ? new Decision.Wait(SUSPENDED)
        : round.schedulerState().hold().apply(job, decision);
  }

  private Decision whyNot(Job job) {
    Decision decision = admission(job).decide(job);
    if (decision instanceof Decision.Start start) {
      Optional<String> never = Eligibility.whyNot(start.claim(), round.schedulerState());
      return never.isPresent()
          ? new Decision.Refuse(never.get())
          : new Decision.Wait(round.obstacle(start.claim()).orElse(start.reason()));
    }
    if (!(decision instanceof Decision.Wait wait) || job.origin() instanceof Origin.InsideJob) {
      return decision;
    }
    if (round.schedulerState().hasReservation(job.number())) {
      return new Decision.Wait(wait.reason() + "; it has the reservation" + outlook(job));
    }
    return round
        .schedulerState()
        .calendar()
        .drain()
        .<Decision>map(drain -> new Decision.Wait(wait.reason() + "; and " + drain.describe(now)))
        .orElse(decision);
  }

  private String outlook(Job job) {
    return round.plan(job.number()).at() == EndTimes.NEVER
        ? ", stuck behind jobs that have no time limit"
        : "";
  }

  /** When the job with the first reservation will have room, if time limits tell. */
  public OptionalLong reservedStart() {
    return round.schedulerState().reservedFor().stream()
        .map(job -> round.plan(job).at())
        .filter(at -> at != EndTimes.NEVER)
        .findFirst();
  }
}
