package allot.core.schedule;

import java.util.Comparator;

/**
 * Where the oldest job of a line stands in the order of service.
 *
 * @param use its user's recent use and what the job is guessed to add, or 0 where fair share does
 *     not apply
 * @param holding the weight that its user holds now, which breaks ties between new users
 */
record QueuePosition(Rank rank, double use, double holding, Backlog.Waiting job) {
  static final Comparator<QueuePosition> ORDER =
      (one, other) -> {
        int order = one.rank.compareTo(other.rank);
        order = order != 0 ? order : Double.compare(one.use, other.use);
        order = order != 0 ? order : Double.compare(one.holding, other.holding);
        return order != 0 ? order : Backlog.OLDEST.compare(one.job, other.job);
      };

  /** Every job of one rank goes before those of the next. */
  enum Rank {
    OVERDUE,
    ORDINARY,
    IN_SURPLUS,
    NICE
  }
}
