package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.engine.JobHook;
import allot.agent.engine.LiveJob;
import allot.agent.loop.SerialExecutor;
import allot.agent.state.JobFiles;
import allot.agent.state.JobRecord;
import allot.core.job.EndCause;
import allot.core.lifecycle.Event;
import allot.core.schedule.Drain;
import allot.core.slot.Claim;
import allot.core.slot.Features;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Tells jobs of a drain through their features, and stops those that are left at its deadline. */
public final class DrainMonitor implements JobHook {
  private static final String FAILURE = "cannot tell jobs of the drain";

  private final Engine engine;
  private final SerialExecutor machineFiles;

  /** The deadline that each job has been told, in place of its own. */
  private Map<Long, Long> told = new HashMap<>();

  private @Nullable Map<String, OptionalLong> announced;

  /** During adoption a job's sub-jobs, and whether it has ended, are not known yet. */
  private boolean open;

  public DrainMonitor(Engine engine) {
    this.engine = engine;
    this.machineFiles = new SerialExecutor(engine.loop());
  }

  @Override
  public void open() {
    open = true;
  }

  @Override
  public void running(LiveJob job) {
    if (open && engine.schedulerState().calendar().drain().isPresent()) {
      scheduled();
    }
  }

  /** Its features have been written afresh, and a pass follows. */
  @Override
  public void changed(LiveJob job) {
    told.remove(job.number);
  }

  /** A pass follows any change of the drain, the running jobs or the time. */
  @Override
  public void scheduled() {
    Optional<Drain> drain = engine.schedulerState().calendar().drain();
    OptionalLong shutdown =
        drain.filter(whole -> whole.cpus().isEmpty()).map(Drain::by).orElse(OptionalLong.empty());
    Map<String, OptionalLong> features = Features.ofDrain(drain.isPresent(), shutdown);
    if (!features.equals(announced)) {
      announced = features;
      machineFiles.run(FAILURE, () -> engine.services().files().reviseMachineFeatures(features));
    }
    Map<Long, Long> due = new HashMap<>();
    if (drain.isPresent() && drain.get().by().isPresent()) {
      for (Claim claim : drain.get().inTheWay(engine.allocations())) {
        LiveJob job = engine.registry().job(claim.job().number());
        if (job != null && job.record().grant() != null) {
          applyDeadline(job, drain.get(), due);
        }
      }
    }
    told.keySet().stream()
        .filter(job -> !due.containsKey(job))
        .forEach(job -> tell(job, Long.MAX_VALUE));
    due.forEach(
        (job, by) -> {
          if (!by.equals(told.get(job))) {
            tell(job, by);
          }
        });
    told = due;
  }

  /** When the drain will stop a job, in seconds since 1970. */
  OptionalLong deadlineOf(LiveJob job) {
    Long by = told.get(job.number);
    return by == null ? OptionalLong.empty() : OptionalLong.of(by);
  }

  private void applyDeadline(LiveJob job, Drain drain, Map<Long, Long> due) {
    long now = engine.clock().now();
    long by = drain.by().orElse(now);
    if (by <= now && job.parent == null) {
      String message = "job " + job.number + " was stopped at the deadline: " + drain.describe(now);
      engine.post(job, new Event.Stop(EndCause.DRAINED, message));
    }
    job.subtree(each -> each.record().grant() != null).forEach(each -> due.put(each.number, by));
  }

  private void tell(long number, long by) {
    LiveJob job = engine.registry().job(number);
    if (job != null && !job.state().isEnding()) {
      JobRecord.Grant grant = job.grant();
      long own =
          grant.deadline().isEmpty()
              ? Long.MAX_VALUE
              : job.claim().startedAt() + (grant.deadline().getAsLong() - grant.grantedAt()) / 1000;
      long end = Math.min(own, by);
      OptionalLong value = end == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(end);
      JobFiles files = engine.services().files();
      job.executor().run(FAILURE, () -> files.reviseFeature(number, Features.JOB_SHUTDOWN, value));
    }
  }
}
