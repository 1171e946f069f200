package allot.agent.jobs;

import allot.agent.state.JobRecord;
import allot.core.job.Origin;
import allot.core.resource.Amounts;
import allot.linux.enforce.Whereabouts;
import allot.linux.host.StatedGrant;
import allot.linux.process.Caller;
import allot.linux.process.ProcessId;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds where a caller is from its cgroup or its ancestry, and never from what it says. */
final class Origins {
  private final Services services;
  private final Ledger ledger;

  Origins(Services services, Ledger ledger) {
    this.services = services;
    this.ledger = ledger;
  }

  Origin of(Caller caller) throws IOException {
    Whereabouts where =
        services.enforcer().locate(caller, ledger.machine().settings().movableCgroups());
    if (where instanceof Whereabouts.InTree inTree) {
      LiveJob around = ledger.jobAround(inTree.cgroup());
      if (around == null) {
        throw new IOException(
            "the caller is in allot's cgroup "
                + inTree.cgroup()
                + ", which belongs to no job; run it from somewhere else");
      }
      return new Origin.InsideJob(around.number);
    }
    LiveJob ancestor = ledger.hasJobsInPlace() ? nearestAncestor(caller) : null;
    if (ancestor != null) {
      return new Origin.InsideJob(ancestor.number);
    }
    return where instanceof Whereabouts.Confined engine
        ? inside(engine, StatedGrant.of(caller.process().id().pid()))
        : Origin.ANYWHERE;
  }

  private static Origin inside(Whereabouts.Confined engine, StatedGrant stated) {
    Amounts limits = stated.limits();
    if (engine.cpuQuota().isPresent()) {
      limits = limits.withAtMost(Amounts.CPUS, engine.cpuQuota().getAsInt());
    }
    if (engine.memoryMib().isPresent()) {
      limits = limits.withAtMost(Amounts.MEMORY, engine.memoryMib().getAsLong());
    }
    String description = engine.description() + stated.step().map(n -> ", step " + n).orElse("");
    return new Origin.InsideEngine(description, engine.cpus(), limits, stated.gpus());
  }

  /**
   * A wrapper stands for its job too, since it inherits the job's orphans. It does not for children
   * that are older than the job: those are of a shell that went on to exec the wrapper.
   */
  private @Nullable LiveJob nearestAncestor(Caller caller) throws IOException {
    Map<ProcessId, LiveJob> byProcess = new HashMap<>();
    Map<ProcessId, LiveJob> byWrapper = new HashMap<>();
    for (LiveJob job : ledger.jobs()) {
      JobRecord.Grant grant = job.record.grant();
      if (grant != null && grant.cgroup() == null && job.stage != LiveJob.Stage.ENDED) {
        // In the order of their numbers, so that the innermost job of a process is the one kept.
        byProcess.put(job.record.requester().process(), job);
        ProcessId supervisor = job.record.requester().supervisor();
        if (supervisor != null) {
          byWrapper.put(supervisor, job);
        }
      }
    }
    ProcessId child = caller.process().id();
    for (ProcessId ancestor : caller.lineage()) {
      LiveJob job = byWrapper.get(ancestor);
      if (job == null || child.startedBefore(job.record.requester().process())) {
        job = byProcess.get(ancestor);
      }
      if (job != null) {
        return job;
      }
      child = ancestor;
    }
    return null;
  }
}
