package allot.core.schedule;

import allot.core.match.Obstacle;
import allot.core.resource.Amounts;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What a job waits for. Jobs with equal bottlenecks compete for the same resources, and share one
 * reservation.
 *
 * @param shortages empty if the job has room, or could not run in any slot
 */
record Bottleneck(Set<Shortage> shortages) {
  /**
   * Too little of a resource in a slot.
   *
   * @param ids the devices that the job would get, if it does not accept every one
   */
  record Shortage(String slot, String resource, List<String> ids) {}

  /**
   * Every job takes CPUs and memory, so their shortage comes and goes with the load. It counts only
   * when nothing rarer is short.
   *
   * @param prospect what the job would get in the slot once that is empty
   */
  static List<Shortage> in(Claim prospect, Obstacle obstacle) {
    List<Shortage> rare = new ArrayList<>();
    String common = Amounts.CPUS;
    if (obstacle instanceof Obstacle.Shortage lack) {
      for (String resource : lack.asked().names()) {
        if (lack.asked().get(resource) <= lack.free().get(resource)) {
          continue;
        }
        if (!isCommon(resource)) {
          boolean choosy = prospect.job().ad().lookup("Require" + resource) != null;
          List<String> ids = choosy ? prospect.share().idsOf(resource) : List.of();
          rare.add(new Shortage(prospect.source(), resource, ids));
        } else if (resource.equals(Amounts.MEMORY)) {
          common = resource;
        }
      }
    }
    return rare.isEmpty() ? List.of(new Shortage(prospect.source(), common, List.of())) : rare;
  }

  static boolean isCommon(String resource) {
    return resource.equals(Amounts.CPUS) || resource.equals(Amounts.MEMORY);
  }

  boolean isNone() {
    return shortages.isEmpty();
  }

  /** Whether free CPUs and memory alone would not let the job start. */
  boolean isRare() {
    return !isNone() && shortages.stream().noneMatch(each -> isCommon(each.resource()));
  }
}
