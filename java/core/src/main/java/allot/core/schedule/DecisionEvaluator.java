package allot.core.schedule;

import static java.util.stream.Collectors.joining;

import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.job.Preemptible;
import allot.core.slot.Claim;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Says what the scheduler would decide for a job in one state, and why. It starts nothing. */
public final class DecisionEvaluator {
  private static final String SUSPENDED =
      "its process is stopped or frozen; it keeps its place, and can start once it is continued";

  private static final String PREEMPTING = "other jobs have to be stopped to make room for it";
  private static final int MAX_NAMED = 10;

  /** The machine as it is. */
  private final SchedulingRound actual;

  /** The machine as ordinary jobs see it, without the preemptible ones. */
  private final SchedulingRound round;

  private final Preemptor preemptor;
  private final long now;

  public DecisionEvaluator(SchedulerState state, long now) {
    this.actual = new SchedulingRound(state, now);
    this.preemptor = new Preemptor(actual, now);
    this.round = state.preemption().isActive() ? preemptor.entitled() : actual;
    this.now = now;
  }

  /** The same state, with any plans that the answers needed, so that they are not made again. */
  public SchedulerState schedulerState() {
    return actual.state().with(round.state().precedence());
  }

  public Admission admission(Job job) {
    return actual.admission(job);
  }

  /** For a job that is new, or is in the queue. */
  public Decision on(Job job) {
    Optional<Claim> claim = claimFor(job);
    if (claim.isEmpty() && !actual.state().preemption().isActive()) {
      claim = actual.claimBeforeReservation(job);
    }
    if (claim.isPresent()) {
      return new Decision.Start(claim.get());
    }
    Optional<String> never = Eligibility.whyNot(job, round.state().allocations());
    Decision decision = never.isPresent() ? new Decision.Refuse(never.get()) : whyNot(job);
    return decision instanceof Decision.Wait && round.state().backlog().isSuspended(job.number())
        ? new Decision.Wait(SUSPENDED)
        : round.state().pause().apply(job, decision);
  }

  /** Whether the job would start now however much its user has used, and so pass no reservation. */
  public boolean admits(Job job) {
    return claimFor(job).isPresent();
  }

  private Optional<Claim> claimFor(Job job) {
    Preemption preemption = actual.state().preemption();
    if (Preemptible.is(job) || preemption.isNominated(job.number())) {
      return preemptor.claimNow(job, any -> true);
    }
    return isEntitled(job)
        ? round.claimFor(job).flatMap(due -> preemptor.claimNow(job, round::allows))
        : actual.claimFor(job);
  }

  /** Whether the job could have the room of others. */
  private boolean isEntitled(Job job) {
    return actual.state().preemption().isActive()
        && !Preemptible.is(job)
        && !(job.origin() instanceof Origin.InsideJob);
  }

  private static String awaiting(Preemption.Nomination nomination) {
    Set<Long> jobs = nomination.victims().isEmpty() ? nomination.awaited() : nomination.victims();
    String numbers = jobs.stream().limit(MAX_NAMED).map(String::valueOf).collect(joining(", "));
    return jobs.isEmpty()
        ? PREEMPTING
        : "it starts once %s %s%s stopped"
            .formatted(
                jobs.size() == 1 ? "job" : "jobs",
                numbers,
                jobs.size() == 1 ? " has" : jobs.size() > MAX_NAMED ? " and others have" : " have");
  }

  private Decision whyNot(Job job) {
    for (Preemption.Nomination nomination : actual.state().preemption().nominations()) {
      if (nomination.job() == job.number()) {
        return new Decision.Wait(awaiting(nomination));
      }
    }
    Decision decision = (isEntitled(job) ? round : actual).admission(job).decide(job);
    if (decision instanceof Decision.Start start) {
      Optional<String> never = Eligibility.whyNot(start.claim(), round.state());
      return never.isPresent()
          ? new Decision.Refuse(never.get())
          : new Decision.Wait(obstacle(start));
    }
    if (decision instanceof Decision.Refuse) {
      return Entitlements.awaitedBy(job, actual.state(), now)
          .<Decision>map(
              booking ->
                  new Decision.Wait("it is over its quota until " + booking.title() + " begins"))
          .orElse(decision);
    }
    if (!(decision instanceof Decision.Wait wait) || job.origin() instanceof Origin.InsideJob) {
      return decision;
    }
    if (round.state().hasReservation(job.number())) {
      return new Decision.Wait(wait.reason() + "; it has the reservation" + remarkOn(job));
    }
    Optional<Drain> drain = round.state().calendar().drain();
    return drain.isEmpty()
        ? decision
        : new Decision.Wait(wait.reason() + "; and " + drain.get().describe(now));
  }

  private String remarkOn(Job reserved) {
    if (round.plan(reserved.number()).at() == EndTimes.NEVER) {
      return ", stuck behind jobs that have no time limit";
    }
    Backlog.Waiting holder = round.contestableHolder();
    String user = JobAds.owner(reserved.ad());
    return holder != null
            && holder.job().number() == reserved.number()
            && round.isDistant(reserved)
            && new QueueOrder(round.state(), now).clearlyLessThanUseOf(user) > 0
        ? ", unless a user with less recent use comes first"
        : "";
  }

  private String obstacle(Decision.Start start) {
    Job job = start.claim().job();
    if (Preemptible.is(job)) {
      return preemptor
          .drainObstacle(actual.state().allocations(), start.claim())
          .orElse("what is free is kept for a job that others are being stopped for");
    }
    return round.obstacle(start.claim()).orElse(isEntitled(job) ? PREEMPTING : start.reason());
  }

  /** When the job with the first reservation will have room, if time limits tell. */
  public OptionalLong reservedStart() {
    return round.state().reservedFor().stream()
        .map(job -> round.plan(job).at())
        .filter(at -> at != EndTimes.NEVER)
        .findFirst();
  }
}
