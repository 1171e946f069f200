package allot.core.schedule;

import allot.classad.Allowance;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.quota.Meter;
import allot.core.quota.QuotaUsage;
import allot.core.schedule.SchedulerState.Overdue;
import allot.core.schedule.SchedulerState.Precedence;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.submit.Durations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A scheduler state while it is worked on at one moment: which jobs may start, and which have. */
final class SchedulingRound {
  private static final long STEPS_FOR_A_USER = 5_000_000;

  /** Every start is checked against each of them. */
  private static final int MAX_RESERVATIONS = 16;

  /** A reservation that is due within this time is kept, since most of its room may be idle. */
  private static final long FIRM_SECONDS = 15 * 60;

  private static final String LENT = "; a --preemptible job may use what is kept for it";

  private final long now;
  private final Map<Origin, Admission> admissions = new HashMap<>();
  private final Map<Long, Bottleneck> bottlenecks = new HashMap<>();
  private final Map<Meter, Long> headrooms = new HashMap<>();
  private final List<Claim> started = new ArrayList<>();
  private SchedulerState state;

  /** In a pass, the evaluation steps that each user's jobs have left between them. */
  private final @Nullable Map<String, Allowance> budgets;

  private Placer placer = (job, due, allowed) -> Optional.of(due);

  /**
   * Finds the slot of a job whose turn has come, where the round does not see the whole machine.
   */
  interface Placer {
    Optional<Claim> place(Job job, Claim due, Predicate<Claim> allowed);
  }

  SchedulingRound(SchedulerState state, long now) {
    this(state, now, null);
  }

  private SchedulingRound(
      SchedulerState state, long now, @Nullable Map<String, Allowance> budgets) {
    this.state = state;
    this.now = now;
    this.budgets = budgets;
  }

  /** One in which a user's costly expressions hold up only that user's later jobs. */
  static SchedulingRound budgeted(SchedulerState state, long now) {
    return new SchedulingRound(state, now, new HashMap<>());
  }

  /** For another state, with what is left of the same budgets. */
  SchedulingRound on(SchedulerState other) {
    return new SchedulingRound(other, now, budgets);
  }

  SchedulingRound placingBy(Placer other) {
    placer = other;
    return this;
  }

  private Allowance stepsFor(Job job) {
    return budgets == null
        ? admission(job).allowance()
        : budgets.computeIfAbsent(
            JobAds.owner(job.ad()), user -> new Allowance(STEPS_FOR_A_USER, now));
  }

  List<Claim> prospects(Job job) {
    Allowance steps = stepsFor(job);
    return mayTry(job, steps) ? admission(job).prospects(job, steps) : List.of();
  }

  private boolean mayTry(Job job, Allowance steps) {
    return !steps.isSpent() && Eligibility.whyNot(job, state.allocations()).isEmpty();
  }

  Bottleneck bottleneck(Job job) {
    return bottlenecks.computeIfAbsent(
        job.number(),
        number -> {
          Allowance steps = stepsFor(job);
          return steps.isSpent() ? Bottleneck.NONE : admission(job).bottleneck(job, steps);
        });
  }

  SchedulerState state() {
    return state;
  }

  List<Claim> started() {
    return List.copyOf(started);
  }

  Admission admission(Job job) {
    return admissions.computeIfAbsent(
        job.origin(), at -> new Admission(state.allocations(), at, now));
  }

  /** False only if no job of the line could start. It evaluates nothing. */
  boolean mayStart(Backlog.Line line) {
    return admission(line.oldest().job()).mayHaveRoom(line.traits().demand()) && !isOverQuota(line);
  }

  /** True only if a quota holds every job of the line. It evaluates nothing. */
  boolean isOverQuota(Backlog.Line line) {
    QuotaUsage usage = state.allocations().quotaUsage();
    if (!usage.hasCaps() || line.isNested() || line.isPreemptible()) {
      return false;
    }
    for (Map.Entry<Meter, Long> charge : line.traits().demand().leastCharges().entrySet()) {
      long headroom =
          headrooms.computeIfAbsent(
              charge.getKey(),
              meter -> usage.capOf(meter).orElse(Long.MAX_VALUE) - usage.used(meter));
      if (charge.getValue() > headroom) {
        return true;
      }
    }
    return false;
  }

  /** Starts the job if it fits and is in nobody's way. */
  boolean tryToStart(Job job) {
    return tryToStart(job, this::allows);
  }

  /** The same for a job that goes before the first reservation, and so may delay that one. */
  boolean tryToStartFirst(Job job) {
    boolean begun = tryToStart(job, this::allowsFirst);
    if (begun) {
      change(Precedence::unplanned);
    }
    return begun;
  }

