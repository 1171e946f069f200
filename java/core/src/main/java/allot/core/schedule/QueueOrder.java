package allot.core.schedule;

import allot.core.machine.Ordering;
import allot.core.schedule.QueuePosition.Rank;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds where waiting jobs stand, in one state and at one moment. Guesses at run times are made
 * here and go no further, so they can order jobs but never make one fit.
 */
final class QueueOrder {
  private static final long MINUTE = 60;

  /** A wide job must not lose its reservation for hours over a few minutes of use. */
  private static final long CLEARLY_LESS_CPU_SECONDS = 60 * MINUTE;

  /**
   * A job that passes can delay it by its whole limit, so that is at most so many longest waits.
   */
  private static final long LONGEST_PASSING_WAITS = 3;

  /**
   * What all the jobs of one user go by.
   *
   * @param runs absent if nothing is to be guessed
   */
  private record Standing(double use, double holding, RecentUse.@Nullable LastRuns runs) {}

  private final Map<String, Standing> users = new HashMap<>();
  private final Map<String, Boolean> groupsInSurplus = new HashMap<>();
  private final SchedulerState state;
  private final Ordering ordering;
  private final long now;

  QueueOrder(SchedulerState state, long now) {
    this.state = state;
    this.ordering = state.ordering();
    this.now = now;
  }

  QueuePosition of(Backlog.Line line) {
    return of(line, line.oldest());
  }

  private QueuePosition of(Backlog.Line line, Backlog.Waiting job) {
    if (isOverdue(job)) {
      return new QueuePosition(Rank.OVERDUE, 0, 0, job);
    }
    Standing user = standingOf(line.owner());
    double use = user.use() + addedUse(line, job, user);
    return new QueuePosition(rankOf(line.traits()), use, user.holding(), job);
  }

  boolean isOverdue(Backlog.Waiting job) {
    return ordering.isOverdue(job.since(), now);
  }

  /** The mean of its user's last two run times, but at most its limit; with no limit, never. */
  long guess(Backlog.Line line, Backlog.Waiting job) {
    RecentUse.LastRuns runs = standingOf(line.owner()).runs();
    return runs == null || job.limit() == EndTimes.NEVER
        ? job.limit()
        : Math.min(job.limit(), runs.mean());
  }

  /**
   * What the user's average would gain while the job ran. It is never negative, so a user who games
   * the guess stands where their recent use alone would put them.
   */
  private double addedUse(Backlog.Line line, Backlog.Waiting job, Standing user) {
    RecentUse.LastRuns runs = user.runs();
    if (runs == null || state.backlog().hasPriorities(line.owner())) {
      return 0;
    }
    // A job with no limit counts too, or giving one would cost a turn. Seconds change no turn.
    long seconds = Math.min(job.limit(), runs.mean()) / MINUTE * MINUTE;
    double weight = line.traits().demand().weight();
    // A large job lets smaller ones go first only for as long as it would run on one CPU.
    return now - job.since() >= Math.max(1, weight) * seconds
        ? 0
        : new RecentUse.Level(0, 0, weight + user.holding())
            .averageAt(seconds, ordering.halfLife());
  }

  /**
   * Tells the lines whose oldest job has a better claim than the job with the reservation. Its turn
   * must be earlier, and not by a guess alone: it is overdue, or its user has used clearly less and
   * its time limit is not very long.
   */
  Predicate<Backlog.Line> outranking(Backlog.Waiting holder) {
    Backlog.Line held = state.backlog().lineOf(holder);
    QueuePosition position = of(held, holder);
    double use = clearlyLessThanUseOf(held.owner());
    return line -> {
      Backlog.Waiting job = line.oldest();
      boolean ends = job.limit() / LONGEST_PASSING_WAITS <= ordering.maxWait();
      return (isOverdue(job) || (ends && standingOf(line.owner()).use() < use))
          && !line.isNested()
          && !line.isPreemptible()
          && QueuePosition.ORDER.compare(of(line), position) < 0;
    };
  }

  /** Negative while no user could have used clearly less. */
  double clearlyLessThanUseOf(String user) {
    return standingOf(user).use()
        - new RecentUse.Level(0, 0, 1).averageAt(CLEARLY_LESS_CPU_SECONDS, ordering.halfLife());
  }

  private Rank rankOf(Backlog.Traits traits) {
    if (traits.nice()) {
      return Rank.NICE;
    }
    return !traits.group().isEmpty()
            && groupsInSurplus.computeIfAbsent(
                traits.group(), state.allocations().quotaUsage()::isInSurplus)
        ? Rank.IN_SURPLUS
        : Rank.ORDINARY;
  }

  private Standing standingOf(String owner) {
    Standing standing = users.get(owner);
    if (standing == null) {
      RecentUse.Level level = (ordering.fairShare() ? state.use() : RecentUse.NONE).of(owner);
      standing =
          new Standing(
              level.averageAt(now, ordering.halfLife()),
              level.holding(),
              ordering.guessesRunTimes() ? state.use().lastRuns().get(owner) : null);
      users.put(owner, standing);
    }
    return standing;
  }
}
