package allot.core.slot;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.pool.Advert;
import allot.core.pool.DrainEstimate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Describes a machine to the rest of its pool. */
public final class PoolAds {
  private PoolAds() {}

  /** The slots go under the machine's name in the pool, with the host's beside it. */
  public static Advert of(
      String name,
      Allocations allocations,
      List<ClassAd> slots,
      long waiting,
      boolean draining,
      long now) {
    Machine machine = allocations.machine();
    ClassAd.Builder defaults = ClassAd.builder();
    Map<String, Expr> requests = machine.settings().defaultRequests();
    requests.forEach((resource, amount) -> defaults.put("Request" + resource, amount));
    Map<String, Long> deadlines = new HashMap<>();
    for (Claim claim : allocations.claims()) {
      claim.endsAt().ifPresent(end -> deadlines.put(claim.slot(), end));
    }
    List<ClassAd> published = new ArrayList<>();
    for (ClassAd slot : slots) {
      ClassAd.Builder ad =
          slot.toBuilder()
              .put("Name", Advert.shortName(slot) + "@" + name)
              .put("Machine", name)
              .put("HostName", machine.host().hostname());
      Long deadline = deadlines.get(Advert.shortName(slot));
      published.add(
          (deadline == null ? ad : ad.put(DrainEstimate.DEADLINE, deadline.longValue())).build());
    }
    return new Advert(
        name, now, machine.resources(), defaults.build(), waiting, draining, published);
  }
}
