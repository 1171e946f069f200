package allot.agent.engine;

import allot.agent.loop.Errors;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.classad.ClassAd;
import allot.core.Text;
import allot.core.htcondor.Ending;
import allot.core.htcondor.JobFacts;
import allot.core.job.EndCause;
import allot.core.job.UsageReport;
import allot.core.job.WarningSignal;
import allot.core.lifecycle.Event;
import allot.core.lifecycle.Interruption;
import allot.core.lifecycle.JobOutcome;
import allot.core.lifecycle.StopReason;
import allot.core.submit.SignalName;
import allot.linux.enforce.Enclosure;
import allot.linux.enforce.FinalUsage;
import allot.linux.enforce.Termination;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessId;
import allot.linux.process.ProcessStat;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out the steps of a job's end: signals, the search for what is left, and the clean-up. */
public final class JobTerminator {
  private static final Logger LOG = LoggerFactory.getLogger(JobTerminator.class);

  /** A line for every job. It has a name of its own so that it can be turned off alone. */
  private static final Logger JOB_LOG = LoggerFactory.getLogger("jobs");

  private static final long DESTROY_MILLIS = 10_000;
  private static final int MOST_FAILURE_CHARS = 1024;

  /**
   * A wrapper that has reported its job's exit.
   *
   * @param largestProcessMib the kernel's figure, which has any peak that fell between samples
   * @param group its process group, if a signal has been sent to that
   */
  record Finish(Client wrapper, boolean wantsUsage, long largestProcessMib, int group) {}

  private final Engine engine;
  private final Services services;

  JobTerminator(Engine engine) {
    this.engine = engine;
    this.services = engine.services;
  }

  void finish(Client wrapper, long number, Message message) {
    LiveJob job = engine.registry.job(number);
    ProcessId supervisor = job == null ? null : job.record.requester().supervisor();
    if (job == null
        || !job.isGranted()
        || supervisor == null
        || supervisor.pid() != wrapper.peer().pid()
        || job.uid() != wrapper.peer().uid()
        || !job.record.requester().token().equals(message.text("token").orElse(""))) {
      // An earlier agent may have cleared the job away before it could answer.
      wrapper.answer(new Message("done"));
      return;
    }
    // A repeated message must not leave the earlier connection open for ever.
    answerWrapper(job);
    long graceMillis = engine.machine().settings().killingTimeoutSeconds() * 1000;
    Interruption signal = JobMessages.interruptionIn(message, graceMillis);
    int group = signal.toGroup() && job.supervisor != null ? job.supervisor.group() : 0;
    message
        .text("failure")
        .map(text -> Text.printable(text.substring(0, Math.min(text.length(), MOST_FAILURE_CHARS))))
        .ifPresent(text -> engine.post(job, new Event.LaunchFailed(text)));
    job.finish =
        new Finish(
            wrapper,
            message.isYes("usage"),
            JobMessages.numberIn(message, "largest_process_mib"),
            group);
    engine.post(job, new Event.ExitReported(JobMessages.exitIn(message), signal, isAlone(job)));
  }

  /** Whether a job is known to have no other process, which saves most jobs a scan. */
  boolean isAlone(LiveJob job) {
    return job.state().isActive()
        && job.attempt.processAlive()
        && job.children.isEmpty()
        && job.enclosure().isDeserted();
  }

  void saveStop(LiveJob job) {
    StopReason stop = Objects.requireNonNull(job.outcome().stop());
    LOG.info(stop.message());
    JobRecord record = job.record.stopped(stop);
    job.record = record;
    job.executor.run(
        "cannot record the stop of job " + job.number, () -> services.records().write(record));
    if (JobFacts.isHtcondorJob(record.job().ad())) {
      job.executor.run(
          "cannot note the stop of job " + job.number, () -> services.files().noteStop(job.number));
    }
    new JobNotices(engine).stopping(job, stop.message());
  }

