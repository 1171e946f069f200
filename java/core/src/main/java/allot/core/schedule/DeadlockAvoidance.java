package allot.core.schedule;

import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.Offer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The banker's algorithm, on expected peaks. Jobs whose memory follows their use are safe if there
 * is an order in which each could reach its peak, given what those before it free at their ends.
 */
final class DeadlockAvoidance {
  private record Need(long booked, long more) {}

  private DeadlockAvoidance() {}

  /** Of the jobs in the slot that this claim is carved from, which includes it. */
  static boolean isSafe(Allocations allocations, Claim claim) {
    Offer offer = allocations.offerFor(claim).orElse(null);
    if (offer == null) {
      return true;
    }
    long free = offer.free().amounts().memoryMib();
    List<Need> needs = new ArrayList<>();
    for (Claim each : allocations.claims()) {
      if (each.source().equals(claim.source())) {
        long booked = each.share().amounts().memoryMib();
        long peak =
            each.memoryRange()
                .map(
                    range ->
                        range.least(
                            allocations
                                .estimates()
                                .expectedPeak(
                                    each.job().ad(), offer.whole().amounts().memoryMib())))
                .orElse(booked);
        needs.add(new Need(booked, peak - booked));
      }
    }
    needs.sort(Comparator.comparingLong(Need::more));
    // The last job has all that there is, and nobody could give it more by waiting.
    for (Need need : needs.subList(0, needs.size() - 1)) {
      if (need.more() > free) {
        return false;
      }
      free += need.booked();
    }
    return true;
  }

  /** Why a new job should not start yet, although there is room for it. */
  static Optional<String> obstacle(Allocations allocations, Claim claim) {
    return claim.memoryRange().isEmpty() || isSafe(allocations.with(claim), claim)
        ? Optional.empty()
        : Optional.of("the free memory is kept for running jobs that are expected to grow");
  }
}
