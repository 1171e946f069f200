package allot.core.schedule;

import allot.core.machine.Ordering;
import allot.core.quota.Group;
import allot.core.quota.Membership;
import java.util.Comparator;

/**
 * Where the oldest job of a line stands in the order of service.
 *
 * @param use its user's recent use, or 0 where that has no say
 * @param holding what its user holds now, which parts users who have only just begun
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

  static QueuePosition of(Backlog.Line line, SchedulerState schedulerState, long now) {
    Ordering ordering = schedulerState.ordering();
    Backlog.Waiting job = line.oldest();
    if (now - job.since() >= ordering.patience()) {
      return new QueuePosition(Rank.OVERDUE, 0, 0, job);
    }
    Rank rank = Rank.ORDINARY;
    if (line.group().equals(Group.NICE) || Membership.isNice(job.job().ad())) {
      rank = Rank.NICE;
    } else if (schedulerState.allocations().quotaUsage().isInSurplus(line.group())) {
      rank = Rank.IN_SURPLUS;
    }
    RecentUse.Level level = schedulerState.use().of(line.owner());
    return ordering.fairShare()
        ? new QueuePosition(rank, level.averageAt(now, ordering.halfLife()), level.holding(), job)
        : new QueuePosition(rank, 0, 0, job);
  }
}
