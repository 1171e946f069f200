package allot.core.pool;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.Origin;
import allot.core.schedule.Node;
import allot.core.slot.Machine;
import allot.core.slot.Offer;
import allot.core.slot.PoolAds;
import allot.core.slot.SlotAds;
import java.util.ArrayList;
import java.util.List;

/** What made-up machines would publish. */
final class Adverts {
  private Adverts() {}

  /** A running job's CPUs, and the seconds left of its time limit. */
  record Running(int cpus, long secondsLeft) {}

  static Advert of(String name, String configuration, Running... jobs) throws InputException {
    Node node = new Node("NUM_CPUS = 8", "MEMORY = 8192", configuration);
    Machine machine = node.allocations().machine();
    List<ClassAd> slots = new ArrayList<>();
    for (Running job : jobs) {
      slots.add(
          SlotAds.claimed(machine, node.start("cpus=" + job.cpus()))
              .put(DrainEstimate.DEADLINE, Node.NOW + job.secondsLeft())
              .build());
    }
    Offer offer = node.allocations().offersTo(Origin.ANYWHERE).get(0);
    slots.add(0, SlotAds.offered(machine, offer).build());
    return PoolAds.of(name, node.allocations(), slots, 0, false, Node.NOW);
  }

  static Advert busy(String name, String configuration, int cpus) throws InputException {
    return of(name, configuration, new Running(cpus, 60));
  }

  static Advert draining(Advert one) {
    return new Advert(
        one.machine(), one.publishedAt(), one.resources(), one.defaults(), 0, true, one.slots());
  }
}
