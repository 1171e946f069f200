package allot.core.job;

import allot.core.topology.CpuSet;
import java.util.OptionalLong;

/** Where the kernel says that a caller is. This decides what its job may be carved from. */
public sealed interface Origin {
  Origin ANYWHERE = new Anywhere();

  /** In no slot, and free to be moved. */
  record Anywhere() implements Origin {}

  /** Inside another job's slot, which is all that it may divide. */
  record InsideJob(long number) implements Origin {}

  /**
   * Held by a batch system, a container or a limited service, which it may not leave or exceed.
   *
   * @param cpuCount how many of those CPUs it may keep busy
   */
  record InsideEngine(String description, CpuSet cpus, long cpuCount, OptionalLong memoryMib)
      implements Origin {}
}
