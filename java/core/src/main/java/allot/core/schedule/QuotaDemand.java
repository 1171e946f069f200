package allot.core.schedule;

import allot.core.quota.Meter;
import allot.core.quota.RemoteUsage;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import java.util.HashMap;
import java.util.Map;

/** Finds the quotas for which a machine should get in line. */
public final class QuotaDemand {
  private QuotaDemand() {}

  /**
   * What the jobs need that would start if the rest of the pool held nothing. A job stands in one
   * line at a time, since two machines could otherwise each keep what the other lacks.
   */
  public static Map<Meter, Long> of(SchedulerState schedulerState, long now) {
    Allocations allocations = schedulerState.allocations();
    RemoteUsage pool = allocations.quotaUsage().remoteUsage();
    Map<Meter, Long> wants = new HashMap<>();
    if (pool.outage() == null) {
      SchedulerState alone =
          schedulerState.beside(new RemoteUsage(Map.of(), pool.caps(), pool.weight(), null));
      for (Claim claim : Scheduler.pass(alone, now).started()) {
        Map<Meter, Long> charges = allocations.chargesFor(claim);
        allocations
            .quotaUsage()
            .firstFull(charges)
            .ifPresent(meter -> wants.putIfAbsent(meter, charges.getOrDefault(meter, 0L)));
      }
    }
    return wants;
  }
}
