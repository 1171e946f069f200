package allot.core.schedule;

import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.quota.Meter;
import allot.core.quota.QuotaUsage;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import org.pcollections.TreePSet;

/**
 * Decides which jobs start. They go in turn until one lacks room; that one gets a reservation, and
 * so does the first that waits for each other thing. The rest may start only if they cannot delay
 * those. It sees time limits, and never run times.
 */
public final class Scheduler {
  /** The jobs to start, and the agenda once they have. */
  public record Pass(SchedulerState schedulerState, List<Claim> started) {}

  /** A user's meters, then their groups' from the innermost out, then the concurrency limits. */
  private static final Comparator<Meter> NARROWEST =
      Comparator.<Meter, Boolean>comparing(meter -> meter.kind() != Meter.Kind.USER)
          .thenComparing(Meter::kind)
          .thenComparingInt(meter -> -meter.holder().length());

  private final SchedulingRound round;
  private final long now;

  private Scheduler(SchedulerState schedulerState, long now) {
    this.round = SchedulingRound.rationed(schedulerState, now);
    this.now = now;
  }

  /** Goes through the queue. It is called after every change that may let a waiting job start. */
  public static Pass pass(SchedulerState schedulerState, long now) {
    SchedulerState current =
        schedulerState.with(schedulerState.calendar().current(schedulerState.allocations(), now));
    if (current.backlog().isEmpty()) {
      return new Pass(current, List.of());
    }
    Scheduler scheduler = new Scheduler(current, now);
    scheduler.backfill(true, Backlog.OLDEST);
    if (schedulerState.hold().reason() == null) {
      scheduler.noteOverdue();
      scheduler.reviewReservations();
      scheduler.serveInTurn();
      scheduler.reserveFurther();
      scheduler.backfill(
          false, schedulerState.ordering().shortestFirst() ? Backlog.SHORTEST : Backlog.OLDEST);
    }
    return new Pass(scheduler.round.schedulerState(), scheduler.round.started());
  }

  private Backlog backlog() {
    return round.schedulerState().backlog();
  }

