package allot.core.slot;

import allot.core.job.Origin;
import allot.core.machine.Host;
import allot.core.resource.Amounts;
import allot.core.submit.Sizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Memory that no job holds, but that is not there to grant. Jobs wait for it, and are not refused.
 * Amounts are in MiB.
 *
 * @param shared in tmpfs files and System V segments that are no running job's
 * @param hugePages set aside since the agent started
 * @param inJobs what sub-jobs have left in each job's slot, by that job's number
 */
public record UnavailableMemory(long shared, long hugePages, Map<Long, Long> inJobs) {
  public static final UnavailableMemory NONE = new UnavailableMemory(0, 0, Map.of());

  /**
   * What the kernel showed, in MiB.
   *
   * @param installed the machine's memory outside huge pages
   * @param shared all that was found of tmpfs and segments that are no running job's
   * @param leftByJobs the part of that which the kernel knows to be ended jobs'
   */
  public record Reading(long installed, long shared, long leftByJobs, Map<Long, Long> inJobs) {}

  public UnavailableMemory {
    inJobs = Map.copyOf(inJobs);
  }

  /** Small amounts are overlooked, or one forgotten file would keep out a job that asks for all. */
  public static UnavailableMemory of(Reading reading, Allocations allocations) {
    Host host = allocations.machine().host();
    long offered = allocations.machine().layout().totals().memoryMib();
    long system = host.systemMemoryMib();
    long tolerance = Math.min(offered / 8, system > 0 ? system / 2 : offered / 32);
    long installedAtStart =
        host.bounds().stream()
            .filter(bound -> bound.source().equals(Host.INSTALLED_MEMORY))
            .mapToLong(Host.Bound::amount)
            .findFirst()
            .orElse(host.memoryMib());
    // What the configuration leaves unoffered is used up first.
    long spare = Math.max(0, installedAtStart - system - offered);
    long hugePages = installedAtStart - reading.installed() - spare;
    long shared = Math.max(reading.leftByJobs(), reading.shared() + Math.min(0, hugePages));
    hugePages = Math.max(0, hugePages);

    Map<Long, Long> inJobs = new HashMap<>(reading.inJobs());
    inJobs
        .entrySet()
        .removeIf(left -> isSmall(left.getValue(), allocations.claimOf(left.getKey())));
    return shared + hugePages > tolerance
        ? new UnavailableMemory(shared, hugePages, inJobs)
        : new UnavailableMemory(0, 0, inJobs);
  }

  private static boolean isSmall(long mib, @Nullable Claim job) {
    return job == null || mib <= job.share().amounts().memoryMib() / 32;
  }

  /** How much is unavailable to a caller in this place. */
  public long mibFor(Origin origin) {
    return origin instanceof Origin.InsideJob inside
        ? inJobs.getOrDefault(inside.number(), 0L)
        : shared + hugePages;
  }

  Amounts takeFrom(Amounts free, Origin origin) {
    long mib = mibFor(origin);
    return mib == 0 ? free : free.withAtMost(Amounts.MEMORY, Math.max(0, free.memoryMib() - mib));
  }

  /** Why, and the cure; empty if nothing is unavailable to that caller. */
  public String reasonFor(Origin origin) {
    boolean inside = origin instanceof Origin.InsideJob;
    long files = inside ? mibFor(origin) : shared;
    List<String> reasons = new ArrayList<>();
    if (files > 0) {
      reasons.add(
          Sizes.formatMib(files)
              + " of memory is withheld, since it was left in tmpfs or shared memory by "
              + (inside ? "earlier sub-jobs" : "ended jobs or other programs")
              + ": find it with `du -sh /dev/shm/*` and `ipcs -m`, and delete it");
    }
    if (!inside && hugePages > 0) {
      reasons.add(
          Sizes.formatMib(hugePages)
              + " of memory is withheld, since it has been set aside as huge pages: lower"
              + " vm.nr_hugepages, or restart the agent to do without");
    }
    return String.join("; ", reasons);
  }
}
