package allot.core.schedule;

import allot.core.job.Preemptible;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;

/** Chooses the preemptible jobs that give way to an ordinary one which is paused for memory. */
public final class GrowthVictims {
  private GrowthVictims() {}

  /**
   * Absent if they are not what is in its way; empty if those that are leaving make enough room.
   *
   * @param use the paused job's, in MiB
   */
  public static Optional<List<Claim>> of(
      Allocations allocations, Claim paused, long use, LongPredicate leaving, LongPredicate ready) {
    Claim wanted = paused.withMemory(paused.memoryRange().orElseThrow().least(use));
    if (paused.depth() > 0 || Preemptible.is(paused.job()) || fits(paused, wanted, allocations)) {
      return Optional.empty();
    }
    List<Claim> lent = allocations.claims().stream().filter(c -> Preemptible.is(c.job())).toList();
    Allocations then =
        without(allocations, lent.stream().filter(c -> leaving.test(c.job().number())).toList());
    List<Claim> candidates = lent.stream().filter(c -> ready.test(c.job().number())).toList();
    return Victims.choose(candidates, Map.of(), gone -> fits(paused, wanted, without(then, gone)));
  }

  private static Allocations without(Allocations allocations, List<Claim> claims) {
    Allocations rest = allocations;
    for (Claim claim : claims) {
      rest = rest.without(claim.job().number());
    }
    return rest;
  }

  private static boolean fits(Claim held, Claim wanted, Allocations allocations) {
    long more = wanted.share().amounts().memoryMib() - held.share().amounts().memoryMib();
    return allocations
            .offerFor(held)
            .filter(o -> o.free().amounts().memoryMib() >= more)
            .isPresent()
        && allocations.quotaUsage().firstFull(allocations.extraChargesFor(wanted)).isEmpty();
  }
}
