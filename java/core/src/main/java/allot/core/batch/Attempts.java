package allot.core.batch;

import allot.core.batch.Segment.Status;
import allot.core.job.EndCause;
import allot.core.lifecycle.Exit;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What starts an attempt of a submitted job, and what follows one. */
public final class Attempts {
  /** So that a job which fails at once does not spend its retries within a moment. */
  private static final long PAUSE_SECONDS = 1;

  /** The job did nothing wrong, and had to give up its slot. */
  private static final Set<EndCause> EVICTIONS =
      Set.of(EndCause.PREEMPTED, EndCause.NO_ROOM, EndCause.DRAINED);

  private Attempts() {}

  public static Segment started(Segment job, String token, String bootId) {
    Status running = new Status.Running(token, bootId, false);
    return job.in(running, job.starts() + 1, job.retries(), job.date());
  }

  /**
   * Whether an attempt may start just before the disk knows of it. Within a boot its record tells,
   * and after a power cut such a job would run again in any case.
   */
  public static boolean mayStartUnstored(Segment job) {
    return job.starts() == 1 && job.batch().rerun();
  }

  /** For an attempt whose command was never let start. It does not count. */
  public static Segment abandoned(Segment job, long notBefore) {
    Status next = isCancelled(job) ? Status.Ended.CANCELLED : new Status.Waiting();
    return job.in(next, job.starts() - 1, job.retries(), notBefore);
  }

  /**
   * The job after an attempt.
   *
   * @param rebooted whether the machine has gone down since the attempt began
   */
  public static Segment ended(
      Segment job, EndCause cause, @Nullable Exit exit, boolean rebooted, long now) {
    Status.Ended end = new Status.Ended(cause, exit);
    if (end.succeeded() || cause == EndCause.CANCELLED || isCancelled(job)) {
      Status last = end.succeeded() ? end : Status.Ended.CANCELLED;
      return job.in(last, job.starts(), job.retries(), now);
    }
    boolean shutDown = rebooted && exit != null && signalIn(cause, exit).isInterruption();
    boolean interrupted = shutDown || cause == EndCause.UNSEEN || EVICTIONS.contains(cause);
    if (interrupted ? !job.batch().rerun() : job.retries() == 0) {
      return job.in(end, job.starts(), job.retries(), now);
    }
    int retries = interrupted ? job.retries() : job.retries() - 1;
    return job.in(new Status.Waiting(), job.starts(), retries, now + PAUSE_SECONDS);
  }

  /** A shell or a JVM that a signal ends exits with 128 more than its number. */
  private static Exit signalIn(EndCause cause, Exit exit) {
    return cause == EndCause.EXITED
        ? new Exit(true, exit.number() - 128)
        : new Exit(cause == EndCause.SIGNAL, exit.number());
  }

  /** A running job has yet to be stopped. */
  public static Segment cancelled(Segment jobs, long now) {
    if (jobs.status() instanceof Status.Running running) {
      return jobs.in(new Status.Running(running.token(), running.bootId(), true));
    }
    return jobs.hasEnded()
        ? jobs
        : jobs.in(Status.Ended.CANCELLED, jobs.starts(), jobs.retries(), now);
  }

  /** Jobs that have ended wait again, with all their retries. */
  public static Segment retried(Segment jobs) {
    return jobs.in(new Status.Waiting(), jobs.starts(), jobs.batch().retries(), 0);
  }

  public static boolean isCancelled(Segment job) {
    return job.status() instanceof Status.Running running && running.cancelled();
  }
}
