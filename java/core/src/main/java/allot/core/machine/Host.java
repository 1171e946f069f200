package allot.core.machine;

import allot.core.resource.Amounts;
import allot.core.topology.Topology;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What an agent has to give out: a machine, or its part of one inside someone else's allocation.
 *
 * @param arch as HTCondor spells it, such as {@code X86_64}
 * @param topology only the CPUs that we may use
 * @param bounds every limit that was found; the smallest of each resource gave its figure
 * @param gpus the ids that an enclosing allocation granted, if it named any or said "none"
 */
public record Host(
    String hostname,
    String arch,
    Topology topology,
    long memoryMib,
    long swapKib,
    List<Bound> bounds,
    Optional<List<String>> gpus) {

  /** The resource of a bound on the number of GPUs. */
  public static final String GPUS = "GPUs";

  /** The source of the one bound on memory that is not an allocation. */
  public static final String INSTALLED_MEMORY = "installed memory";

  /**
   * One limit on a resource.
   *
   * @param resource Cpus, Memory (in MiB), Disk (in KiB) or GPUs
   * @param source the file or variable that set it
   */
  public record Bound(String resource, long amount, String source) {
    @Override
    public String toString() {
      String unit =
          switch (resource) {
            case Amounts.MEMORY -> " MiB";
            case Amounts.DISK -> " KiB";
            default -> "";
          };
      return resource + " " + amount + unit + ": " + source;
    }
  }

  public Host {
    bounds = List.copyOf(bounds);
    gpus = gpus.map(List::copyOf);
  }

  /** A host on which nothing has narrowed the GPUs. */
  public Host(
      String hostname,
      String arch,
      Topology topology,
      long memoryMib,
      long swapKib,
      List<Bound> bounds) {
    this(hostname, arch, topology, memoryMib, swapKib, bounds, Optional.empty());
  }

  public Host with(Topology other) {
    return new Host(hostname, arch, other, memoryMib, swapKib, bounds, gpus);
  }

  public OptionalLong diskLimitKib() {
    return smallest(bounds, Amounts.DISK);
  }

  /** How many GPUs an enclosing allocation granted, whether or not it named them. */
  public OptionalLong gpuLimit() {
    return smallest(bounds, GPUS);
  }

  /** Whether someone granted us our memory, so that none need be kept back for the system. */
  public boolean memoryIsAnAllocation() {
    for (Bound bound : bounds) {
      if (bound.resource().equals(Amounts.MEMORY)
          && bound.amount() <= memoryMib
          && !bound.source().equals(INSTALLED_MEMORY)) {
        return true;
      }
    }
    return false;
  }

  /**
   * What the system needs for itself: a base for its daemons and a part for the kernel's tables,
   * but no more than an eighth of a small machine or 16 GiB of a large one.
   */
  public long systemMemoryMib() {
    return memoryIsAnAllocation()
        ? 0
        : Math.min(Math.min(memoryMib / 8, 512 + memoryMib / 64), 16_384);
  }

  /** The tightest of the bounds on one resource. */
  public static OptionalLong smallest(List<Bound> bounds, String resource) {
    return bounds.stream()
        .filter(bound -> bound.resource().equals(resource))
        .mapToLong(Bound::amount)
        .min();
  }
}
