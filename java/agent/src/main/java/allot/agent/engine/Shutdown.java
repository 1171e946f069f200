package allot.agent.engine;

import allot.core.job.EndCause;
import allot.core.job.Job;
import allot.core.job.JobSelector;
import allot.core.lifecycle.Event;
import allot.core.lifecycle.State;
import allot.core.schedule.AdmissionPause;
import allot.core.schedule.Decision;
import allot.core.schedule.DecisionEvaluator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** What an agent whose jobs do not outlive it asks of them, and does to them, before it exits. */
public record Shutdown(Engine engine) {

  /** How many jobs wait or run. */
  public long unfinished() {
    return engine.registry.jobs().stream().filter(job -> !job.state().isEnding()).count()
        + engine.source().outstanding();
  }

  /** Why each job waits, if no job runs whose end could change that. Otherwise empty. */
  public SortedMap<Long, Decision> blocked() {
    SortedMap<Long, Decision> blocked = new TreeMap<>();
    if (!engine.source().hasOffersDue()
        && engine.registry.jobs().stream()
            .allMatch(job -> job.state() instanceof State.Queued || job.state().isStuck())) {
      DecisionEvaluator evaluator = engine.queue.evaluator();
      for (Job job : engine.schedulerState().backlog().jobs()) {
        blocked.put(job.number(), evaluator.on(job));
      }
      blocked.values().removeIf(Decision.Start.class::isInstance);
    }
    return blocked;
  }

  /** Stops the jobs that were not detached from their callers, and returns their numbers. */
  public List<Long> stopAttached(String why) {
    return stop(
        job -> !job.isUnspawned() && (job.supervisor == null || !job.supervisor.leadsSession()),
        why);
  }

  /** Cancels the submitted jobs that are yet to start, and returns their numbers. */
  public List<JobSelector.Range> cancelSubmitted(String why) {
    return engine.source().cancelAll(why);
  }

  /** Stops every job, starts no more, and returns the numbers of those that it stopped. */
  public List<Long> stopAll(String why) {
    engine.queue.hold(new AdmissionPause(why));
    return stop(job -> true, why);
  }

  /** Ends every job without its grace, and starts no more. */
  public void killAll(String why) {
    engine.queue.hold(new AdmissionPause(why));
    for (LiveJob job : List.copyOf(engine.registry.jobs())) {
      if (!job.state().isEnding()) {
        engine.post(job, new Event.Kill(EndCause.STOPPED, message(job, why)));
      }
    }
  }

  /** A sub-job is stopped with its parent. */
  private List<Long> stop(Predicate<LiveJob> which, String why) {
    List<LiveJob> jobs =
        engine.registry.jobs().stream()
            .filter(job -> job.parent == null && !job.state().isEnding())
            .filter(job -> job.outcome().stop() == null && which.test(job))
            .toList();
    jobs.forEach(job -> engine.post(job, new Event.Stop(EndCause.STOPPED, message(job, why))));
    return jobs.stream().map(job -> job.number).toList();
  }

  private static String message(LiveJob job, String why) {
    return "job " + job.number + " was ended: " + why;
  }
}
