package allot.agent.engine;

import allot.agent.state.JobRecord;
import allot.core.job.MemoryEstimates;
import allot.core.quota.Meter;
import allot.core.quota.RemoteUsage;
import allot.core.slot.Allocations;
import allot.core.slot.Machine;
import allot.core.slot.UnavailableMemory;
import allot.core.slot.Withheld;
import allot.core.topology.CpuSet;
import allot.linux.enforce.Enclosure;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The changes to allocations that are no step in a job's life. Each reconsiders the queue. */
public record Corrections(Engine engine) {
  private static final Logger LOG = LoggerFactory.getLogger(Corrections.class);

  /** Applies a change of the machine's attributes. */
  public void retune(Machine machine) {
    engine.registry.change(state -> state.on(machine));
    engine.devices.follow();
    engine.queue.schedule();
  }

  /** The same for a new configuration. Returns a warning if waiting jobs cannot run under it. */
  public Optional<String> reconfigure(Machine machine) {
    retune(machine);
    engine.hooks.forEach(JobHook::reconfigured);
    return engine.queue.reportUnrunnable();
  }

  /** Counts the rest of a pool against the quotas. */
  public void countPool(RemoteUsage pool) {
    RemoteUsage before = engine.allocations().quotaUsage().remoteUsage();
    correct(engine.allocations().beside(pool));
    engine.queue.schedule();
    if (!pool.caps().equals(before.caps())) {
      engine.hooks.forEach(JobHook::reconfigured);
      // The first count comes before any job has been adopted, or the submitted ones read.
      if (!engine.schedulerState().backlog().isEmpty()) {
        engine.queue.reportUnrunnable().ifPresent(LOG::warn);
      }
    }
  }

  /** Replaces what this source keeps from being granted. */
  public void withhold(String source, Withheld withheld) {
    Withheld all = engine.registry.sumWithheld(source, withheld);
    if (!all.equals(engine.allocations().withheld())) {
      correct(engine.allocations().withholding(all));
    }
  }

  public void noteUnavailable(UnavailableMemory memory) {
    if (!memory.equals(engine.allocations().unavailable())) {
      correct(engine.allocations().lacking(memory));
    }
  }

  public void expect(MemoryEstimates estimates) {
    engine.registry.change(state -> state.corrected(state.allocations().expecting(estimates)));
  }

  /** What ended jobs have left charged to their groups. */
  public void noteLeftovers(Map<Meter, Long> found) {
    if (!found.equals(engine.allocations().quotaUsage().leftovers())) {
      correct(engine.allocations().withLeftovers(found));
    }
  }

  private void correct(Allocations corrected) {
    engine.registry.change(state -> state.corrected(corrected));
    engine.queue.scheduleSoon();
  }

  /** Gives a running job other CPUs. */
  public void move(LiveJob job, CpuSet cpus) {
    JobRecord record = job.record.granted(job.grant().with(job.claim().on(cpus)));
    engine.registry.amend(job, record);
    Enclosure enclosure = job.enclosure();
    // The record comes last: an agent that finds the old one moves the job again.
    job.executor.run(
        "cannot move job " + job.number,
        () -> {
          enclosure.moveTo(cpus);
          engine.services.records().write(record);
          engine.services.records().copy(record);
        });
  }

  /** After the clock has been set by so many seconds, with the jobs whose dates that moves. */
  public void redate(long jump, Map<LiveJob, JobRecord> records) {
    engine.registry.change(state -> state.with(state.use().shifted(jump)));
    records.forEach(engine.registry::amend);
    engine.queue.schedule();
  }
}
