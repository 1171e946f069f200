package allot.core.schedule;

import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.job.Preemptible;
import allot.core.machine.Ordering;
import allot.core.quota.Meter;
import allot.core.quota.RemoteUsage;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.Machine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;

/**
 * Everything that {@link Scheduler} decides by, except the time. Every change gives a new state.
 */
public record SchedulerState(
    Allocations allocations,
    Backlog backlog,
    RecentUse use,
    Calendar calendar,
    AdmissionPause pause,
    Precedence precedence,
    Preemption preemption) {
  private static final int LINES_A_SECOND = 256;

  /**
   * The waiting jobs that others must leave room for, as the last pass found them.
   *
   * @param reservations each yields to those before it, and lapses with any of them
   * @param overdue for each capped meter, the oldest job that has waited too long under it
   * @param searchedAt when the queue was last searched for further reservations
   */
  record Precedence(List<Reservation> reservations, Map<Meter, Overdue> overdue, long searchedAt) {
    static final Precedence NONE = new Precedence(List.of(), Map.of(), 0);

    Precedence changing(UnaryOperator<Reservation> change) {
      return reservations.isEmpty()
          ? this
          : new Precedence(reservations.stream().map(change).toList(), overdue, searchedAt);
    }

    Precedence reserving(Job job) {
      List<Reservation> more = new ArrayList<>(reservations);
      more.add(Reservation.of(job));
      return new Precedence(List.copyOf(more), overdue, searchedAt);
    }

    /** The first reservation goes to this job, and the others stay behind it. */
    Precedence handingTo(Job job) {
      List<Reservation> changed = new ArrayList<>(reservations);
      changed.set(0, Reservation.of(job));
      return new Precedence(List.copyOf(changed), overdue, searchedAt);
    }

    Precedence keeping(Map<Meter, Overdue> quotas) {
      return new Precedence(reservations, quotas, searchedAt);
    }

    Precedence searched(long now) {
      return new Precedence(reservations, overdue, now);
    }

    /** Those made before the job's own, or all if it has none. */
    List<Reservation> before(long job) {
      int count = 0;
      while (count < reservations.size() && reservations.get(count).job().number() != job) {
        count++;
      }
      return count == reservations.size()
          ? reservations
          : List.copyOf(reservations.subList(0, count));
    }

    /** Later reservations go too, so that the jobs which they passed get their turn. */
    Precedence unreserving(long job) {
      List<Reservation> rest = before(job);
      return new Precedence(rest, overdue, rest.size() + 1 < reservations.size() ? 0 : searchedAt);
    }

    /** Jobs younger than this one lose what they reserved while it could not. */
    Precedence yieldingTo(long job) {
      List<Reservation> older =
          reservations.stream().takeWhile(each -> each.job().number() <= job).toList();
      return new Precedence(older, overdue, 0);
    }

    Precedence without(long job) {
      if (overdue.isEmpty()) {
        return unreserving(job);
      }
      Map<Meter, Overdue> rest = new HashMap<>(overdue);
      rest.values().removeIf(each -> each.job() == job);
      return unreserving(job).keeping(rest);
    }

    Precedence unplanned() {
      return changing(each -> each.with(null));
    }
  }

  /** A job, and what it needs of one meter. */
  record Overdue(long job, long charge) {}

  /** With these jobs running, and no queue, usage history, calendar or pause. */
  public static SchedulerState of(Allocations allocations) {
    Preemption preemption = Preemption.NONE;
    for (Claim claim : allocations.claims()) {
      preemption = preemption.started(claim);
    }
    return new SchedulerState(
        allocations,
        Backlog.empty(allocations.machine()),
        RecentUse.NONE,
        Calendar.EMPTY,
        AdmissionPause.NONE,
        Precedence.NONE,
        preemption);
  }

  public Ordering ordering() {
    return allocations.machine().settings().ordering();
  }

  /** The number of the waiting job that has the first reservation. */
  public OptionalLong reservedFor() {
    return precedence.reservations().stream().mapToLong(each -> each.job().number()).findFirst();
  }

  public boolean hasReservation(long job) {
    return precedence.before(job).size() < precedence.reservations().size();
  }

  /** A search tries every line, so a queue of very many is not searched in every pass. */
  boolean isDueForSearch(long now) {
    return Math.abs(now - precedence.searchedAt()) >= backlog.lines().size() / LINES_A_SECOND;
  }

  /** Whether a job that has just been queued calls for a pass, to get a reservation or victims. */
  public boolean wouldReserveFor(Job job, long now) {
    if (job.origin() instanceof Origin.InsideJob || Preemptible.is(job)) {
      return false;
    }
    SchedulingRound round = new SchedulingRound(this, now);
    if (preemption.isActive()) {
      round = new Preemptor(round, now).entitled();
      if (round.claimFor(job).isPresent() || !preemption.in(Preemption.Condition.IDLE).isEmpty()) {
        return true;
      }
    }
    return precedence.reservations().isEmpty()
        ? round.waitsOnlyForRoom(job, round.state().allocations())
        : round.goesBeforeReservation(job)
            || (isDueForSearch(now) && round.needsFurtherReservation(job));
  }

  /** Those that reservations are planned on: without preemptible jobs, and with nominated ones. */
  Allocations entitledAllocations(long now) {
    return preemption.isActive()
        ? new Preemptor(new SchedulingRound(this, now), now).entitled().state().allocations()
        : allocations;
  }

  /** With what the agent knows of the running jobs. */
  public SchedulerState observing(Map<Long, Preemption.Condition> conditions) {
    return with(preemption.observing(conditions));
  }

  /** Plans are made for the machine as ordinary jobs see it, which this may change. */
  SchedulerState with(Preemption other) {
    boolean same =
        other.conditions().equals(preemption.conditions())
            && other.nominations().equals(preemption.nominations());
    return new SchedulerState(
        allocations,
        backlog,
        use,
        calendar,
        pause,
        same ? precedence : precedence.unplanned(),
        other);
  }

  /** To the reservations, a nominated job has started. */
  SchedulerState nominating(Preemption.Nomination nomination, Claim claim) {
    Precedence rest = precedence.without(nomination.job()).changing(each -> each.afterStart(claim));
    return with(rest).with(preemption.plus(nomination));
  }

  SchedulerState seenAs(Allocations held, Backlog waiting) {
    return new SchedulerState(held, waiting, use, calendar, pause, precedence, preemption);
  }

  public SchedulerState on(Machine machine) {
    return new SchedulerState(
        allocations.on(machine),
        backlog.on(machine),
        use,
        calendar,
        pause,
        precedence.unplanned(),
        preemption);
  }

  public SchedulerState beside(RemoteUsage pool) {
    return corrected(allocations.beside(pool));
  }

  /** With the same jobs, on allocations that have been corrected. */
  public SchedulerState corrected(Allocations other) {
    return new SchedulerState(
        other, backlog, use, calendar, pause, precedence.unplanned(), preemption);
  }

  public SchedulerState with(RecentUse other) {
    return new SchedulerState(allocations, backlog, other, calendar, pause, precedence, preemption);
  }

  public SchedulerState with(Calendar other) {
    return new SchedulerState(allocations, backlog, use, other, pause, precedence, preemption);
  }

  public SchedulerState with(AdmissionPause other) {
    return new SchedulerState(allocations, backlog, use, calendar, other, precedence, preemption);
  }

  SchedulerState with(Precedence other) {
    return new SchedulerState(allocations, backlog, use, calendar, pause, other, preemption);
  }

  /** A job that is suspended keeps its place, but cannot start and holds nothing back. */
  public SchedulerState suspending(long job, boolean suspend) {
    Precedence rest = suspend ? precedence.without(job) : precedence.yieldingTo(job);
    return new SchedulerState(
        allocations, backlog.suspending(job, suspend), use, calendar, pause, rest, preemption);
  }

  public SchedulerState queued(Job job) {
    return new SchedulerState(
        allocations, backlog.with(job), use, calendar, pause, precedence, preemption);
  }

  /** Allocates a job's claim, and takes the job from the queue if it was there. */
  public SchedulerState started(Claim claim) {
    long number = claim.job().number();
    Allocations after = allocations.with(claim);
    Precedence rest = precedence.without(number);
    if (claim.depth() == 0 && !Preemptible.is(claim.job())) {
      rest = rest.changing(each -> each.afterStart(claim));
    }
    RecentUse used =
        useAfter(claim, after, Math.max(claim.startedAt(), use.of(ownerOf(claim)).at()));
    return new SchedulerState(
            after, backlog.without(number), used, calendar, pause, rest, preemption)
        .with(preemption.started(claim));
  }

  /** Takes a job from the queue, or releases its claim. */
  public SchedulerState without(long job, long now) {
    Claim claim = allocations.claimOf(job);
    if (claim == null) {
      return new SchedulerState(
              allocations,
              backlog.without(job),
              use,
              calendar,
              pause,
              precedence.without(job),
              preemption)
          .with(preemption.without(job));
    }
    Allocations after = allocations.without(job);
    Precedence rest =
        claim.depth() == 0 ? precedence.changing(each -> each.afterEnd(claim)) : precedence;
    RecentUse used = useAfter(claim, after, now);
    long limit = EndTimes.limitOf(claim.job());
    // A grant that is given back at once, as when the pool has no quota for it, was no run.
    boolean ran = claim.depth() == 0 && now > claim.startedAt();
    // A preemptible job may have been cut short, and must change nobody's turn.
    if (ran && limit != EndTimes.NEVER && !Preemptible.is(claim.job())) {
      used = used.ran(ownerOf(claim), Math.min(limit, now - claim.startedAt()));
    }
    return new SchedulerState(after, backlog, used, calendar, pause, rest, preemption.without(job));
  }

  private RecentUse useAfter(Claim claim, Allocations after, long now) {
    if (claim.depth() > 0) {
      return use;
    }
    String user = ownerOf(claim);
    long weight = after.quotaUsage().here(new Meter(Meter.Kind.USER, user, Meter.WEIGHT));
    return use.holding(user, (double) weight / Meter.UNIT, now, ordering().halfLife());
  }

  private static String ownerOf(Claim claim) {
    return JobAds.owner(claim.job().ad());
  }
}
