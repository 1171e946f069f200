package allot.core.job;

import allot.core.resource.Amounts;
import allot.core.topology.CpuSet;
import java.util.List;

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
   * @param limits on all of its jobs together, for those resources that have one
   * @param gpus the cards that it was given, if the engine named them
   */
  record InsideEngine(String description, CpuSet cpus, Amounts limits, List<String> gpus)
      implements Origin {}
}
