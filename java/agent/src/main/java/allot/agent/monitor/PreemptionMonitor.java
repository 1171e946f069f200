package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.engine.JobHook;
import allot.agent.engine.JobNotices;
import allot.agent.engine.LiveJob;
import allot.core.Text;
import allot.core.job.EndCause;
import allot.core.job.JobAds;
import allot.core.job.Preemptible;
import allot.core.lifecycle.Event;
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

  /** The victims that are in their retirement time, and have been told. */
  private Set<LiveJob> retiring = Set.of();

  public PreemptionMonitor(Engine engine, IdleGpuMonitor idleCards) {
    this.engine = engine;
    this.idleCards = idleCards;
    this.notices = new JobNotices(engine);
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
    State state = job.state();
    if (state instanceof State.Stopping || state.isEnding()) {
      return state.isStuck() ? Condition.STUCK : Condition.LEAVING;
    }
    if (!Preemptible.is(job.record().job())) {
      return idle && state instanceof State.Running ? Condition.IDLE : null;
    }
    if (state instanceof State.Finishing) {
      return Condition.LEAVING; // to stop it now would have finished work done again
    }
    boolean matters = job.isGranted() && !engine.schedulerState().backlog().isEmpty();
    return matters && retirementMillis(job) > 0 ? Condition.RETIRING : null;
  }

  /** It may be in a reservation's way, where no job may stay for longer than a short one. */
  private long retirementMillis(LiveJob job) {
    long most = engine.machine().settings().ordering().shortJob();
    return new RetirementClock(engine).millisLeft(job, most);
  }

  /** A victim that was still being launched is stopped now, so that it ends as any other does. */
  @Override
  public void running(LiveJob job) {
    if (!engine.schedulerState().preemption().nominations().isEmpty()) {
      engine.queue().scheduleSoon();
    }
  }

  @Override
  public void scheduled() {
    Set<LiveJob> stillRetiring = new HashSet<>();
    for (Preemption.Nomination nomination : engine.schedulerState().preemption().nominations()) {
      for (long number : nomination.victims()) {
        LiveJob victim = engine.registry().job(number);
        if (victim != null
            && victim.state() instanceof State.Running
            && !stop(victim, nomination.job())) {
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
    LiveJob other = engine.registry().job(waiting);
    String owner = other == null ? "" : Text.printable(JobAds.owner(other.record().job().ad()));
    String taker = "job " + waiting + " of " + owner;
    if (!Preemptible.is(victim.record().job())) {
      String idle = Durations.format(IdleGpuMonitor.idleMillis(victim) / 1000);
      String message =
          "job %s was stopped: it left its GPUs idle for %s, and %s was waiting for them"
              .formatted(victim.number, idle, taker);
      engine.post(victim, new Event.Stop(EndCause.IDLE_GPU, message));
      return true;
    }
    long left = retirementMillis(victim);
    if (left <= 0) {
      String message = "job " + victim.number + " was preempted: " + taker + " needs its room";
      engine.post(victim, new Event.Stop(EndCause.PREEMPTED, message));
      return true;
    }
    engine.setTimer(victim, "preemption", left, engine.queue()::scheduleSoon);
    if (!retiring.contains(victim)) {
      String notice =
          "job %s will be preempted in %s: %s needs its room"
              .formatted(victim.number, Durations.format((left + 999) / 1000), taker);
      notices.tell(victim, notice);
    }
    return false;
  }
}
