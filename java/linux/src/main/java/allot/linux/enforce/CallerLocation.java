package allot.linux.enforce;

import allot.core.topology.CpuSet;
import java.util.OptionalLong;

/** Where a caller is, and so whether it may be moved. */
public sealed interface CallerLocation {
  /** Nothing holds it. With no tree of our own, its ancestry may still put it in a slot. */
  record Movable() implements CallerLocation {}

  /**
   * In one of our slots.
   *
   * @param cgroup relative to the root, such as {@code ungrouped/slot1_7/job}, or below that if the
   *     job has made cgroups of its own
   */
  record InTree(String cgroup) implements CallerLocation {}

  /**
   * It must stay where it is.
   *
   * @param description what holds it, to follow "inside": "a Docker container (/docker/0a1b)". It
   *     is the same for every caller in there, and for no other
   * @param cpus those that it may run on
   * @param cpuQuota how many CPUs' worth of time it may use, rounded down to at least 1
   */
  record Confined(String description, CpuSet cpus, OptionalLong memoryMib, OptionalLong cpuQuota)
      implements CallerLocation {}
}
