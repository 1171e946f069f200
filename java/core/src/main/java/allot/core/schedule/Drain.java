package allot.core.schedule;

import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.submit.Durations;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * An order to empty the machine, or some of it. Moments are in seconds since 1970.
 *
 * @param cpus how many must be free for the drain to end; without it, it lasts until cancelled
 * @param by the deadline, up to which jobs are backfilled and at which they are stopped
 */
public record Drain(OptionalLong cpus, OptionalLong by, String reason, long since) {
  /** Whether it has done its work, and ends by itself. */
  public boolean isOver(Allocations allocations, long now) {
    return cpus.isPresent()
        && now >= by.orElse(now)
        && freeCpus(allocations) >= wanted(allocations);
  }

  /** A reload may have left the machine fewer CPUs than were asked for. */
  private long wanted(Allocations allocations) {
    long total = totalCpus(allocations);
    return Math.min(total, cpus.orElse(total));
  }

  private static long totalCpus(Allocations allocations) {
    return allocations.machine().capacity().cpus();
  }

  private static long freeCpus(Allocations allocations) {
    return totalCpus(allocations) - cpusOf(allocations.claims());
  }

  private static long cpusOf(Collection<Claim> claims) {
    return claims.stream()
        .filter(claim -> claim.depth() == 0)
        .mapToLong(claim -> claim.share().amounts().cpus())
        .sum();
  }

  /**
   * The jobs that will still be in its way at the deadline, and are stopped then. Where some may
   * stay, those are the oldest, which have the most work to lose.
   */
  public List<Claim> inTheWay(Allocations allocations) {
    List<Claim> late = new ArrayList<>(allocations.claims());
    late.removeIf(claim -> claim.depth() > 0 || EndTimes.of(claim) <= by.orElse(EndTimes.NEVER));
    late.sort(Comparator.comparingLong(Claim::startedAt));
    long room = totalCpus(allocations) - wanted(allocations);
    List<Claim> stopped = new ArrayList<>();
    for (Claim claim : late) {
      if (claim.share().amounts().cpus() <= room) {
        room -= claim.share().amounts().cpus();
      } else {
        stopped.add(claim);
      }
    }
    return stopped;
  }

  /** Why a job may not start with this claim, if it may not. */
  Optional<String> obstacle(Allocations allocations, Claim claim, long now) {
    if (cpus.isEmpty() && by.isEmpty()) {
      return Optional.of(describe(now));
    }
    NavigableMap<Long, List<Claim>> ends = EndTimes.inOrder(allocations, now);
    long spare = freeCpus(allocations) - wanted(allocations);
    long at = by.orElse(EndTimes.NEVER);
    for (Map.Entry<Long, List<Claim>> ending : ends.headMap(at, true).entrySet()) {
      spare += cpusOf(ending.getValue());
      if (by.isEmpty() && spare >= 0) {
        at = ending.getKey();
        break;
      }
    }
    long longest =
        at == EndTimes.NEVER ? allocations.machine().settings().ordering().shortJob() : at - now;
    return EndTimes.limitOf(claim.job()) <= longest || claim.share().amounts().cpus() <= spare
        ? Optional.empty()
        : Optional.of(describe(now) + Calendar.unlessShorter(longest));
  }

  public String describe(long now) {
    String wanted = Quantities.phrase(Amounts.CPUS, cpus.orElse(0));
    long left = by.orElse(now) - now;
    return "the machine is draining"
        + (cpus.isEmpty() ? "" : " until it has " + wanted + " free")
        + (left <= 0 ? "" : ", with " + Durations.format(left) + " to go")
        + (reason.isEmpty() ? "" : " (" + reason + ")");
  }
}
