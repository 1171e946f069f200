package allot.core.lifecycle;

import static allot.core.lifecycle.Attempt.NEVER;
import static allot.core.lifecycle.Effect.ANSWER_WRAPPER;
import static allot.core.lifecycle.Effect.APPLY_SUSPENSION;
import static allot.core.lifecycle.Effect.CHARGE;
import static allot.core.lifecycle.Effect.DEQUEUE;
import static allot.core.lifecycle.Effect.DESTROY;
import static allot.core.lifecycle.Effect.DISCARD;
import static allot.core.lifecycle.Effect.FORGET;
import static allot.core.lifecycle.Effect.GO;
import static allot.core.lifecycle.Effect.KILL_SUB_JOBS;
import static allot.core.lifecycle.Effect.MONITOR;
import static allot.core.lifecycle.Effect.NAME_SURVIVORS;
import static allot.core.lifecycle.Effect.PREPARE;
import static allot.core.lifecycle.Effect.PUBLISH;
import static allot.core.lifecycle.Effect.REFUSE;
import static allot.core.lifecycle.Effect.RELEASE;
import static allot.core.lifecycle.Effect.REPORT_STUCK;
import static allot.core.lifecycle.Effect.REQUEUE;
import static allot.core.lifecycle.Effect.RESCHEDULE;
import static allot.core.lifecycle.Effect.SAVE;
import static allot.core.lifecycle.Effect.SCAN;
import static allot.core.lifecycle.Effect.STOP_SUB_JOBS;
import static allot.core.lifecycle.Effect.TELL_WAITING;
import static allot.core.lifecycle.Effect.TERMINATE;
import static allot.core.lifecycle.Transition.to;

import allot.core.job.EndCause;
import allot.core.job.ExitStatus;
import allot.core.job.Suspension;
import allot.core.lifecycle.Attempt.Wrapper;
import allot.core.lifecycle.State.Cleaning.Step;
import java.util.OptionalLong;

/**
 * The whole life of a job, as one pure function. It has a method for each state, in their order.
 *
 * <pre>
 * Queued → Charging → Spawning → Preparing → Running → Finishing → Stopping → Cleaning → Ended or Refused
 * </pre>
 *
 * <p>Any state can be skipped but Cleaning, which alone frees the slot.
 */
public final class Lifecycle {
  /** How long the processes that outlive the first may be idle before they are stopped. */
  static final long MOMENT_MILLIS = 2000;

  /** Processes that use this much CPU time in a moment are busy, and get another. */
  static final long BUSY_CPU_MILLIS = 100;

  static final long SCAN_MILLIS = 25;
  static final long RETRY_MILLIS = 1000;
  static final long STUCK_MILLIS = 10_000;

  /** Long enough for a refused process to say why and exit by itself. */
  static final long EXIT_MILLIS = 1000;

  /** A wrapper reports the exit at once, unless someone has stopped it. */
  static final long WRAPPER_MILLIS = 30_000;

  private final Attempt job;
  private final Event event;
  private final TransitionContext context;
  private final long now;

  /** Whether this event is the first news of the end of the job's first process. */
  private final boolean exited;

  private Lifecycle(Attempt before, Event event, TransitionContext context) {
    this.job = withFacts(before, event);
    this.event = event;
    this.context = context;
    this.now = context.now();
    this.exited = before.processAlive() && !job.processAlive();
  }

  public static Transition next(Attempt job, Event event, TransitionContext context) {
    Transition next = new Lifecycle(job, event, context).decide();
    Attempt after = next.attempt();
    boolean staysSuspended =
        after.state() instanceof State.Running || after.state() instanceof State.Preparing;
    if (staysSuspended || !after.suspension().isActive()) {
      return next;
    }
    // A job that is on its way out thaws first, or it could not use its grace.
    Attempt thawed = after.with(after.suspension().ended(context.now()));
    return new Transition(thawed, next.effects()).after(APPLY_SUSPENSION);
  }

  /**
   * A job as an earlier agent recorded it. The death of its process or its wrapper since then
   * follows as an event. A job that was being charged or cleaned up does that again.
   */
  public static Transition recover(
      boolean granted, boolean supervised, JobOutcome outcome, Suspension suspension) {
    Attempt job = Attempt.queued(supervised).with(outcome).with(suspension);
    StopReason stop = outcome.stop();
    if (!granted) {
      return to(job);
    }
    Transition adopted =
        stop == null
            ? to(job.in(new State.Running(false), NEVER), MONITOR)
            : to(job.in(new State.Stopping(stop.killAt()), stop.killAt()), MONITOR);
    // The last agent may have died between the record and the freeze or the thaw.
    return suspension.count() > 0 ? adopted.then(APPLY_SUSPENSION) : adopted;
  }