  private boolean tryToStart(Job job, Predicate<Claim> allowed) {
    Optional<Claim> claim = claimFor(job, allowed).flatMap(due -> placer.place(job, due, allowed));
    if (claim.isPresent()) {
      started.add(claim.get());
      state = state.started(claim.get());
      admissions.clear();
      bottlenecks.clear();
      headrooms.clear();
    }
    return claim.isPresent();
  }

  Optional<Claim> claimFor(Job job) {
    return claimFor(job, this::allows);
  }

  boolean allows(Claim claim) {
    return obstacle(claim).isEmpty();
  }

  private boolean allowsFirst(Claim claim) {
    return obstacle(claim, 1).isEmpty();
  }

  /** The slot of a job that is not yet in the queue, if it would go before the reservation. */
  Optional<Claim> claimBeforeReservation(Job job) {
    // Only a pass can tell whether a job to which its user gave priority goes first.
    if (state.backlog().has(job.number())
        || state.backlog().hasPriorities(JobAds.owner(job.ad()))
        || !goesBeforeReservation(job)) {
      return Optional.empty();
    }
    Optional<Claim> claim = claimFor(job, this::allowsFirst);
    claim.ifPresent(any -> change(Precedence::unplanned));
    return claim;
  }

  /** For a job that is new, or has just been queued. */
  boolean goesBeforeReservation(Job job) {
    Backlog.Waiting holder = contestableHolder();
    if (holder == null || EndTimes.limitOf(job) == EndTimes.NEVER || !isDistant(holder.job())) {
      return false;
    }
    SchedulerState queued = state.queued(job);
    Backlog.Waiting waiting = queued.backlog().waiting(job.number());
    Backlog.Line line = queued.backlog().line(waiting.kind());
    return line != null
        && line.oldest().job().number() == job.number()
        && new QueueOrder(queued, now).outranking(holder).test(line);
  }

  /** The job with the first reservation, unless it is overdue or reservations never give way. */
  Backlog.@Nullable Waiting contestableHolder() {
    List<Reservation> reservations = state.precedence().reservations();
    if (reservations.isEmpty() || !state.ordering().takesReservation()) {
      return null;
    }
    Backlog.Waiting holder = state.backlog().waiting(reservations.get(0).job().number());
    return state.ordering().isOverdue(holder.since(), now) ? null : holder;
  }

  /** Whether time limits tell when a job with a reservation will have room, and it is not soon. */
  boolean isDistant(Job reserved) {
    long at = plan(reserved.number()).at();
    return at != EndTimes.NEVER && at - now > FIRM_SECONDS;
  }

  /** With another test in place of the calendar and the reservations. */
  Optional<Claim> claimFor(Job job, Predicate<Claim> allowed) {
    Allowance steps = stepsFor(job);
    return state.pause().covers(job)
            || state.backlog().isSuspended(job.number())
            || !mayTry(job, steps)
        ? Optional.empty()
        : admission(job).claimFor(job, allowed.and(this::isEligible), steps);
  }

  private boolean isEligible(Claim claim) {
    return Eligibility.whyNot(claim, state).isEmpty();
  }

  /** Why a job may not have a slot that is free and within its quotas. */
  Optional<String> obstacle(Claim claim) {
    return obstacle(claim, 0);
  }

  /** Leaves out so many of the first reservations. */
  private Optional<String> obstacle(Claim claim, int passed) {
    if (claim.depth() > 0) {
      return DeadlockAvoidance.obstacle(state.allocations(), claim);
    }
    Allocations allocations = state.allocations();
    return state
        .calendar()
        .obstacle(allocations, claim, now)
        .or(() -> keptForOverdue(allocations, claim))
        .or(() -> delayedBy(claim, passed))
        .or(() -> DeadlockAvoidance.obstacle(allocations, claim));
  }

  private Optional<String> keptForOverdue(Allocations allocations, Claim claim) {
    Map<Meter, Overdue> overdue = state.precedence().overdue();
    if (overdue.isEmpty()) {
      return Optional.empty();
    }
    for (Map.Entry<Meter, Long> charge : allocations.chargesFor(claim).entrySet()) {
      Meter meter = charge.getKey();
      Overdue first = overdue.get(meter);
      if (first == null || first.job() >= claim.job().number()) {
        continue;
      }
      Map<Meter, Long> both = Map.of(meter, charge.getValue() + first.charge());
      if (allocations.quotaUsage().firstFull(both).isPresent() && !lendsQuota(first.job(), claim)) {
        String wait = Durations.format(state.ordering().maxWait());
        return Optional.of(
            "%s is being kept for job %s, which has waited over %s"
                .formatted(meter.title(), first.job(), wait));
      }
    }
    return Optional.empty();
  }

