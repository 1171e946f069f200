package allot.core.schedule;

import java.util.Map;
import java.util.TreeMap;
import org.pcollections.TreePMap;

/**
 * Each user's SLOT_WEIGHT in use, as an exponentially decaying average, and their last run times.
 *
 * @param users by login name
 * @param lastRuns of those users who have run a job with a time limit
 */
public record RecentUse(TreePMap<String, Level> users, TreePMap<String, LastRuns> lastRuns) {
  public static final RecentUse NONE = new RecentUse(TreePMap.empty(), TreePMap.empty());

  /** Less than one CPU for a millisecond, at a half-life of a day. */
  private static final double FORGOTTEN = 1e-9;

  /**
   * One user's average at a moment.
   *
   * @param holding the weight of their running jobs, which the average moves towards
   */
  public record Level(double average, long at, double holding) {
    /** A clock that has gone back adds no time. */
    public double averageAt(long now, long halfLife) {
      double kept = Math.pow(0.5, (double) Math.max(0, now - at) / halfLife);
      return average * kept + holding * (1 - kept);
    }
  }

  /** The run times of a user's last two jobs, in seconds. A first job stands for both. */
  public record LastRuns(long last, long previous) {
    long mean() {
      return (last + previous) / 2;
    }
  }

  public static RecentUse of(Map<String, Level> users, Map<String, LastRuns> lastRuns) {
    return new RecentUse(TreePMap.from(users), TreePMap.from(lastRuns));
  }

  public Level of(String user) {
    return users.getOrDefault(user, new Level(0, 0, 0));
  }

  /** Notes what the user holds from this moment on. */
  RecentUse holding(String user, double weight, long now, long halfLife) {
    return new RecentUse(
        users.plus(user, new Level(of(user).averageAt(now, halfLife), now, weight)), lastRuns);
  }

  /** Notes that a job of the user's has ended. */
  RecentUse ran(String user, long seconds) {
    LastRuns earlier = lastRuns.get(user);
    LastRuns runs = new LastRuns(seconds, earlier == null ? seconds : earlier.last());
    return new RecentUse(users, lastRuns.plus(user, runs));
  }

  /** After the clock has jumped forward by this much. The jump decays nothing. */
  public RecentUse shifted(long seconds) {
    Map<String, Level> moved = new TreeMap<>(users);
    moved.replaceAll(
        (user, level) -> new Level(level.average(), level.at() + seconds, level.holding()));
    return of(moved, lastRuns);
  }

  /** The averages as of one moment, without the users whose use has decayed away. */
  public RecentUse at(long now, long halfLife) {
    Map<String, Level> kept = new TreeMap<>();
    users.forEach(
        (user, level) -> {
          double average = level.averageAt(now, halfLife);
          if (average > FORGOTTEN || level.holding() > 0) {
            kept.put(user, new Level(average, now, level.holding()));
          }
        });
    Map<String, LastRuns> runs = new TreeMap<>(lastRuns);
    runs.keySet().retainAll(kept.keySet());
    return of(kept, runs);
  }
}
