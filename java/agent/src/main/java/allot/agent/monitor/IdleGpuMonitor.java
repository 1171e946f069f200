package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.engine.JobHook;
import allot.agent.engine.JobNotices;
import allot.agent.engine.LiveJob;
import allot.core.lifecycle.State;
import allot.core.machine.Lending;
import allot.core.submit.Durations;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Warns the jobs that leave their cards idle, and then offers those cards to the scheduler. */
public final class IdleGpuMonitor implements JobHook {
  private static final long PERIOD_MILLIS = 1000;

  private final Engine engine;
  private final JobNotices notices;

  /** For each job that has been warned, the idle time at which its cards may be taken. */
  private final Map<LiveJob, Long> warned = new HashMap<>();

  private final Set<LiveJob> offered = new HashSet<>();

  public IdleGpuMonitor(Engine engine) {
    this.engine = engine;
    this.notices = new JobNotices(engine);
  }

  @Override
  public void running(LiveJob job) {
    if (notices.mayLoseIdleCards(job)) {
      engine.setTimer(job, "idle cards", PERIOD_MILLIS, () -> check(job));
    }
  }

  @Override
  public void reconfigured() {
    engine.registry().activeJobs().forEach(this::running);
  }

  @Override
  public void released(LiveJob job) {
    warned.remove(job);
    offered.remove(job);
  }

  private void check(LiveJob job) {
    Lending lending = engine.machine().settings().lending();
    long limit = lending.gpuIdleSeconds() * 1000;
    long warning = lending.warningMillisIn(limit);
    long idle = idleMillis(job);
    if (limit == 0 || idle < limit - warning || !(job.state() instanceof State.Running)) {
      warned.remove(job);
    } else if (warned.putIfAbsent(job, idle + warning) == null) {
      notices.tell(
          job,
          ("job %s has left its GPUs idle for %s; unless it uses one, it may be stopped in %s, or"
                  + " at any time after that, if another job is waiting for them")
              .formatted(
                  job.number,
                  Durations.format(idle / 1000),
                  Durations.format((warning + 999) / 1000)));
    }
    if (!mayLoseCards(job)) {
      offered.remove(job);
    } else if (offered.add(job)) {
      engine.queue().scheduleSoon();
    }
    running(job);
  }

  /** By the latest reading, so that a job which has just gone back to work is safe. */
  Set<LiveJob> idleJobs() {
    offered.removeIf(job -> !mayLoseCards(job));
    return offered;
  }

  private boolean mayLoseCards(LiveJob job) {
    long limit = engine.machine().settings().lending().gpuIdleSeconds() * 1000;
    return limit > 0
        && idleMillis(job) >= Math.max(limit, warned.getOrDefault(job, Long.MAX_VALUE))
        && new RetirementClock(engine).millisLeft(job) <= 0;
  }

  static long idleMillis(LiveJob job) {
    return job.use().gpu().idleMillis();
  }
}