  /**
   * An overdue job at or behind a reservation that yields to this claim cannot use its quota yet.
   */
  private boolean lendsQuota(long keeper, Claim claim) {
    Job job = state.backlog().job(keeper);
    return state.precedence().reservations().stream()
        .map(Reservation::job)
        .anyMatch(
            first ->
                first.number() <= keeper
                    && yields(first, claim)
                    && bottleneck(first).equals(bottleneck(job)));
  }

  private Optional<String> delayedBy(Claim claim, int passed) {
    List<Reservation> earlier = state.precedence().before(claim.job().number());
    if (earlier.size() <= passed || state.calendar().provides(state.allocations(), claim, now)) {
      return Optional.empty();
    }
    for (Reservation reservation : earlier.subList(passed, earlier.size())) {
      Plan plan = plan(reservation.job().number());
      boolean held = !reservation.equals(earlier.get(0)) && bottleneck(plan.job()).isNone();
      boolean admitted =
          held ? plan.admitsBeside(state.allocations(), claim, now) : plan.admits(claim, now);
      if (!admitted && !yields(plan.job(), claim)) {
        String cure = Calendar.unlessShorter(held ? 0 : plan.longestPassing(now));
        return Optional.of(
            "it could delay job "
                + plan.job().number()
                + ", which has the reservation"
                + cure
                + LENT);
      }
    }
    return Optional.empty();
  }

  /**
   * A job that waits for a licence or a card, with no end in sight, does not keep CPUs and memory
   * from an overdue job that wants nothing else of it.
   */
  private boolean yields(Job reserved, Claim claim) {
    return state.ordering().isOverdue(JobAds.queuedAt(claim.job().ad()), now)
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
    Precedence precedence = state.precedence();
    Reservation reservation = precedence.reservations().get(precedence.before(job).size());
    Plan plan = reservation.planOn(state.allocations(), state.calendar(), now);
    change(all -> all.changing(each -> each.job().number() == job ? each.with(plan) : each));
    return plan;
  }

  void change(UnaryOperator<Precedence> change) {
    state = state.with(change.apply(state.precedence()));
  }

  /** False only if {@link #needsFurtherReservation} is, of the line's oldest job. */
  boolean mayNeedFurtherReservation(Backlog.Line line) {
    Job job = line.oldest().job();
    return !state.hasReservation(job.number())
        && !isOverQuota(line)
        && admission(job).onlyBottleneck(line.traits().demand()).map(this::isUnserved).orElse(true);
  }

  /** Whether it is a lack of something for which no job has a reservation. */
  private boolean isUnserved(Bottleneck bottleneck) {
    for (Reservation reservation : state.precedence().reservations()) {
      if (bottleneck(reservation.job()).equals(bottleneck)) {
        return false;
      }
    }
    return !bottleneck.isNone();
  }

  /** Whether the job lacks room that no reservation is being kept for. */
  boolean needsFurtherReservation(Job job) {
    return state.precedence().reservations().size() < MAX_RESERVATIONS
        && !state.hasReservation(job.number())
        && isUnserved(bottleneck(job))
        && couldUseRoom(job)
        && waitsOnlyForRoom(job, state.allocations());
  }

  /**
   * Whether a job with no reservation lacks only room, and the same as one that has. Its own start
   * must be known, or a wait with an end would become one without.
   */
  boolean mayTakeReservation(Job job, Job reserved) {
    return !state.hasReservation(job.number())
        && !bottleneck(job).isNone()
        && bottleneck(job).equals(bottleneck(reserved))
        && waitsOnlyForRoom(job, state.allocations())
        && Reservation.of(job).planOn(state.allocations(), state.calendar(), now).at()
            != EndTimes.NEVER;
  }

  /** Room that is kept for a job which earlier reservations hold back would only stand idle. */
  boolean couldUseRoom(Job job) {
    List<Reservation> earlier = state.precedence().before(job.number());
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
      if (allocations.isWithinQuotas(prospect)
          && keptForOverdue(allocations, prospect).isEmpty()
          && state.calendar().obstacle(allocations.emptied(), prospect, now).isEmpty()
          && isEligible(prospect)) {
        return true;
      }
    }
    return false;
  }

  /** A booking in force only makes the machine smaller, so it counts as a lack of room. */
  private boolean isHeldByTheCalendar(Claim claim) {
    Calendar calendar = state.calendar();
    return calendar.obstacle(state.allocations(), claim, now).isPresent()
        && calendar.inForce(now).obstacle(state.allocations(), claim, now).isEmpty();
  }
}
