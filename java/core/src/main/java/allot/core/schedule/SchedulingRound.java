package allot.core.schedule;

import allot.classad.Allowance;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.quota.Meter;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.submit.Durations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An agenda while it is being worked on at one moment: who may start on it, and who has. */
final class SchedulingRound {
  private static final long STEPS_FOR_A_USER = 5_000_000;

  /** Every start is checked against each of them. */
  private static final int MAX_RESERVATIONS = 16;

  private final long now;
  private final Map<Origin, Admission> admissions = new HashMap<>();
  private final Map<Long, Bottleneck> bottlenecks = new HashMap<>();
  private final List<Claim> started = new ArrayList<>();
  private SchedulerState schedulerState;

  /** In a pass, what is left of the evaluation that each user's jobs may take together. */
  private final @Nullable Map<String, Allowance> rations;

  SchedulingRound(SchedulerState schedulerState, long now) {
    this(schedulerState, now, null);
  }

  private SchedulingRound(
      SchedulerState schedulerState, long now, @Nullable Map<String, Allowance> rations) {
    this.schedulerState = schedulerState;
    this.now = now;
    this.rations = rations;
  }

  /** One in which a user's costly expressions hold up only that user's later jobs. */
  static SchedulingRound rationed(SchedulerState schedulerState, long now) {
    return new SchedulingRound(schedulerState, now, new HashMap<>());
  }

  /** For another agenda, with what is left of the same rations. */
  SchedulingRound on(SchedulerState other) {
    return new SchedulingRound(other, now, rations);
  }

  private Allowance stepsFor(Job job) {
    return rations == null
        ? admission(job).allowance()
        : rations.computeIfAbsent(
            JobAds.owner(job.ad()), user -> new Allowance(STEPS_FOR_A_USER, now));
  }

  List<Claim> prospects(Job job) {
    Allowance steps = stepsFor(job);
    return mayTry(job, steps) ? admission(job).prospects(job, steps) : List.of();
  }

  private boolean mayTry(Job job, Allowance steps) {
    return !steps.isSpent() && Eligibility.whyNot(job, schedulerState.allocations()).isEmpty();
  }

  Bottleneck bottleneck(Job job) {
    Allowance steps = stepsFor(job);
    return bottlenecks.computeIfAbsent(
        job.number(),
        number ->
            steps.isSpent() ? new Bottleneck(Set.of()) : admission(job).bottleneck(job, steps));
  }

  SchedulerState schedulerState() {
    return schedulerState;
  }

  List<Claim> started() {
    return List.copyOf(started);
  }

  Admission admission(Job job) {
    return admissions.computeIfAbsent(
        job.origin(), at -> new Admission(schedulerState.allocations(), at, now));
  }

  /** Starts the job if it fits and is in nobody's way. */
  boolean tryToStart(Job job) {
    Optional<Claim> claim = claimFor(job);
    if (claim.isPresent()) {
      started.add(claim.get());
      schedulerState = schedulerState.started(claim.get());
      admissions.clear();
      bottlenecks.clear();
    }
    return claim.isPresent();
  }

  Optional<Claim> claimFor(Job job) {
    Allowance steps = stepsFor(job);
    return schedulerState.hold().covers(job)
            || schedulerState.backlog().isSuspended(job.number())
            || !mayTry(job, steps)
        ? Optional.empty()
        : admission(job)
            .claimFor(job, claim -> obstacle(claim).isEmpty() && isEligible(claim), steps);
  }

  private boolean isEligible(Claim claim) {
    return Eligibility.whyNot(claim, schedulerState).isEmpty();
  }

  /** Why a job may not have a slot that is free and within its quotas. */
  Optional<String> obstacle(Claim claim) {
    if (claim.depth() > 0) {
      return Optional.empty();
    }
    Allocations allocations = schedulerState.allocations();
    return schedulerState
        .calendar()
        .obstacle(allocations, claim, now)
        .or(() -> keptForOverdue(allocations, claim))
        .or(() -> delayedBy(claim));
  }

  private Optional<String> keptForOverdue(Allocations allocations, Claim claim) {
    Map<Meter, SchedulerState.Overdue> overdue = schedulerState.precedence().overdue();
    if (overdue.isEmpty()) {
      return Optional.empty();
    }
    for (Map.Entry<Meter, Long> charge : allocations.chargesFor(claim).entrySet()) {
      Meter meter = charge.getKey();
      SchedulerState.Overdue first = overdue.get(meter);
      if (first != null
          && first.job() < claim.job().number()
          && allocations
              .quotaUsage()
              .firstFull(Map.of(meter, charge.getValue() + first.charge()))
              .isPresent()
          && !lendsQuota(first.job(), claim)) {
        return Optional.of(
            "%s is being kept for job %s, which has waited over %s"
                .formatted(
                    meter.title(),
                    first.job(),
                    Durations.format(schedulerState.ordering().patience())));
      }
    }
    return Optional.empty();
  }

