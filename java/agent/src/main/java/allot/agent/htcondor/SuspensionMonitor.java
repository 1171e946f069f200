package allot.agent.htcondor;

import allot.agent.engine.Engine;
import allot.agent.engine.JobHook;
import allot.agent.engine.LiveJob;
import allot.agent.state.JobRecord;
import allot.core.htcondor.JobFacts;
import allot.core.job.Suspension;
import allot.core.lifecycle.Event;
import allot.linux.cgroup.Freezer;
import allot.linux.enforce.Enclosure;
import allot.linux.process.ProcessId;
import allot.linux.process.ProcessStat;
import java.io.IOException;
import java.util.Objects;

/** Stops the clock of a job that HTCondor has suspended, which it does without calling any hook. */
public record SuspensionMonitor(Engine engine) implements JobHook {
  private static final long PERIOD_MILLIS = 1000;

  @Override
  public void running(LiveJob job) {
    if (JobFacts.isHtcondorJob(job.record().job().ad())) {
      engine.setTimer(job, "htcondor suspension", PERIOD_MILLIS, () -> look(job));
    }
  }

  private void look(LiveJob job) {
    JobRecord.Requester requester = job.record().requester();
    ProcessId first = Objects.requireNonNullElse(requester.supervisor(), requester.process());
    Enclosure enclosure = job.enclosure();
    Suspension.Cause cause = Suspension.Cause.EXTERNAL;
    engine
        .loop()
        .offload(
            () -> standsStill(first, enclosure),
            still -> {
              if (still != job.suspension().causes().contains(cause)) {
                engine.post(job, still ? new Event.Suspend(cause) : new Event.Resume(cause));
              }
              running(job);
            },
            // The next sample of its use meets the same error, and reports it.
            error -> running(job));
  }

  /** All of them, or a job could stop its clock by stopping its wrapper. */
  private static boolean standsStill(ProcessId first, Enclosure enclosure) throws IOException {
    ProcessStat started = ProcessStat.read(first);
    return started != null
        && isHalted(started)
        && enclosure.findAll().stream().allMatch(SuspensionMonitor::isHalted);
  }

  private static boolean isHalted(ProcessStat process) {
    return process.isStopped() || Freezer.holds(process.pid());
  }
}
