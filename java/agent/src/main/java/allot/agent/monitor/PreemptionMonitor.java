package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.engine.JobHook;
import allot.agent.engine.JobNotices;
import allot.agent.engine.LiveJob;
import allot.core.job.Preemptible;
import allot.core.lifecycle.State;
import allot.core.schedule.Preemption;
import allot.core.schedule.Preemption.Condition;
import allot.core.slot.Claim;
import allot.core.submit.Durations;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells the scheduler which jobs could give up their room, and stops those that it chooses. */
public final class PreemptionMonitor implements JobHook {
  private final Engine engine;
  private final IdleGpuMonitor idleCards;
  private final JobNotices notices;
  private final VictimStopper victims;

  /** The victims that are in their retirement time, and have been told. */
  private Set<LiveJob> retiring = Set.of();

  public PreemptionMonitor(Engine engine, IdleGpuMonitor idleCards) {
    this.engine = engine;
    this.idleCards = idleCards;
    this.notices = new JobNotices(engine);
    this.victims = new VictimStopper(engine);
    engine.queue().observeWith(this::conditions);
  }

  private Map<Long, Condition> conditions() {
    Preemption preemption = engine.schedulerState().preemption();
    Set<LiveJob> idle = idleCards.idleJobs();
    if (idle.isEmpty()
        && preemption.preemptible().isEmpty()
        && preemption.nominations().isEmpty()) {
      return Map.of();
    }
    Map<Long, Condition> conditions = new HashMap<>();
    for (Claim claim : engine.allocations().claims()) {
      LiveJob job = claim.depth() == 0 ? engine.registry().job(claim.job().number()) : null;
      Condition condition = job == null ? null : conditionOf(job, idle.contains(job));
      if (condition != null) {
        conditions.put(claim.job().number(), condition);
      }
    }
    return conditions;
  }

  private @Nullable Condition conditionOf(LiveJob job, boolean idle) {
    if (job.state().isStuck()) {
      return Condition.STUCK;
    } else if (VictimStopper.isLeaving(job)) {
      return Condition.LEAVING;
    } else if (!Preemptible.is(job.record().job())) {
      return idle && job.state() instanceof State.Running ? Condition.IDLE : null;
    }
    boolean matters = job.isGranted() && !engine.schedulerState().backlog().isEmpty();
    return matters && victims.retirementMillis(job) > 0 ? Condition.RETIRING : null;
  }

  /** A victim that was still being launched is stopped now, so that it ends as any other does. */
  @Override
  public void running(LiveJob job) {
    if (engine.schedulerState().preemption().nominations().stream()
        .anyMatch(each -> each.victims().contains(job.number))) {
      engine.queue().scheduleSoon();
    }
  }

  @Override
  public void scheduled() {
    Set<LiveJob> stillRetiring = new HashSet<>();
    for (Preemption.Nomination nomination : engine.schedulerState().preemption().nominations()) {
      for (long number : nomination.victims()) {
        LiveJob victim = victims.live(number);
        if (victim.state() instanceof State.Running && !stop(victim, nomination.job())) {
          stillRetiring.add(victim);
        }
      }
    }
    for (LiveJob job : retiring) {
      if (!stillRetiring.contains(job) && job.state() instanceof State.Running) {
        notices.tell(job, "job " + job.number + " may go on: its room is no longer needed");
      }
    }
    retiring = stillRetiring;
  }

  /** False if the victim's retirement time is not over yet. */
  private boolean stop(LiveJob victim, long waiting) {
    long left = victims.retirementMillis(victim);
    if (left <= 0) {
      victims.stop(victim, waiting);
      return true;
    }
    engine.setTimer(victim, "preemption", left, engine.queue()::scheduleSoon);
    if (!retiring.contains(victim)) {
      String time = Durations.format((left + 999) / 1000);
      notices.tell(
          victim,
          "job %s will be preempted in %s: %s needs its room"
              .formatted(victim.number, time, victims.title(waiting)));
    }
    return false;
  }
}