  /** A job that stands at or behind a reservation which yields has no use for its quota yet. */
  private boolean lendsQuota(long keeper, Claim claim) {
    Job job = schedulerState.backlog().job(keeper);
    return schedulerState.precedence().reservations().stream()
        .map(Reservation::job)
        .anyMatch(
            first ->
                first.number() <= keeper
                    && yields(first, claim)
                    && bottleneck(first).equals(bottleneck(job)));
  }

  private Optional<String> delayedBy(Claim claim) {
    List<Reservation> earlier = schedulerState.precedence().before(claim.job().number());
    if (earlier.isEmpty()
        || schedulerState.calendar().provides(schedulerState.allocations(), claim, now)) {
      return Optional.empty();
    }
    for (Reservation reservation : earlier) {
      Plan plan = plan(reservation.job().number());
      boolean held = !reservation.equals(earlier.get(0)) && bottleneck(plan.job()).isNone();
      boolean admitted =
          held
              ? plan.admitsBeside(schedulerState.allocations(), claim, now)
              : plan.admits(claim, now);
      if (!admitted && !yields(plan.job(), claim)) {
        return Optional.of(
            "it could delay job "
                + plan.job().number()
                + ", which has the reservation"
                + Calendar.unlessShorter(held ? 0 : plan.longestPassing(now)));
      }
    }
    return Optional.empty();
  }

  /**
   * A job that waits for a licence or a card, with no end in sight, does not keep CPUs and memory
   * from an overdue job that wants nothing else of it.
   */
  private boolean yields(Job reserved, Claim claim) {
    return now - JobAds.queuedAt(claim.job().ad()) >= schedulerState.ordering().patience()
        && plan(reserved.number()).at() == EndTimes.NEVER
        && bottleneck(reserved).isRare()
        && prospects(reserved).stream()
            .map(Claim::share)
            .flatMap(
                share -> share.amounts().names().stream().filter(n -> share.thousandthsOf(n) > 0))
            .allMatch(name -> Bottleneck.isCommon(name) || claim.share().thousandthsOf(name) == 0);
  }

  /** The plan of a job's reservation, which must exist. */
  Plan plan(long job) {
    SchedulerState.Precedence precedence = schedulerState.precedence();
    Reservation reservation = precedence.reservations().get(precedence.before(job).size());
    Plan plan = reservation.planOn(schedulerState.allocations(), schedulerState.calendar(), now);
    change(all -> all.changing(each -> each.job().number() == job ? each.with(plan) : each));
    return plan;
  }

  void change(UnaryOperator<SchedulerState.Precedence> change) {
    schedulerState = schedulerState.with(change.apply(schedulerState.precedence()));
  }

  /** Whether the job lacks room that no reservation is being kept for. */
  boolean needsFurtherReservation(Job job) {
    List<Reservation> reservations = schedulerState.precedence().reservations();
    return reservations.size() < MAX_RESERVATIONS
        && !schedulerState.hasReservation(job.number())
        && reservations.stream().noneMatch(each -> bottleneck(each.job()).equals(bottleneck(job)))
        && !bottleneck(job).isNone()
        && couldUseRoom(job)
        && waitsOnlyForRoom(job, schedulerState.allocations());
  }

  /** Room that is kept for a job which earlier reservations hold back would only stand idle. */
  boolean couldUseRoom(Job job) {
    List<Reservation> earlier = schedulerState.precedence().before(job.number());
    return earlier.isEmpty()
        || prospects(job).stream()
            .anyMatch(prospect -> earlier.stream().allMatch(each -> couldPass(each, prospect)));
  }

  private boolean couldPass(Reservation reservation, Claim prospect) {
    Job reserved = reservation.job();
    return plan(reserved.number()).couldAdmit(prospect, now) || yields(reserved, prospect);
  }

  /**
   * Whether nothing but running jobs is in the job's way, so that it may have a reservation.
   *
   * @param allocations those whose quotas it must be within
   */
  boolean waitsOnlyForRoom(Job job, Allocations allocations) {
    if (admission(job).claimFor(job, this::isHeldByTheCalendar, stepsFor(job)).isPresent()) {
      return false;
    }
    for (Claim prospect : prospects(job)) {
      if (allocations.quotaUsage().firstFull(allocations.chargesFor(prospect)).isEmpty()
          && keptForOverdue(allocations, prospect).isEmpty()
          && schedulerState.calendar().obstacle(allocations.emptied(), prospect, now).isEmpty()
          && isEligible(prospect)) {
        return true;
      }
    }
    return false;
  }

  /** A booking that is in force only makes the machine smaller, so under it a job lacks room. */
  private boolean isHeldByTheCalendar(Claim claim) {
    Calendar calendar = schedulerState.calendar();
    return calendar.obstacle(schedulerState.allocations(), claim, now).isPresent()
        && calendar.inForce(now).obstacle(schedulerState.allocations(), claim, now).isEmpty();
  }
}
