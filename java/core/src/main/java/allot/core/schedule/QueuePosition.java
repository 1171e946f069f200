package allot.core.schedule;

import allot.core.machine.Ordering;
import allot.core.quota.Group;
import allot.core.quota.Membership;
import java.util.Comparator;

/**
 * Where the oldest job of a line stands in the order of service.
 *
 * @param use its user's recent use, or 0 where fair share does not apply
 * @param holding the weight that its user holds now, which breaks ties between new users
 */
record QueuePosition(Rank rank, double use, double holding, Backlog.Waiting job) {
  static final Comparator<QueuePosition> ORDER =
      Comparator.comparing(QueuePosition::rank)
          .thenComparingDouble(QueuePosition::use)
          .thenComparingDouble(QueuePosition::holding)
          .thenComparing(QueuePosition::job, Backlog.OLDEST);

  /** Every job of one rank goes before those of the next. */
  enum Rank {
    OVERDUE,
    ORDINARY,
    IN_SURPLUS,
    NICE
  }

  static QueuePosition of(Backlog.Line line, SchedulerState state, long now) {
    Ordering ordering = state.ordering();
    Backlog.Waiting job = line.oldest();
    if (now - job.since() >= ordering.maxWait()) {
      return new QueuePosition(Rank.OVERDUE, 0, 0, job);
    }
    Rank rank = Rank.ORDINARY;
    if (line.group().equals(Group.NICE) || Membership.isNice(job.job().ad())) {
      rank = Rank.NICE;
    } else if (state.allocations().quotaUsage().isInSurplus(line.group())) {
      rank = Rank.IN_SURPLUS;
    }
    RecentUse.Level level = state.use().of(line.owner());
    return ordering.fairShare()
        ? new QueuePosition(rank, level.averageAt(now, ordering.halfLife()), level.holding(), job)
        : new QueuePosition(rank, 0, 0, job);
  }
}