  /** What an event says of the job is true in every state. */
  private static Attempt withFacts(Attempt job, Event event) {
    if (event instanceof Event.ProcessExited) {
      return job.withoutProcess();
    } else if (event instanceof Event.WrapperExited) {
      return job.with(Wrapper.GONE);
    } else if (event instanceof Event.ExitReported report) {
      JobOutcome outcome = job.outcome().reported(report.exit(), report.interruption());
      return job.withoutProcess().with(Wrapper.ASKING).with(outcome);
    } else if (event instanceof Event.LaunchFailed failure) {
      StopReason reason =
          new StopReason(EndCause.LAUNCH_FAILED, failure.message(), OptionalLong.empty(), 0, 0);
      return job.with(job.outcome().stopped(reason));
    } else if (event instanceof Event.Noted note) {
      return job.with(job.outcome().noted(note.remark(), note.memoryKill()));
    } else if (event instanceof Event.Timeout) {
      return job.in(job.state(), NEVER);
    }
    return job;
  }

  private Transition decide() {
    State state = job.state();
    if (state.isWaiting()) {
      return waiting();
    } else if (state instanceof State.Preparing preparing) {
      return preparing(preparing);
    } else if (state instanceof State.Running running) {
      return running(running);
    } else if (state instanceof State.Finishing finishing) {
      return finishing(finishing);
    } else if (state instanceof State.Stopping stopping) {
      return stopping(stopping);
    } else if (state instanceof State.Cleaning cleaning) {
      return cleaning(cleaning);
    } else if (state instanceof State.Ended ended) {
      return ended(ended.published());
    }
    return state instanceof State.Refused ? refused() : to(job);
  }

  private Transition waiting() {
    boolean queued = job.state() instanceof State.Queued;
    boolean spawning = job.state() instanceof State.Spawning;
    State preparing = new State.Preparing(false, false);
    Transition prepare =
        job.wrapper() == Wrapper.UNSPAWNED
            ? to(job.in(new State.Spawning(), NEVER), Effect.SPAWN)
            : to(job.in(preparing, NEVER), PREPARE);
    if (queued && event instanceof Event.Granted grant) {
      return grant.needsCheck() ? to(job.in(new State.Charging(), NEVER), CHARGE) : prepare;
    } else if (!queued && !spawning && event instanceof Event.Charged answer) {
      return answer.allowed() ? prepare : to(job.in(new State.Queued(), NEVER), REQUEUE);
    } else if (spawning && event instanceof Event.Spawned) {
      return to(job.spawned().in(preparing, NEVER), PREPARE);
    } else if (event instanceof Event.Withdraw && job.wrapper() == Wrapper.UNSPAWNED) {
      return forget().after(RELEASE).then(RESCHEDULE);
    } else if (event instanceof Event.CallerReturned) {
      return to(job, TELL_WAITING);
    }
    Attempt refused;
    if (event instanceof Event.Refuse refusal) {
      refused = refused(EndCause.NOT_STARTED, refusal.status(), refusal.message());
    } else if (event instanceof Event.Stop stop) {
      EndCause cause = stop.cause() == EndCause.CANCELLED ? stop.cause() : EndCause.NOT_STARTED;
      refused = refused(cause, ExitStatus.REFUSED, stop.message());
    } else if (event instanceof Event.Kill kill) {
      refused = refused(EndCause.NOT_STARTED, ExitStatus.REFUSED, kill.message());
    } else if (exited
        || event instanceof Event.WrapperExited
        || event instanceof Event.CallerLost) {
      refused = refused(EndCause.NOT_STARTED, ExitStatus.REFUSED, say("lost its wrapper"));
    } else {
      return to(job);
    }
    return queued ? discard(refused).after(DEQUEUE) : discard(refused);
  }

  private Transition preparing(State.Preparing state) {
    if (event instanceof Event.Prepared) {
      Attempt running = job.in(new State.Running(true), NEVER);
      return state.adopted() ? to(running, GO) : to(running, GO, MONITOR);
    } else if (event instanceof Event.PrepareFailed failure) {
      if (failure.transientFault()) {
        return to(job.in(state, now + RETRY_MILLIS));
      }
      Attempt refused = refused(EndCause.NOT_STARTED, ExitStatus.REFUSED, failure.message());
      // The slot is not free until it has been emptied.
      long killAt = now + EXIT_MILLIS;
      return state.occupied()
          ? to(refused.in(new State.Stopping(killAt), killAt), REFUSE)
          : discard(refused);
    } else if (event instanceof Event.Timeout) {
      return to(job, PREPARE);
    }
    return exited || event instanceof Event.WrapperExited ? clean(job) : stopOrKill();
  }

