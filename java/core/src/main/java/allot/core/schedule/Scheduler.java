package allot.core.schedule;

import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.quota.Meter;
import allot.core.quota.QuotaUsage;
import allot.core.schedule.SchedulerState.Overdue;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.pcollections.TreePSet;

/**
 * Decides which jobs start. They go in turn until one lacks room; that one gets a reservation, and
 * so does the first that waits for each other thing. The rest may start only if they cannot delay
 * those, which goes by time limits and never by a guess. A distant reservation gives way only to a
 * job whose turn is earlier by fair share.
 */
public final class Scheduler {
  /** The jobs to start, and the state once they have. */
  public record Pass(SchedulerState schedulerState, List<Claim> started) {}

  /** A job for backfill to try, and the guess at its run time. */
  private record Candidate(long guess, Backlog.Waiting job) {}

  /** A user's meters, then their groups' from the innermost out, then the concurrency limits. */
  private static final Comparator<Meter> NARROWEST =
      Comparator.<Meter, Boolean>comparing(meter -> meter.kind() != Meter.Kind.USER)
          .thenComparing(Meter::kind)
          .thenComparingInt(meter -> -meter.holder().length());

  private final SchedulingRound round;
  private final long now;

  private Scheduler(SchedulingRound round, long now) {
    this.round = round;
    this.now = now;
  }

  /** Goes through the queue. It is called after every change that may let a waiting job start. */
  public static Pass pass(SchedulerState state, long now) {
    SchedulerState current = Entitlements.updated(state, now);
    if (current.backlog().isEmpty()) {
      return new Pass(current, List.of());
    }
    SchedulingRound round = SchedulingRound.budgeted(current, now);
    Scheduler scheduler = new Scheduler(round, now);
    scheduler.backfill(true, Backlog.OLDEST);
    if (state.pause().reason() == null) {
      if (current.preemption().isActive() || current.backlog().hasPreemptible()) {
        return passWithPreemption(round, now);
      }
      scheduler.serve();
    }
    return new Pass(round.state(), round.started());
  }

  private static Pass passWithPreemption(SchedulingRound round, long now) {
    Preemptor preemptor = new Preemptor(round, now);
    preemptor.reviewNominations();
    Scheduler ordinary;
    do {
      ordinary = new Scheduler(preemptor.entitled(), now);
      ordinary.serve();
      preemptor.keepPrecedenceOf(ordinary.round);
    } while (ordinary.reclaimIdleCards(preemptor));
    new PreemptibleScheduler(preemptor, now).serve();
    List<Claim> started = new ArrayList<>(round.started());
    started.addAll(preemptor.started());
    return new Pass(preemptor.state(), started);
  }

  private void serve() {
    noteOverdue();
    reviewReservations();
    boolean started = true;
    while (started) {
      started = startBeforeReservation();
    }
    serveInTurn();
    reserveFurther();
    backfill(false, round.state().ordering().shortestFirst() ? Backlog.SHORTEST : Backlog.OLDEST);
  }

  /** For the first job in turn that they would let start. */
  private boolean reclaimIdleCards(Preemptor preemptor) {
    return !round.state().preemption().in(Preemption.Condition.IDLE).isEmpty()
        && positions().stream()
            .sorted(QueuePosition.ORDER)
            .anyMatch(first -> preemptor.reclaimIdleCardsFor(first.job().job(), round));
  }

  private Backlog backlog() {
    return round.state().backlog();
  }

  /** Without this, a group's small jobs could keep its own large one out of the quota for ever. */
  private void noteOverdue() {
    SchedulerState state = round.state();
    Allocations allocations = state.allocations();
    QuotaUsage usage = allocations.quotaUsage();
    List<Backlog.Waiting> waiting = new ArrayList<>(0);
    for (Backlog.Line line : usage.hasCaps() ? backlog().lines() : List.<Backlog.Line>of()) {
      if (state.ordering().isOverdue(line.oldest().since(), now) && !line.isNested()) {
        waiting.add(line.oldest());
      }
    }
    waiting.sort(Backlog.OLDEST);
    Map<Meter, Overdue> overdue = new HashMap<>();
    for (Backlog.Waiting each : waiting) {
      for (Claim prospect : round.prospects(each.job())) {
        Map<Meter, Long> charges = allocations.chargesFor(prospect);
        if (usage.cleared().firstFull(charges).isEmpty()
            && state.calendar().obstacle(allocations.emptied(), prospect, now).isEmpty()) {
          for (Meter meter : metersToKeep(usage, charges)) {
            long charge = charges.getOrDefault(meter, 0L);
            overdue.putIfAbsent(meter, new Overdue(each.job().number(), charge));
          }
        }
      }
    }
    round.change(precedence -> precedence.keeping(overdue));
  }

