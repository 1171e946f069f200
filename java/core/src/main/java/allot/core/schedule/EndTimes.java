package allot.core.schedule;

import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** When jobs will have ended, by their time limits alone. */
final class EndTimes {
  static final long NEVER = Long.MAX_VALUE;

  /** A job that has outlived its limit and its grace by this much is stuck. */
  private static final long STUCK_SECONDS = 60;

  private EndTimes() {}

  static long limitOf(Job job) {
    return JobAds.maxRuntimeSeconds(job.ad()).orElse(NEVER);
  }

  static long of(Claim claim) {
    return claim.endsAt().orElse(NEVER);
  }

  /** For a running job, which may be overdue. */
  static long of(Claim claim, Allocations allocations, long now) {
    long end = of(claim);
    long grace = allocations.machine().settings().killingTimeoutSeconds();
    return end < now - grace - STUCK_SECONDS ? NEVER : Math.max(end, now);
  }

  /** The jobs outside any other that have a limit, by the moment at which it runs out. */
  static NavigableMap<Long, List<Claim>> inOrder(Allocations allocations, long now) {
    NavigableMap<Long, List<Claim>> ends = new TreeMap<>();
    for (Claim claim : allocations.claims()) {
      long end = claim.depth() == 0 ? of(claim, allocations, now) : NEVER;
      if (end != NEVER) {
        ends.computeIfAbsent(end, moment -> new ArrayList<>(1)).add(claim);
      }
    }
    return ends;
  }
}
