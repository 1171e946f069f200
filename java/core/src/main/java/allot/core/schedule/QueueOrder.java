package allot.core.schedule;

import allot.core.machine.Ordering;
import allot.core.schedule.QueuePosition.Rank;
import java.util.HashMap;
import java.util.Map;

/** Finds where waiting jobs stand, in one state and at one moment. */
final class QueueOrder {
  /** What all the jobs of one user go by. */
  private record Standing(double use, double holding) {}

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
    Backlog.Waiting job = line.oldest();
    if (now - job.since() >= ordering.maxWait()) {
      return new QueuePosition(Rank.OVERDUE, 0, 0, job);
    }
    Standing user = standingOf(line.owner());
    return new QueuePosition(rankOf(line.traits()), user.use(), user.holding(), job);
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
      standing = new Standing(level.averageAt(now, ordering.halfLife()), level.holding());
      users.put(owner, standing);
    }
    return standing;
  }
}