  /**
   * The capped meters up to the first that is full, narrowest first. So a job that waits for its
   * own user's quota keeps nothing from others, and one that gets a meter does not lose it again.
   */
  private static List<Meter> metersToKeep(QuotaUsage quotaUsage, Map<Meter, Long> charges) {
    List<Meter> capped = new ArrayList<>(quotaUsage.capsOn(charges.keySet()).keySet());
    capped.sort(NARROWEST);
    for (int i = 0; i < capped.size(); i++) {
      Meter meter = capped.get(i);
      if (quotaUsage.firstFull(Map.of(meter, charges.getOrDefault(meter, 0L))).isPresent()) {
        return capped.subList(0, i + 1);
      }
    }
    return capped;
  }

  private void reviewReservations() {
    for (Reservation reservation : round.state().precedence().reservations()) {
      Job job = reservation.job();
      if (round.tryToStart(job)) {
        return;
      }
      if (!round.couldUseRoom(job) || !waitsOnlyForRoom(reservation)) {
        round.change(precedence -> precedence.unreserving(job.number()));
        return;
      }
    }
  }

  private boolean waitsOnlyForRoom(Reservation reservation) {
    Allocations allocations = round.state().allocations();
    if (round.waitsOnlyForRoom(reservation.job(), allocations)) {
      return true;
    }
    // Quota that backfilled jobs have only borrowed does not cost the job its reservation.
    for (long backfilledJob : reservation.backfilledJobs()) {
      allocations = allocations.without(backfilledJob);
    }
    return round.waitsOnlyForRoom(reservation.job(), allocations);
  }

  /** Without the lines that a quota holds, which can have neither a slot nor a reservation. */
  private PriorityQueue<QueuePosition> positions() {
    PriorityQueue<QueuePosition> positions =
        new PriorityQueue<>(backlog().lines().size() + 1, QueuePosition.ORDER);
    QueueOrder order = new QueueOrder(round.state(), now);
    for (Backlog.Line line : backlog().lines()) {
      if (!line.isNested() && !round.isOverQuota(line)) {
        positions.add(order.of(line));
      }
    }
    return positions;
  }

  /**
   * Starts the first job that outranks the first reservation or, if it lacks the same room, hands
   * it that reservation. Returns whether a job has started.
   */
  private boolean startBeforeReservation() {
    Backlog.Waiting holder = round.contestableHolder();
    if (holder == null) {
      return false;
    }
    QueueOrder order = new QueueOrder(round.state(), now);
    Predicate<Backlog.Line> outranks = order.outranking(holder);
    if (backlog().lines().stream().noneMatch(outranks) || !round.isDistant(holder.job())) {
      return false;
    }
    Set<String> passedOver = new HashSet<>();
    PriorityQueue<QueuePosition> positions = positions();
    for (QueuePosition position = positions.poll(); position != null; position = positions.poll()) {
      Backlog.Line line = backlog().lineOf(position.job());
      Job job = position.job().job();
      if (outranks.test(line) && !passedOver.contains(line.owner())) {
        if (round.mayStart(line) && round.tryToStartFirst(job)) {
          return true;
        }
        if (round.mayTakeReservation(job, holder.job())) {
          round.change(precedence -> precedence.handingTo(job));
          return false;
        }
      } else if (backlog().hasPriorities(line.owner())) {
        passedOver.add(line.owner()); // or a job would pass one to which its user gave priority
      }
    }
    return false;
  }

