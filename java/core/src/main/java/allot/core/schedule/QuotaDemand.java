package allot.core.schedule;

import allot.core.quota.Meter;
import allot.core.quota.RemoteUsage;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Finds the quotas for which a machine should queue in its pool. */
public final class QuotaDemand {
  private QuotaDemand() {}

  /**
   * What the jobs need that would start if the rest of the pool held nothing. A job queues for one
   * quota at a time, since two machines could otherwise each keep what the other lacks.
   */
  public static Map<Meter, Long> of(SchedulerState state, long now) {
    Allocations allocations = state.allocations();
    RemoteUsage pool = allocations.quotaUsage().remoteUsage();
    Map<Meter, Long> demand = new HashMap<>();
    if (pool.outage() == null) {
      RemoteUsage idle = new RemoteUsage(Map.of(), Map.of(), pool.caps(), pool.weight(), null);
      for (Claim claim : Scheduler.pass(state.beside(idle), now).started()) {
        Map<Meter, Long> charges = allocations.chargesFor(claim);
        Optional<Meter> full = allocations.quotaUsage().firstFull(charges);
        full.ifPresent(meter -> demand.putIfAbsent(meter, charges.getOrDefault(meter, 0L)));
      }
    }
    return demand;
  }
}
