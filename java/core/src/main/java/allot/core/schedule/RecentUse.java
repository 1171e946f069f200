package allot.core.schedule;

import java.util.Map;
import java.util.TreeMap;
import org.pcollections.TreePMap;

/**
 * Each user's SLOT_WEIGHT in use, as an exponentially decaying average.
 *
 * @param users by login name
 */
public record RecentUse(TreePMap<String, Level> users) {
  public static final RecentUse NONE = new RecentUse(TreePMap.empty());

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

  public static RecentUse of(Map<String, Level> users) {
    return new RecentUse(TreePMap.from(users));
  }

  public Level of(String user) {
    return users.getOrDefault(user, new Level(0, 0, 0));
  }

  /** Notes what the user holds from this moment on. */
  RecentUse holding(String user, double weight, long now, long halfLife) {
    return new RecentUse(
        users.plus(user, new Level(of(user).averageAt(now, halfLife), now, weight)));
  }

  /** After the clock has jumped forward by this much. The jump decays nothing. */
  public RecentUse shifted(long seconds) {
    Map<String, Level> moved = new TreeMap<>(users);
    moved.replaceAll(
        (user, level) -> new Level(level.average(), level.at() + seconds, level.holding()));
    return of(moved);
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
    return of(kept);
  }
}
