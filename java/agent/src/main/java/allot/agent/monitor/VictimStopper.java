package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.engine.LiveJob;
import allot.core.Text;
import allot.core.job.EndCause;
import allot.core.job.JobAds;
import allot.core.job.Preemptible;
import allot.core.lifecycle.Event;
import allot.core.lifecycle.State;
import allot.core.schedule.GrowthVictims;
import allot.core.slot.Claim;
import allot.core.submit.Durations;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Stops a job for another one, and tells its owner which. */
record VictimStopper(Engine engine) {
  void stop(LiveJob victim, long forJob) {
    if (Preemptible.is(victim.record().job())) {
      String message =
          "job %s was preempted: %s needs its room".formatted(victim.number, title(forJob));
      engine.post(victim, new Event.Stop(EndCause.PREEMPTED, message));
    } else {
      String idle = Durations.format(IdleGpuMonitor.idleMillis(victim) / 1000);
      String message =
          "job %s was stopped: it left its GPUs idle for %s, and %s was waiting for them"
              .formatted(victim.number, idle, title(forJob));
      engine.post(victim, new Event.Stop(EndCause.IDLE_GPU, message));
    }
  }

  /** For a job that is paused for memory. Returns whether some is on its way. */
  boolean makeRoomToGrow(long paused, long useMib) {
    Optional<List<Claim>> victims =
        GrowthVictims.of(
            engine.allocations(),
            live(paused).claim(),
            useMib,
            job -> isLeaving(live(job)),
            job -> live(job).state() instanceof State.Running && retirementMillis(live(job)) <= 0);
    victims.orElse(List.of()).forEach(victim -> stop(live(victim.job().number()), paused));
    return victims.isPresent();
  }

  /** To stop a preemptible job whose command has ended would only have its work done again. */
  static boolean isLeaving(LiveJob job) {
    State state = job.state();
    return state instanceof State.Stopping
        || (state.isEnding() && !state.isStuck())
        || (state instanceof State.Finishing && Preemptible.is(job.record().job()));
  }

  /** A preemptible job may be in a reservation's way, where only short jobs may stay. */
  long retirementMillis(LiveJob job) {
    long most = engine.machine().settings().ordering().shortJob();
    long held = engine.clock().bootMillis() - job.grant().grantedAt();
    return Math.min(most * 1000 - held, new RetirementClock(engine).millisLeft(job));
  }

  String title(long job) {
    return "job " + job + " of " + Text.printable(JobAds.owner(live(job).record().job().ad()));
  }

  LiveJob live(long job) {
    return Objects.requireNonNull(engine.registry().job(job));
  }
}