  /** A job that asked for a warning, and could not see its end coming, has that in its grace. */
  void terminate(LiveJob job) {
    StopReason stop = job.outcome().stop();
    WarningSignal warning = WarningSignal.of(job.record.job().ad()).orElse(null);
    if (stop == null
        || !stop.cause().isPreemption()
        || warning == null
        || warning.name() == SignalName.TERM) {
      sendSigterm(job);
      return;
    }
    Enclosure enclosure = job.enclosure();
    long millis =
        Math.min(warning.seconds() * 1000, (stop.killAt() - services.clock().bootMillis()) / 2);
    job.executor.offload(
        () -> Termination.signalHandlers(enclosure, warning.name().number),
        handled -> engine.setTimer(job, "SIGTERM", handled ? millis : 0, () -> sendSigterm(job)),
        error -> sendSigterm(job));
  }

  /** A sub-job's processes are left to its own stop, and its wrapper would pass a signal on. */
  private void sendSigterm(LiveJob job) {
    Termination termination = new Termination(job.enclosure());
    for (LiveJob sub : job.children) {
      JobRecord.Requester requester = sub.record.requester();
      termination.spareSubJob(requester.process(), requester.supervisor(), sub.enclosure);
    }
    for (LiveJob around = job; around != null; around = around.parent) {
      if (around.finish != null && around.finish.group() != 0) {
        termination.spareGroup(around.finish.group(), around.outcome().interruption().signal());
      }
    }
    boolean unexplained = job.outcome().stop() == null;
    job.executor.offload(
        termination::send,
        names -> note(job, unexplained ? names : List.of(), JobMessages.leftovers(job, names)),
        error -> LOG.warn("cannot signal job {}: {}", job.number, Errors.describe(error)));
  }

  void nameSurvivors(LiveJob job) {
    Enclosure enclosure = job.enclosure();
    long grace = engine.machine().settings().killingTimeoutSeconds();
    job.executor.offload(
        () -> Termination.namesOf(enclosure.findAll()),
        names -> note(job, names, JobMessages.survivors(job, names, grace)),
        error -> LOG.warn("cannot list job {}: {}", job.number, Errors.describe(error)));
  }

  private void note(LiveJob job, List<String> named, String remark) {
    if (!named.isEmpty()) {
      engine.post(job, new Event.Noted(remark, null));
    }
  }

  void scan(LiveJob job) {
    Enclosure enclosure = job.enclosure();
    job.executor.offload(
        enclosure::findAll,
        found -> {
          if (!found.isEmpty() && job.state().isActive()) {
            job.endedAt = 0; // adoption took it from the first process, which was not the last
          }
          engine.post(job, summarize(job, found));
        },
        // What cannot be listed may be there.
        error -> engine.post(job, new Event.Scanned(1, 0, false, false)));
  }

  /** Sub-jobs count, so that one whose processes have just ended is not reported as killed. */
  private static Event summarize(LiveJob job, List<ProcessStat> found) {
    long subJobs = job.children.stream().filter(sub -> !sub.state().isEnding()).count();
    return new Event.Scanned(
        found.size() + (int) subJobs,
        found.stream().mapToLong(ProcessStat::cpuMillis).sum(),
        found.stream().anyMatch(ProcessStat::isInIo),
        found.stream().anyMatch(process -> process.catches(Termination.SIGTERM)));
  }

  void stopSubJobs(LiveJob job) {
    List<String> unfinished =
        job.children.stream()
            .filter(sub -> sub.attempt.processAlive() && sub.outcome().stop() == null)
            .map(sub -> Long.toString(sub.number))
            .toList();
    // A detached sub-job has nobody to tell.
    if (job.outcome().stop() == null) {
      note(job, unfinished, JobMessages.abandoned(job, unfinished));
    }
    for (LiveJob sub : job.children()) {
      String message = JobMessages.endedWith(sub, job, "stopped");
      engine.post(sub, new Event.Stop(EndCause.ENCLOSING_JOB, message));
    }
  }