  private Transition running(State.Running state) {
    if (event instanceof Event.CallerReturned) {
      // It never heard its answer. A job that has sub-jobs has started, and needs no new limits.
      return state.confirmed() || context.hasSubJobs()
          ? to(job, GO)
          : to(job.in(new State.Preparing(true, true), NEVER), PREPARE);
    } else if (exited) {
      long latest = now + context.graceMillis();
      State finishing = new State.Finishing(latest, now + MOMENT_MILLIS, -1);
      return isAlone() ? clean(job) : to(job.in(finishing, latest), SCAN);
    } else if (event instanceof Event.Suspend suspend) {
      return suspended(job.suspension().with(suspend.cause(), true, now));
    } else if (event instanceof Event.Resume resume) {
      return suspended(job.suspension().with(resume.cause(), false, now));
    }
    return event instanceof Event.WrapperExited ? wrapperKilled() : stopOrKill();
  }

  private Transition suspended(Suspension next) {
    return next.equals(job.suspension()) ? to(job) : to(job.with(next), APPLY_SUSPENSION);
  }

  private Transition finishing(State.Finishing state) {
    if (event instanceof Event.Timeout) {
      return now >= state.latest() ? stop(job) : to(job.in(state, state.latest()), SCAN);
    }
    if (!(event instanceof Event.Scanned scan)) {
      // Before the first scan nothing may be left to stop, and the job keeps its own outcome.
      return event instanceof Event.Stop && state.cpuMillis() < 0 ? stop(job) : stopOrKill();
    }
    if (scan.processes() == 0) {
      return clean(job);
    }
    JobOutcome outcome = job.outcome();
    // The wrapper saw the exit, and has since been ended or has given up on an absent agent.
    boolean wrapperLeft = job.wrapper() == Wrapper.GONE && outcome.exit() != null;
    // A handler may be answering a SIGTERM that nobody was there to report.
    boolean maybeSaving =
        scan.catchSigterm() && (job.wrapper() == Wrapper.NONE || wrapperLeft || outcome.unseen());
    boolean wrapperKilled = job.wrapper() == Wrapper.GONE && !(wrapperLeft && outcome.unseen());
    if (!maybeSaving && (outcome.wasInterrupted() || wrapperKilled)) {
      return stop(job);
    }
    long momentEnd = state.momentEnd();
    long cpuMillis = state.cpuMillis() < 0 ? scan.cpuMillis() : state.cpuMillis();
    if (now >= momentEnd) {
      boolean busy = scan.inIo() || Math.abs(scan.cpuMillis() - cpuMillis) >= BUSY_CPU_MILLIS;
      if (!busy && !maybeSaving) {
        return stop(job);
      }
      momentEnd = now + MOMENT_MILLIS;
      cpuMillis = scan.cpuMillis();
    }
    State next = new State.Finishing(state.latest(), momentEnd, cpuMillis);
    return to(job.in(next, nextScan(state.latest())));
  }

  private Transition stopping(State.Stopping state) {
    if (event instanceof Event.Timeout && now >= state.killAt()) {
      return clean(job).after(NAME_SURVIVORS);
    } else if (exited || event instanceof Event.Timeout) {
      return isAlone() ? clean(job) : to(job.in(state, state.killAt()), SCAN);
    } else if (event instanceof Event.Scanned scan) {
      return scan.processes() == 0 ? clean(job) : to(job.in(state, nextScan(state.killAt())));
    } else if (event instanceof Event.WrapperExited && job.processAlive()) {
      return wrapperKilled();
    }
    return event instanceof Event.Stop ? to(job) : stopOrKill();
  }

