package allot.agent.recovery;

import allot.agent.engine.Engine;
import allot.agent.loop.Errors;
import allot.core.slot.Withheld;
import allot.core.submit.Sizes;
import allot.core.topology.CpuSet;
import allot.linux.enforce.UsageBound;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Slots' cgroups that belong to no job, because a record was lost or somebody else made them. Their
 * processes are never killed, and what those may hold is not granted.
 */
final class StrayCgroups {
  private static final Logger LOG = LoggerFactory.getLogger(StrayCgroups.class);

  private final Engine engine;
  private List<String> populated = List.of();

  public StrayCgroups(Engine engine) {
    this.engine = engine;
  }

  List<String> cgroups() {
    return populated;
  }

  /**
   * Removes the empty ones, and returns what the others put in doubt. It runs on the loop, so that
   * no launch can be making a cgroup that it takes for a stray.
   *
   * @param slotCgroups parents first; some may have gone since
   */
  List<Withheld> review(List<String> slotCgroups) {
    List<String> found = new ArrayList<>();
    List<Withheld> doubts = new ArrayList<>();
    for (String cgroup : slotCgroups) {
      if (engine.registry().jobAround(cgroup) != null
          || found.stream().anyMatch(outer -> cgroup.startsWith(outer + "/"))) {
        continue;
      }
      try {
        if (!engine.services().enforcer().removeIfEmpty(cgroup)) {
          doubts.add(doubtOver(cgroup, engine.services().enforcer().holdingOf(cgroup)));
          found.add(cgroup);
        }
      } catch (IOException e) {
        LOG.warn("cannot examine the cgroup {}: {}", cgroup, Errors.describe(e));
      }
    }
    populated = List.copyOf(found);
    return doubts;
  }

  private Withheld doubtOver(String cgroup, UsageBound holding) {
    long allMemory = engine.machine().layout().totals().memoryMib();
    String directory = engine.services().enforcer().root().orElse("") + "/" + cgroup;
    String name = cgroup.substring(cgroup.lastIndexOf('/') + 1);
    String memory =
        holding.memoryMib().isPresent()
            ? Sizes.formatMib(holding.memoryMib().getAsLong())
            : "any memory";
    return new Withheld(
        CpuSet.EMPTY,
        holding.cpus(),
        Math.min(allMemory, holding.memoryMib().orElse(allMemory)),
        Set.of(name),
        ("the cgroup %s is in use but has no record, so what it may hold is withheld (CPUs %s, %s"
                + " and any custom resource); wait for its processes to end, or as root run"
                + " `echo 1 > %1$s/cgroup.kill`")
            .formatted(directory, holding.cpus(), memory));
  }
}