  void killSubJobs(LiveJob job) {
    Enclosure enclosure = job.enclosure();
    job.executor.run("cannot kill job " + job.number, () -> enclosure.signalAll(Pidfd.SIGKILL));
    for (LiveJob sub : job.children()) {
      String message = JobMessages.endedWith(sub, job, "killed");
      engine.post(sub, new Event.Kill(EndCause.ENCLOSING_JOB, message));
    }
  }

  void destroy(LiveJob job) {
    Enclosure enclosure = job.enclosure();
    JobRecord record = job.record;
    job.executor.offload(
        () -> {
          FinalUsage usage =
              enclosure
                  .destroy(DESTROY_MILLIS)
                  .orElseThrow(() -> new IOException("some of it is still there"));
          removeStored(record);
          return usage;
        },
        usage -> destroyed(job, usage),
        error -> {
          if (!job.state().isStuck()) {
            LOG.warn("job {} cannot be removed: {}", job.number, Errors.describe(error));
          }
          engine.post(job, new Event.CleanFailed());
        });
  }

  private void destroyed(LiveJob job, FinalUsage usage) {
    job.total = usage.usage();
    JobMessages.remarksOn(job, usage).forEach(remark -> engine.post(job, remark));
    engine.post(job, new Event.Cleaned());
    JOB_LOG.info(JobMessages.summary(job, usage.usage()));
  }

  void discard(LiveJob job) {
    JobRecord record = job.record;
    job.executor.perform(
        () -> removeStored(record),
        () -> engine.post(job, new Event.Cleaned()),
        error -> {
          LOG.warn("job {} has left files behind: {}", job.number, Errors.describe(error));
          engine.post(job, new Event.Cleaned());
        });
  }

  /** Runs on a worker. The record goes last, so that a crash leaves the rest to the next agent. */
  private void removeStored(JobRecord record) throws IOException {
    if (record.grant() != null) {
      engine.scratch.removeSoon(record);
      for (JobHook hook : engine.hooks) {
        hook.cleanUp(record);
      }
    }
    long number = record.job().number();
    try {
      services.files().remove(number);
    } catch (IOException e) {
      LOG.warn("job {} has left files behind: {}", number, Errors.describe(e));
    }
    services.records().retire(number);
  }

  void reportStuck(LiveJob job) {
    LOG.warn(JobMessages.stuck(job));
  }

  void answerWrapper(LiveJob job) {
    Finish finish = job.finish;
    if (finish == null) {
      return;
    }
    job.finish = null;
    Message done = new Message("done").addAll("message", job.outcome().reasons());
    if (job.state().isStuck()) {
      done.add("message", JobMessages.stuck(job));
    } else if (finish.wantsUsage() && job.total != null) {
      ClassAd ad = describe(job).ad();
      long earlier = engine.allocations().estimates().peak(ad);
      done.addAll("message", UsageReport.of(ad, Math.max(earlier, finish.largestProcessMib())));
    }
    job.outcome().status().ifPresent(status -> done.add("status", status));
    if (JobFacts.isHtcondorJob(job.record.job().ad())) {
      Ending.of(describe(job).cause(), String.join("; ", job.outcome().reasons()))
          .ifPresent(
              ending ->
                  done.add("hold", ending.hold() ? "yes" : "no")
                      .add("reason", ending.reason())
                      .add("subcode", ending.subcode()));
    }
    finish.wrapper().answer(done);
  }

  FinishedJob describe(LiveJob job) {
    JobOutcome outcome = job.outcome();
    FinishedJob.Measured measured = null;
    if (job.total != null) {
      OptionalLong ran =
          outcome.unseen() && outcome.exit() == null
              ? OptionalLong.empty()
              : OptionalLong.of(job.endedAt - job.grant().grantedAt());
      measured = new FinishedJob.Measured(job.use, job.total, ran);
    }
    long ago = (services.clock().bootMillis() - job.endedAt) / 1000;
    String host = engine.machine().host().hostname();
    return new FinishedJob(job.record, host, outcome, measured, services.clock().now() - ago);
  }
}
