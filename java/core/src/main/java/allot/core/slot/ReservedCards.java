package allot.core.slot;

import allot.classad.ClassAd;
import allot.core.job.JobAds;
import allot.core.quota.Group;
import allot.core.quota.Membership;
import java.util.List;

/**
 * The cards of {@code allot reserve}, as far as they steer the choice of a job's.
 *
 * @param entries the reservations that name their cards
 * @param holders those for whom any cards are reserved now
 */
public record ReservedCards(List<Entry> entries, List<Holder> holders) {
  public static final ReservedCards NONE = new ReservedCards(List.of(), List.of());

  /**
   * The cards of one reservation.
   *
   * @param from its start, in seconds since 1970
   */
  public record Entry(Holder holder, List<String> ids, long from) {}

  /** A user or an accounting group. */
  public record Holder(String name, boolean isGroup) {
    public boolean owns(ClassAd job) {
      return isGroup
          ? Group.lineage(Membership.groupOf(job).orElse("")).stream()
              .anyMatch(name::equalsIgnoreCase)
          : JobAds.owner(job).equals(name);
    }
  }

  /** Such a job may also use what is kept for short jobs, or others could leave it too little. */
  public boolean areHeldFor(ClassAd job) {
    return holders.stream().anyMatch(holder -> holder.owns(job));
  }

  /**
   * A job is given the cards of the lowest rank: its own, then those of nobody, and then others',
   * the latest first.
   */
  public long rank(String id, ClassAd job) {
    long rank = 0;
    for (Entry entry : entries) {
      if (entry.ids.contains(id) && !entry.holder.owns(job)) {
        rank = Math.max(rank, Long.MAX_VALUE - entry.from);
      } else if (entry.ids.contains(id) && rank == 0) {
        rank = -1;
      }
    }
    return rank;
  }
}