  /** Without this, a group's small jobs could keep its own large one out of the quota for ever. */
  private void noteOverdue() {
    Allocations allocations = round.schedulerState().allocations();
    List<Backlog.Waiting> waiting = new ArrayList<>(0);
    for (Backlog.Line line : backlog().lines()) {
      if (now - line.oldest().since() >= round.schedulerState().ordering().patience()
          && !line.isNested()) {
        waiting.add(line.oldest());
      }
    }
    waiting.sort(Backlog.OLDEST);
    Map<Meter, SchedulerState.Overdue> overdue = new HashMap<>();
    for (Backlog.Waiting each :
        allocations.quotaUsage().hasCaps() ? waiting : List.<Backlog.Waiting>of()) {
      for (Claim prospect : round.prospects(each.job())) {
        Map<Meter, Long> charges = allocations.chargesFor(prospect);
        if (allocations.quotaUsage().cleared().firstFull(charges).isEmpty()
            && round
                .schedulerState()
                .calendar()
                .obstacle(allocations.emptied(), prospect, now)
                .isEmpty()) {
          for (Meter meter : metersToKeep(allocations.quotaUsage(), charges)) {
            overdue.putIfAbsent(
                meter,
                new SchedulerState.Overdue(each.job().number(), charges.getOrDefault(meter, 0L)));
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
    for (Reservation reservation : round.schedulerState().precedence().reservations()) {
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
    Allocations allocations = round.schedulerState().allocations();
    if (round.waitsOnlyForRoom(reservation.job(), allocations)) {
      return true;
    }
    // Quota that backfilled jobs have only borrowed does not cost the job its reservation.
    for (long passer : reservation.passers()) {
      allocations = allocations.without(passer);
    }
    return round.waitsOnlyForRoom(reservation.job(), allocations);
  }

  private PriorityQueue<QueuePosition> connections() {
    PriorityQueue<QueuePosition> connections = new PriorityQueue<>(QueuePosition.ORDER);
    for (Backlog.Line line : backlog().lines()) {
      if (!line.isNested()) {
        connections.add(QueuePosition.of(line, round.schedulerState(), now));
      }
    }
    return connections;
  }

  private void serveInTurn() {
    if (round.schedulerState().reservedFor().isPresent()) {
      return;
    }
    PriorityQueue<QueuePosition> connections = connections();
    for (QueuePosition turn = connections.poll(); turn != null; turn = connections.poll()) {
      Backlog.Line line = Objects.requireNonNull(backlog().line(turn.job().kind()));
      QueuePosition current = QueuePosition.of(line, round.schedulerState(), now);
      Job job = turn.job().job();
      if (QueuePosition.ORDER.compare(current, turn) > 0) {
        // A start since it was ranked has put its user or its group further back.
        connections.add(current);
      } else if (round.tryToStart(job)) {
        line = backlog().line(line.kind());
        if (line != null) {
          connections.add(QueuePosition.of(line, round.schedulerState(), now));
        }
      } else if (round.waitsOnlyForRoom(job, round.schedulerState().allocations())) {
        round.change(precedence -> precedence.reserving(job));
        return;
      }
    }
  }

  /** Gives a reservation to the first job in turn that waits for each other thing. */
  private void reserveFurther() {
    if (round.schedulerState().reservedFor().isEmpty()
        || !round.schedulerState().isDueForSearch(now)) {
      return;
    }
    round.change(precedence -> precedence.searched(now));
    // With rations of its own, so that the search takes none from the jobs that could start.
    SchedulingRound search = SchedulingRound.rationed(round.schedulerState(), now);
    while (reserveOrStartNext(search)) {
      search = search.on(round.schedulerState());
    }
  }

  /** A job that has room, and whose turn is earlier, starts before the reservation is made. */
  private boolean reserveOrStartNext(SchedulingRound search) {
    List<Job> withRoom = new ArrayList<>();
    PriorityQueue<QueuePosition> connections = connections();
    for (QueuePosition turn = connections.poll(); turn != null; turn = connections.poll()) {
      Job job = turn.job().job();
      if (search.needsFurtherReservation(job)) {
        if (withRoom.stream().noneMatch(round::tryToStart)) {
          round.change(precedence -> precedence.reserving(job));
        }
        return true;
      }
      if (search.bottleneck(job).isNone()) {
        withRoom.add(job);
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
    if (!nested && isFull()) {
      return;
    }
    PriorityQueue<Backlog.Waiting> next = new PriorityQueue<>(order);
    for (Backlog.Line line : backlog().lines()) {
      if (line.isNested() == nested) {
        next.add(inOrder(line, order).first());
      }
    }
    Map<String, Long> tooLong = new HashMap<>();
    for (Backlog.Waiting each = next.poll(); each != null; each = next.poll()) {
      Backlog.Line line = Objects.requireNonNull(backlog().line(each.kind()));
      if (!round.tryToStart(each.job())) {
        tooLong.put(each.kind(), each.limit());
      }
      Long bound = tooLong.get(each.kind());
      if (bound == null || line.byLimit().first().limit() < bound) {
        inOrder(line, order).tailSet(each, false).stream()
            .filter(other -> bound == null || other.limit() < bound)
            .findFirst()
            .ifPresent(next::add);
      }
    }
  }

  private static TreePSet<Backlog.Waiting> inOrder(
      Backlog.Line line, Comparator<Backlog.Waiting> order) {
    return order.equals(Backlog.SHORTEST) ? line.byLimit() : line.byAge();
  }

  private boolean isFull() {
    return round.schedulerState().allocations().offersTo(Origin.ANYWHERE).stream()
        .allMatch(offer -> offer.free().amounts().cpus() == 0);
  }
}
