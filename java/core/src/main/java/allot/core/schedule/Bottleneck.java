package allot.core.schedule;

import allot.core.match.Obstacle;
import allot.core.resource.Amounts;
import allot.core.slot.Claim;
import allot.core.slot.Offer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * What a job waits for. Jobs with equal bottlenecks compete for the same resources, and share one
 * reservation.
 *
 * @param shortages empty if the job has room, or could not run in any slot
 */
record Bottleneck(Set<Shortage> shortages) {
  static final Bottleneck NONE = new Bottleneck(Set.of());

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
    if (!(obstacle instanceof Obstacle.Shortage lack)) {
      return List.of(new Shortage(prospect.source(), Amounts.CPUS, List.of()));
    }
    return shortages(
        prospect.source(),
        lack.asked(),
        lack.free(),
        resource ->
            prospect.job().ad().lookup("Require" + resource) == null
                ? List.of()
                : prospect.share().idsOf(resource));
  }

  /** Of a job that accepts any devices. */
  static Bottleneck of(Offer offer, Amounts asked) {
    Amounts free = offer.free().amounts();
    if (free.covers(asked)) {
      return NONE;
    }
    List<Shortage> all = shortages(offer.name(), asked, free, any -> List.of());
    return new Bottleneck(Set.of(all.toArray(new Shortage[0])));
  }

  private static List<Shortage> shortages(
      String slot, Amounts asked, Amounts free, Function<String, List<String>> ids) {
    List<Shortage> rare = new ArrayList<>(0);
    String common = Amounts.CPUS;
    for (String resource : asked.names()) {
      if (asked.get(resource) <= free.get(resource)) {
        continue;
      }
      if (!isCommon(resource)) {
        rare.add(new Shortage(slot, resource, ids.apply(resource)));
      } else if (resource.equals(Amounts.MEMORY)) {
        common = resource;
      }
    }
    return rare.isEmpty() ? List.of(new Shortage(slot, common, List.of())) : rare;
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
