package allot.agent.engine;

import allot.agent.state.JobRecord;
import allot.core.job.EndCause;
import allot.core.job.JobAds;
import allot.linux.process.Pidfd;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Works out how a job ended, and tells the listener once. */
final class Endings {
  /** A wrapper reports the exit status at once, unless someone has stopped it. */
  private static final long WRAPPER_MILLIS = 10_000;

  private final Services services;
  private final JobRegistry registry;

  Endings(Services services, JobRegistry registry) {
    this.services = services;
    this.registry = registry;
  }

  void announce(LiveJob job) {
    if (!job.announced) {
      job.announced = true;
      job.cancelTimers();
      services.listener().ended(describe(job, hostname()));
    }
  }

  /** For a job whose slot is free, but whose wrapper has yet to say how it exited. */
  void announceSoon(LiveJob job) {
    if (!job.announced) {
      job.setAlarm(services.loop().after(WRAPPER_MILLIS, () -> announce(job)));
    }
  }

  /** For a job of an earlier boot. */
  void announceUnseen(JobRecord record) {
    services.listener().ended(FinishedJob.unseen(record, hostname()));
  }

  private String hostname() {
    return registry.machine().host().hostname();
  }

  static FinishedJob describe(LiveJob job, String hostname) {
    List<String> reasons = new ArrayList<>();
    JobRecord.Stop stop = job.record.stop();
    if (stop != null) {
      reasons.add(stop.message());
    } else if (job.refusal != null) {
      reasons.addAll(job.refusal.all("message"));
    }
    reasons.addAll(job.remarks);
    FinishedJob.Measured measured = null;
    if (job.total != null) {
      OptionalLong ran =
          endedUnseen(job)
              ? OptionalLong.empty()
              : OptionalLong.of(job.endedAt - job.grant().grantedAt());
      measured = new FinishedJob.Measured(job.use, job.total, ran, job.memoryKill);
    }
    return new FinishedJob(
        job.record, hostname, causeOf(job), reasons, job.exit, measured, Services.now());
  }

  private static EndCause causeOf(LiveJob job) {
    JobRecord.Stop stop = job.record.stop();
    FinishedJob.Exit exit = job.exit;
    boolean killed = exit != null && exit.bySignal() && exit.number() == Pidfd.SIGKILL;
    if (stop != null) {
      return stop.cause();
    }
    if (job.total == null) {
      return job.endedBy == EndCause.CANCELLED ? EndCause.CANCELLED : EndCause.NOT_STARTED;
    }
    if (job.memoryKill != null && (killed || JobAds.oomKillsWholeJob(job.record.job().ad()))) {
      return job.memoryKill;
    }
    if (endedUnseen(job)) {
      return EndCause.UNSEEN;
    }
    if (job.endedBy != null && (exit == null || killed)) {
      return job.endedBy;
    }
    if (exit == null) {
      return EndCause.ENDED;
    }
    return exit.bySignal() ? EndCause.SIGNAL : EndCause.EXITED;
  }

  /** A wrapper tries for only a few seconds, so one that was heard has only just seen the end. */
  private static boolean endedUnseen(LiveJob job) {
    return job.process == null && job.exit == null;
  }
}
