package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.engine.JobHook;
import allot.agent.engine.JobNotices;
import allot.agent.engine.LiveJob;
import allot.agent.loop.Errors;
import allot.agent.state.JobFiles;
import allot.classad.ClassAd;
import allot.core.job.InteractiveJobs;
import allot.core.job.WarningSignal;
import allot.core.lifecycle.Event;
import allot.core.lifecycle.State;
import allot.linux.enforce.Enclosure;
import allot.linux.enforce.Termination;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessId;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Warns of the moment at which a job will be stopped, by its own limit, an enclosing job's or a
 * drain: a shell with a notice, and a job that asked for one with a signal.
 */
public final class DeadlineWarnings implements JobHook {
  private static final Logger LOG = LoggerFactory.getLogger(DeadlineWarnings.class);

  /** What a job's timers were set for: its own deadline, and a drain's date. */
  private record Ends(OptionalLong deadline, OptionalLong drain, boolean suspended) {}

  private final Engine engine;
  private final DrainMonitor drains;
  private final Map<LiveJob, Ends> watched = new HashMap<>();

  /** This hook must come after the drain's. */
  public DeadlineWarnings(Engine engine, DrainMonitor drains) {
    this.engine = engine;
    this.drains = drains;
  }

  @Override
  public void running(LiveJob job) {
    ClassAd ad = job.record().job().ad();
    if (InteractiveJobs.isInteractive(ad) || WarningSignal.of(ad).isPresent()) {
      follow(job);
    }
  }

  @Override
  public void changed(LiveJob job) {
    running(job);
  }

  @Override
  public void scheduled() {
    Map.copyOf(watched).keySet().forEach(this::follow);
  }

  @Override
  public void released(LiveJob job) {
    watched.remove(job);
  }

  private void follow(LiveJob job) {
    Ends ends =
        new Ends(job.grant().deadline(), drains.deadlineOf(job), job.suspension().isActive());
    if (ends.equals(watched.put(job, ends))) {
      return;
    }
    long own = ends.deadline().orElse(Long.MAX_VALUE);
    long drain =
        ends.drain().isEmpty()
            ? Long.MAX_VALUE
            : ends.drain().getAsLong() * 1000 - engine.clock().bootDateMillis();
    long end = Math.min(own, drain);
    ClassAd ad = job.record().job().ad();
    if (InteractiveJobs.isInteractive(ad)) {
      long period = end - job.grant().grantedAt();
      long lead = engine.machine().settings().lending().warningMillisIn(period);
      String cause = drain < own ? "the machine is being drained" : "its time is nearly over";
      once(job, "warned", end - lead, () -> warn(job, end, cause));
    }
    WarningSignal.of(ad)
        .ifPresent(
            signal ->
                once(job, "signalled", end - signal.seconds() * 1000, () -> send(job, signal)));
  }

  /** The mark outlives the agent. It goes when a longer limit puts the moment ahead again. */
  private void once(LiveJob job, String mark, long at, Runnable action) {
    JobFiles files = engine.services().files();
    long left = at - engine.clock().bootMillis();
    engine.cancelTimer(job, mark);
    if (job.suspension().isActive()) {
      return;
    }
    if (left > 0) {
      job.executor().run("cannot warn job " + job.number, () -> files.unmark(job.number, mark));
    }
    Runnable due =
        () ->
            job.executor()
                .offload(
                    () -> files.mark(job.number, mark),
                    first -> runIf(first, job, action),
                    error -> {
                      LOG.warn(
                          "job {} may be warned twice: {}", job.number, Errors.describe(error));
                      runIf(true, job, action);
                    });
    if (left < Long.MAX_VALUE / 2) {
      engine.setTimer(job, mark, left, due);
    }
  }

  private static void runIf(boolean first, LiveJob job, Runnable action) {
    if (first && job.state() instanceof State.Running) {
      action.run();
    }
  }

  private void warn(LiveJob job, long end, String cause) {
    JobNotices notices = new JobNotices(engine);
    String when = notices.moment(end - engine.clock().bootMillis());
    notices.tell(job, "job %s will be stopped at %s: %s".formatted(job.number, when, cause));
  }

  /** A process that has no handler gets it only if it is the first, and no other has one. */
  private void send(LiveJob job, WarningSignal signal) {
    Enclosure enclosure = job.enclosure();
    ProcessId first = job.record().requester().process();
    int number = signal.name().number;
    String failure = "cannot signal job " + job.number;
    job.executor()
        .offload(
            () -> Termination.signalHandlers(enclosure, number),
            handled -> {
              if (!handled) {
                String remark =
                    "job %s had no handler for its --signal, so SIG%s went to its first process"
                        .formatted(job.number, signal.name());
                engine.post(job, new Event.Noted(remark, null));
                job.executor().run(failure, () -> Pidfd.trySignal(first, number));
              }
            },
            error -> LOG.warn("{}: {}", failure, Errors.describe(error)));
  }
}
