package allot.core.schedule;

import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.machine.Ordering;
import allot.core.quota.Elsewhere;
import allot.core.quota.Meter;
import allot.core.slot.Books;
import allot.core.slot.Claim;
import allot.core.slot.Machine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;

/** All that {@link Scheduler} decides by, but for the time. Every change gives a new agenda. */
public final class Agenda {
  private static final int LINES_A_SECOND = 256;

  private final Books books;
  private final Backlog backlog;
  private final RecentUse use;
  private final Calendar calendar;
  private final Hold hold;
  private final Precedence precedence;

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

  private Agenda(
      Books books,
      Backlog backlog,
      RecentUse use,
      Calendar calendar,
      Hold hold,
      Precedence precedence) {
    this.books = books;
    this.backlog = backlog;
    this.use = use;
    this.calendar = calendar;
    this.hold = hold;
    this.precedence = precedence;
  }

  /** With these jobs running, and nothing else to heed. */
  public static Agenda of(Books books) {
    return new Agenda(
        books,
        Backlog.empty(books.machine()),
        RecentUse.NONE,
        Calendar.EMPTY,
        Hold.NONE,
        Precedence.NONE);
  }

  public Books books() {
    return books;
  }

  public Backlog backlog() {
    return backlog;
  }

  public RecentUse use() {
    return use;
  }

  public Calendar calendar() {
    return calendar;
  }

  public Hold hold() {
    return hold;
  }

  public Ordering ordering() {
    return books.machine().settings().ordering();
  }

  Precedence precedence() {
    return precedence;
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

  /** Whether a job that has just been queued calls for a pass, to be given a reservation. */
  public boolean wouldReserveFor(Job job, long now) {
    Round round = new Round(this, now);
    return !(job.origin() instanceof Origin.InsideJob)
        && (precedence.reservations().isEmpty()
            ? round.waitsOnlyForRoom(job, books)
            : isDueForSearch(now) && round.needsFurtherReservation(job));
  }

  public Agenda on(Machine machine) {
    return new Agenda(
        books.on(machine), backlog.on(machine), use, calendar, hold, precedence.unplanned());
  }

  public Agenda beside(Elsewhere pool) {
    return corrected(books.beside(pool));
  }

  public Agenda withLeftovers(Map<Meter, Long> found) {
    return corrected(books.withLeftovers(found));
  }

  /** With the same jobs on books that have been corrected. */
  public Agenda corrected(Books other) {
    return new Agenda(other, backlog, use, calendar, hold, precedence.unplanned());
  }

  public Agenda with(RecentUse other) {
    return new Agenda(books, backlog, other, calendar, hold, precedence);
  }

  public Agenda with(Calendar other) {
    return new Agenda(books, backlog, use, other, hold, precedence);
  }

  public Agenda with(Hold other) {
    return new Agenda(books, backlog, use, calendar, other, precedence);
  }

  Agenda with(Precedence other) {
    return new Agenda(books, backlog, use, calendar, hold, other);
  }

  /** A job that is suspended keeps its place, but cannot start and holds nothing back. */
  public Agenda suspending(long job, boolean suspend) {
    return new Agenda(
        books,
        backlog.suspending(job, suspend),
        use,
        calendar,
        hold,
        suspend ? precedence.without(job) : precedence);
  }

  public Agenda queued(Job job) {
    return new Agenda(books, backlog.with(job), use, calendar, hold, precedence);
  }

  /** Books a job, and takes it from the queue if it was there. */
  public Agenda started(Claim claim) {
    long number = claim.job().number();
    Books after = books.with(claim);
    Precedence rest = precedence.without(number);
    return new Agenda(
        after,
        backlog.without(number),
        useAfter(claim, after, Math.max(claim.startedAt(), use.of(ownerOf(claim)).at())),
        calendar,
        hold,
        claim.depth() == 0 ? rest.changing(each -> each.afterStart(claim)) : rest);
  }

  /** Takes a job from the queue or the books. */
  public Agenda without(long job, long now) {
    Claim claim = books.claimOf(job);
    if (claim == null) {
      return new Agenda(books, backlog.without(job), use, calendar, hold, precedence.without(job));
    }
    Books after = books.without(job);
    return new Agenda(
        after,
        backlog,
        useAfter(claim, after, now),
        calendar,
        hold,
        claim.depth() == 0 ? precedence.changing(each -> each.afterEnd(claim)) : precedence);
  }

  private RecentUse useAfter(Claim claim, Books after, long now) {
    if (claim.depth() > 0) {
      return use;
    }
    String user = ownerOf(claim);
    long weight = after.tally().here(new Meter(Meter.Kind.USER, user, Meter.WEIGHT));
    return use.holding(user, (double) weight / Meter.UNIT, now, ordering().halfLife());
  }

  private static String ownerOf(Claim claim) {
    return JobAds.owner(claim.job().ad());
  }
}