  private Transition cleaning(State.Cleaning state) {
    Step step = state.step();
    if (event instanceof Event.Cleaned && step == Step.DISCARD) {
      return refused().after(RELEASE, PUBLISH).then(RESCHEDULE);
    } else if (event instanceof Event.Cleaned && step == Step.DESTROY) {
      return ended(false).after(RELEASE).then(RESCHEDULE);
    } else if (event instanceof Event.CleanFailed && step == Step.DESTROY) {
      State paused = new State.Cleaning(Step.PAUSE, state.since(), state.stuck());
      return to(job.in(paused, now + RETRY_MILLIS));
    } else if (event instanceof Event.CallerReturned && step != Step.DISCARD) {
      return to(job, REFUSE);
    }
    boolean timeout = event instanceof Event.Timeout;
    boolean resumes =
        (timeout && step == Step.PAUSE)
            || (event instanceof Event.SubJobsEnded && step == Step.SUB_JOBS);
    long stuckAt = state.since() + STUCK_MILLIS;
    boolean stuck = state.stuck() || (timeout && now >= stuckAt);
    boolean answers = stuck && job.wrapper() == Wrapper.ASKING;
    Attempt next =
        job.with(answers ? Wrapper.GONE : job.wrapper())
            .in(
                new State.Cleaning(resumes ? Step.DESTROY : step, state.since(), stuck),
                !timeout ? job.wakeAt() : stuck ? NEVER : stuckAt);
    Transition done = stuck && !state.stuck() ? to(next, REPORT_STUCK) : to(next);
    done = answers ? done.then(ANSWER_WRAPPER) : done;
    return resumes ? done.then(DESTROY) : done;
  }

  private Transition ended(boolean published) {
    Effect[] publish = published ? new Effect[0] : new Effect[] {PUBLISH};
    Attempt awaiting = job.in(new State.Ended(published), now + WRAPPER_MILLIS);
    if (job.wrapper() != Wrapper.SUPERVISING) {
      return forget().after(publish);
    } else if (event instanceof Event.Timeout timeout) {
      Attempt later = job.in(new State.Ended(true), awaiting.wakeAt());
      return (timeout.wrapperStopped() ? to(later) : forget()).after(publish);
    } else if (event instanceof Event.CallerReturned) {
      return to(job, REFUSE);
    }
    return to(job.state() instanceof State.Ended ? job : awaiting);
  }

  private Transition refused() {
    if (context.callerConnected()) {
      return forget().after(REFUSE);
    }
    return job.processAlive() ? to(job.in(new State.Refused(), NEVER)) : forget();
  }

  /** What a job that has a slot does with the events that its state has no rule of its own for. */
  private Transition stopOrKill() {
    if (event instanceof Event.Stop stop) {
      return stop(stopped(stop.cause(), stop.message(), context.graceMillis())).after(SAVE, REFUSE);
    } else if (event instanceof Event.Kill kill) {
      return job.outcome().stop() == null
          ? clean(stopped(kill.cause(), kill.message(), 0)).after(SAVE, REFUSE)
          : clean(job.with(job.outcome().noted(kill.message(), null)));
    }
    boolean tooLate = !(job.state() instanceof State.Preparing);
    return event instanceof Event.CallerReturned && tooLate ? to(job, REFUSE) : to(job);
  }

  private Transition stop(Attempt stopped) {
    long killAt = now + context.graceMillis();
    long wakeAt = stopped.processAlive() ? killAt : nextScan(killAt);
    return to(stopped.in(new State.Stopping(killAt), wakeAt), TERMINATE, STOP_SUB_JOBS);
  }

  private Transition wrapperKilled() {
    return clean(job.with(job.outcome().noted(say("was killed, since its wrapper was"), null)));
  }

  private Transition clean(Attempt over) {
    Step step = context.hasSubJobs() ? Step.SUB_JOBS : Step.DESTROY;
    Attempt cleaning = over.in(new State.Cleaning(step, now, false), now + STUCK_MILLIS);
    return to(cleaning, context.hasSubJobs() ? KILL_SUB_JOBS : DESTROY);
  }

  private Transition discard(Attempt refused) {
    return to(refused.in(new State.Cleaning(Step.DISCARD, now, false), NEVER), DISCARD);
  }

  private Transition forget() {
    Attempt forgotten = job.in(new State.Forgotten(), NEVER);
    return job.wrapper() == Wrapper.ASKING
        ? to(forgotten.with(Wrapper.GONE), ANSWER_WRAPPER, FORGET)
        : to(forgotten, FORGET);
  }

  private boolean isAlone() {
    return (event instanceof Event.ProcessExited exit && exit.alone())
        || (event instanceof Event.ExitReported report && report.alone());
  }

  private long nextScan(long latest) {
    return Math.min(now + SCAN_MILLIS, latest);
  }

  private Attempt refused(EndCause cause, int status, String message) {
    StopReason reason =
        new StopReason(cause, message, OptionalLong.of(status), now, context.date());
    return job.with(job.outcome().stopped(reason));
  }

  private Attempt stopped(EndCause cause, String message, long graceMillis) {
    StopReason reason =
        new StopReason(cause, message, cause.exitStatus(), now + graceMillis, context.date());
    return job.with(job.outcome().stopped(reason));
  }

  private String say(String predicate) {
    return "job " + context.job() + " " + predicate;
  }
}