  private void serveInTurn() {
    if (round.state().reservedFor().isPresent()) {
      return;
    }
    PriorityQueue<QueuePosition> positions = positions();
    for (QueuePosition position = positions.poll(); position != null; position = positions.poll()) {
      Backlog.Line line = backlog().lineOf(position.job());
      if (round.isOverQuota(line)) {
        continue;
      }
      QueuePosition current = new QueueOrder(round.state(), now).of(line);
      Job job = position.job().job();
      if (QueuePosition.ORDER.compare(current, position) > 0) {
        // A start since it was ranked has put its user or its group further back.
        positions.add(current);
      } else if (round.tryToStart(job)) {
        line = backlog().line(line.kind());
        if (line != null) {
          positions.add(new QueueOrder(round.state(), now).of(line));
        }
      } else if (round.waitsOnlyForRoom(job, round.state().allocations())) {
        round.change(precedence -> precedence.reserving(job));
        return;
      }
    }
  }

  /** Gives a reservation to the first job in turn that waits for each other thing. */
  private void reserveFurther() {
    if (round.state().reservedFor().isEmpty() || !round.state().isDueForSearch(now)) {
      return;
    }
    round.change(precedence -> precedence.searched(now));
    // With step budgets of its own, so that the search takes none from the jobs that could start.
    SchedulingRound search = SchedulingRound.budgeted(round.state(), now);
    while (reserveOrStartNext(search)) {
      search = search.on(round.state());
    }
  }

  /** A job that has room, and whose turn is earlier, starts before the reservation is made. */
  private boolean reserveOrStartNext(SchedulingRound search) {
    if (backlog().lines().stream()
        .noneMatch(line -> !line.isNested() && search.mayNeedFurtherReservation(line))) {
      return false;
    }
    List<Job> earlier = new ArrayList<>();
    PriorityQueue<QueuePosition> positions = positions();
    for (QueuePosition position = positions.poll(); position != null; position = positions.poll()) {
      Job job = position.job().job();
      Backlog.Line line = backlog().lineOf(position.job());
      if (search.mayNeedFurtherReservation(line) && search.needsFurtherReservation(job)) {
        if (earlier.stream()
            .noneMatch(each -> search.bottleneck(each).isNone() && round.tryToStart(each))) {
          round.change(precedence -> precedence.reserving(job));
        }
        return true;
      }
      if (search.mayStart(line)) {
        earlier.add(job);
      }
    }
    return false;
  }

  /**
   * Starts whatever can start. Jobs that are alike differ only in their time limits, so once one
   * cannot, only a shorter one is tried.
   *
   * @param nested whether to take the jobs that divide another's slot, or all the others
   */
  private void backfill(boolean nested, Comparator<Backlog.Waiting> order) {
    if (nested ? !backlog().hasNested() : isFull()) {
      return;
    }
    boolean shortestFirst = order.equals(Backlog.SHORTEST);
    QueueOrder guesses = new QueueOrder(round.state(), now);
    PriorityQueue<Candidate> next =
        new PriorityQueue<>(
            Comparator.comparingLong(Candidate::guess).thenComparing(Candidate::job, order));
    BiConsumer<Backlog.Line, Backlog.Waiting> offer =
        (line, job) -> next.add(new Candidate(shortestFirst ? guesses.guess(line, job) : 0, job));
    for (Backlog.Line line : backlog().lines()) {
      if (line.isNested() == nested && round.mayStart(line)) {
        offer.accept(line, inOrder(line, order).first());
      }
    }
    Map<String, Long> tooLong = new HashMap<>();
    while (!next.isEmpty()) {
      Backlog.Waiting each = next.remove().job();
      Backlog.Line line = backlog().lineOf(each);
      if (!round.mayStart(line)) {
        continue;
      }
      if (!round.tryToStart(each.job())) {
        tooLong.put(each.kind(), each.limit());
      }
      Long bound = tooLong.get(each.kind());
      if (bound == null || line.byLimit().first().limit() < bound) {
        inOrder(line, order).tailSet(each, false).stream()
            .filter(other -> bound == null || other.limit() < bound)
            .findFirst()
            .ifPresent(other -> offer.accept(line, other));
      }
    }
  }

  private static TreePSet<Backlog.Waiting> inOrder(
      Backlog.Line line, Comparator<Backlog.Waiting> order) {
    return order.equals(Backlog.SHORTEST) ? line.byLimit() : line.byAge();
  }

  private boolean isFull() {
    return round.state().allocations().offersTo(Origin.ANYWHERE).stream()
        .allMatch(offer -> offer.free().amounts().cpus() == 0);
  }
}
