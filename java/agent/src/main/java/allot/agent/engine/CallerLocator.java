package allot.agent.engine;

import allot.agent.state.JobRecord;
import allot.core.job.Origin;
import allot.core.resource.Amounts;
import allot.linux.enforce.CallerLocation;
import allot.linux.host.StatedGrant;
import allot.linux.process.Caller;
import allot.linux.process.ProcessId;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds where a caller is from its cgroup or its ancestry, and never from what it says. */
record CallerLocator(Engine engine) {

  Origin of(Caller caller) throws IOException {
    CallerLocation where =
        engine.services.enforcer().locate(caller, engine.machine().settings().movableCgroups());
    if (where instanceof CallerLocation.InTree inTree) {
      LiveJob around = engine.registry.jobAround(inTree.cgroup());
      if (around == null) {
        throw new IOException(
            "the caller is in allot's cgroup "
                + inTree.cgroup()
                + ", which belongs to no job; run it from somewhere else");
      }
      return new Origin.InsideJob(around.number);
    }
    LiveJob ancestor = engine.registry.hasJobsInPlace() ? nearestAncestor(caller) : null;
    if (ancestor != null) {
      return new Origin.InsideJob(ancestor.number);
    }
    return where instanceof CallerLocation.Confined confined
        ? inside(confined, StatedGrant.of(caller.process().id().pid()))
        : Origin.ANYWHERE;
  }

  private static Origin inside(CallerLocation.Confined outer, StatedGrant stated) {
    Amounts limits = stated.limits();
    if (outer.cpuQuota().isPresent()) {
      limits = limits.withAtMost(Amounts.CPUS, outer.cpuQuota().getAsLong());
    }
    if (outer.memoryMib().isPresent()) {
      limits = limits.withAtMost(Amounts.MEMORY, outer.memoryMib().getAsLong());
    }
    String description = outer.description() + stated.step().map(n -> ", step " + n).orElse("");
    return new Origin.InsideEngine(description, outer.cpus(), limits, stated.gpus());
  }

  /**
   * A wrapper stands for its job too, since it inherits the job's orphans. It does not for children
   * that are older than the job: those are of a shell that went on to exec the wrapper.
   */
  private @Nullable LiveJob nearestAncestor(Caller caller) throws IOException {
    ProcessId child = caller.process().id();
    for (ProcessId ancestor : caller.lineage()) {
      LiveJob job = innermost(ancestor, JobRecord.Requester::supervisor);
      if (job == null || child.startedBefore(job.record.requester().process())) {
        job = innermost(ancestor, JobRecord.Requester::process);
      }
      if (job != null) {
        return job;
      }
      child = ancestor;
    }
    return null;
  }

  /** Of the jobs in which the process has that role, the one with the highest number. */
  private @Nullable LiveJob innermost(
      ProcessId process, Function<JobRecord.Requester, @Nullable ProcessId> role) {
    LiveJob found = null;
    for (LiveJob job : engine.registry.jobsInPlaceAt(process.pid())) {
      if (process.equals(role.apply(job.record.requester()))
          && (found == null || job.number > found.number)) {
        found = job;
      }
    }
    return found;
  }
}
