package allot.agent.engine;

import allot.agent.protocol.Message;
import allot.agent.state.JobFiles;
import allot.core.htcondor.JobFacts;
import allot.core.job.InteractiveJobs;
import allot.core.job.Preemptible;
import allot.core.lifecycle.State;
import allot.core.resource.Gpus;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import allot.core.submit.Durations;
import allot.core.submit.Moments;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessId;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a running job's owner is told. It goes into a file that the wrapper copies to its standard
 * error, so the agent never writes to a user's terminal or log.
 */
public record JobNotices(Engine engine) {
  private static final Logger LOG = LoggerFactory.getLogger(JobNotices.class);

  /** The one signal that a wrapper does not pass on to its job. */
  private static final int SIGCHLD = 17;

  public void tell(LiveJob job, String notice) {
    LOG.info(notice);
    show(job, notice);
  }

  private void show(LiveJob job, String notice) {
    JobFiles files = engine.services().files();
    ProcessId wrapper = job.record().requester().supervisor();
    job.executor()
        .run(
            "cannot warn job " + job.number,
            () -> {
              files.addNotice(job.number, notice);
              if (wrapper != null) {
                Pidfd.trySignal(wrapper, SIGCHLD);
              }
            });
  }

  /** A wrapper says why at the end, but a shell ignores SIGTERM, and some jobs have no wrapper. */
  void stopping(LiveJob job, String reason) {
    if (job.state() instanceof State.Stopping && isInteractive(job)) {
      long grace = engine.machine().settings().killingTimeoutSeconds();
      show(job, reason + "; what is left of it in " + Durations.format(grace) + " will be killed");
    } else if (job.record().requester().supervisor() == null && areExpectedFor(job)) {
      show(job, reason);
    }
  }

  /** Adds to the message that starts a job. */
  void brief(LiveJob job, Message go) {
    if (job.record().requester().supervisor() != null || areExpectedFor(job)) {
      go.add("notice_file", engine.services().files().notices(job.number));
    }
    if (JobFacts.isHtcondorJob(job.record().job().ad())) {
      go.add("stop_file", engine.services().files().stopFile(job.number));
    }
    if (isInteractive(job)) {
      go.add("notice", greeting(job));
    }
  }

  /** Under {@code allot exec} they cost a process, so other jobs go without. */
  private boolean areExpectedFor(LiveJob job) {
    return isInteractive(job) || mayLoseIdleCards(job);
  }

  private static boolean isInteractive(LiveJob job) {
    return InteractiveJobs.isInteractive(job.record().job().ad());
  }

  public boolean mayLoseIdleCards(LiveJob job) {
    return job.parent == null
        && engine.machine().settings().lending().gpuIdleSeconds() > 0
        && job.claim().share().ids().keySet().stream().anyMatch(Quantities::isGpu);
  }

  /** What a shell holds, and until when. */
  private String greeting(LiveJob job) {
    String text = "job " + job.number + " holds " + contents(job.claim().share());
    if (job.grant().deadline().isEmpty()) {
      text += " until it exits";
    } else {
      long left = job.grant().deadline().getAsLong() - engine.clock().bootMillis();
      text += " until " + moment(left);
    }
    if (Preemptible.is(job.record().job())) {
      return text + "; it ends earlier if another job needs its room";
    }
    String idle = Durations.format(engine.machine().settings().lending().gpuIdleSeconds());
    return mayLoseIdleCards(job)
        ? text
            + "; it ends earlier if it uses no GPU for "
            + idle
            + " and another job waits for one"
        : text;
  }

  /** As in {@code 2030-01-31 18:00:00, in 2h}. */
  public String moment(long millisFromNow) {
    long seconds = Math.max(0, Math.round(millisFromNow / 1000.0));
    return Moments.format(engine.clock().now() + seconds, ZoneId.systemDefault())
        + ", in "
        + Durations.format(seconds);
  }

  private static String contents(Share share) {
    List<String> parts = new ArrayList<>();
    for (String resource : share.amounts().names()) {
      long thousandths = share.thousandthsOf(resource);
      List<String> ids = share.idsOf(resource);
      String amount =
          Quantities.isGpu(resource)
              ? Gpus.format(thousandths) + (thousandths > Share.WHOLE ? " GPUs" : " GPU")
              : Quantities.phrase(resource, share.amounts().get(resource));
      if (thousandths > 0) {
        parts.add(ids.isEmpty() ? amount : amount + " (" + String.join(", ", ids) + ")");
      }
    }
    return String.join(", ", parts);
  }
}
