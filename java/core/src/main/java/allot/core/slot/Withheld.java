package allot.core.slot;

import allot.core.resource.Amounts;
import allot.core.resource.Share;
import allot.core.topology.CpuSet;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * What is not granted for now although no running job holds it, because it is offline or may be in
 * use. Jobs wait for it, and are not refused.
 *
 * @param offline CPUs that are off, and so are withheld from sub-slots too
 * @param cpus CPUs that may be in use
 * @param slots the names of slots that exist without a job; any custom resource may be theirs
 * @param reason why, and the cure; empty if nothing is withheld
 */
public record Withheld(
    CpuSet offline, CpuSet cpus, long memoryMib, Set<String> slots, String reason) {
  public static final Withheld NOTHING = new Withheld(CpuSet.EMPTY, CpuSet.EMPTY, 0, Set.of(), "");

  private static final Set<String> STANDARD = Set.of(Amounts.CPUS, Amounts.MEMORY, Amounts.DISK);

  public Withheld {
    slots = Set.copyOf(slots);
  }

  public static Withheld ofCpus(CpuSet cpus, String reason) {
    return new Withheld(CpuSet.EMPTY, cpus, 0, Set.of(), reason);
  }

  public static Withheld ofOffline(CpuSet cpus, String reason) {
    return new Withheld(cpus, CpuSet.EMPTY, 0, Set.of(), reason);
  }

  public boolean isNothing() {
    return reason.isEmpty();
  }

  public Withheld and(Withheld other) {
    if (isNothing() || other.isNothing()) {
      return isNothing() ? other : this;
    }
    Set<String> both = new HashSet<>(slots);
    both.addAll(other.slots);
    return new Withheld(
        offline.union(other.offline),
        cpus.union(other.cpus),
        memoryMib + other.memoryMib,
        both,
        reason + "; and " + other.reason);
  }

  /**
   * What is left of a configured slot's free share.
   *
   * @param freeMibInMachine the memory that no running job holds, in any slot
   */
  Share takeFrom(Share free, long freeMibInMachine, boolean cpusShared) {
    if (isNothing()) {
      return free;
    }
    Share left = without(free, cpus.union(offline), cpusShared);
    Amounts amounts =
        left.amounts().withAtMost(Amounts.MEMORY, Math.max(0, freeMibInMachine - memoryMib));
    if (slots.isEmpty()) {
      return left.withAmounts(amounts);
    }
    for (String resource : free.amounts().names()) {
      amounts = STANDARD.contains(resource) ? amounts : amounts.with(resource, 0);
    }
    return new Share(amounts, left.cpus(), Map.of());
  }

  /** The same for a running job's slot, which is in no doubt. */
  Share takeOfflineFrom(Share free, boolean cpusShared) {
    return without(free, offline, cpusShared);
  }

  private static Share without(Share free, CpuSet cpus, boolean cpusShared) {
    if (!free.cpus().intersects(cpus)) {
      return free;
    }
    CpuSet left = free.cpus().minus(cpus);
    return cpusShared && !left.isEmpty()
        ? free.withCpus(left)
        : free.withCpus(left).withAmounts(free.amounts().withAtMost(Amounts.CPUS, left.size()));
  }
}
