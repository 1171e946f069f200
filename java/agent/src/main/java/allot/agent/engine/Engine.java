package allot.agent.engine;

import allot.agent.loop.Clock;
import allot.agent.loop.EventLoop;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.agent.state.ExitFiles;
import allot.agent.state.JobRecord;
import allot.core.job.Suspension;
import allot.core.job.Use;
import allot.core.lifecycle.Attempt;
import allot.core.lifecycle.Effect;
import allot.core.lifecycle.Event;
import allot.core.lifecycle.Exit;
import allot.core.lifecycle.JobOutcome;
import allot.core.lifecycle.Lifecycle;
import allot.core.lifecycle.Transition;
import allot.core.lifecycle.TransitionContext;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Allocations;
import allot.core.slot.Machine;
import allot.linux.process.Pidfd;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The only writer of jobs and allocations. Events come in through {@link #post}, {@link Lifecycle}
 * decides, and the effects go out to the queue, the launcher and the terminator.
 */
public final class Engine {
  final Services services;
  final JobRegistry registry;
  final List<JobHook> hooks = new CopyOnWriteArrayList<>();
  final DeviceGuard devices;
  final JobQueue queue;
  final Launcher launcher;
  final JobTerminator terminator;
  final ScratchRemover scratch;
  @Nullable AttemptSource source;
  final Suspender suspender = new Suspender(this);
  final Resizer resizer = new Resizer(this);

  public Engine(Services services, Machine machine) {
    this.services = services;
    registry = new JobRegistry(machine, services.records().lastEnded(), services.clock());
    devices = new DeviceGuard(this);
    queue = new JobQueue(this);
    launcher = new Launcher(this);
    terminator = new JobTerminator(this);
    scratch = new ScratchRemover(this);
  }

  /** Only before any job is adopted. */
  public void addHook(JobHook hook) {
    hooks.add(hook);
  }

  /** After adoption: from now on jobs are scheduled. */
  public void open() throws IOException {
    scratch.resume();
    devices.follow();
    for (JobHook hook : hooks) {
      hook.open();
    }
    queue.open();
  }

  public void post(LiveJob job, Event event) {
    TransitionContext context =
        new TransitionContext(
            job.number,
            clock().bootMillis(),
            clock().now(),
            machine().settings().killingTimeoutSeconds() * 1000,
            !job.children.isEmpty(),
            job.client != null && job.client.isOpen());
    apply(job, Lifecycle.next(job.attempt, event, context));
  }

  private void apply(LiveJob job, Transition transition) {
    long wakeAt = job.attempt.wakeAt();
    job.attempt = transition.attempt();
    if (job.state().isEnding()) {
      job.endedAt = job.endedAt == 0 ? clock().bootMillis() : job.endedAt;
      job.timers.values().forEach(EventLoop.Timer::cancel);
      job.timers.clear();
    }
    if (job.wakeUp == null || job.attempt.wakeAt() != wakeAt) {
      setWakeUp(job);
    }
    for (Effect effect : transition.effects()) {
      carryOut(job, effect);
    }
  }

  private void carryOut(LiveJob job, Effect effect) {
    switch (effect) {
      case CHARGE -> queue.charge(job);
      case REQUEUE -> queue.requeue(job);
      case DEQUEUE -> registry.unclaim(job.number);
      case TELL_WAITING -> queue.tellAgain(job);
      case SPAWN -> source().spawn(job);
      case PREPARE -> launcher.prepare(job);
      case GO -> launcher.go(job);
      case MONITOR -> launcher.monitor(job);
      case REFUSE -> launcher.refuse(job);
      case APPLY_SUSPENSION -> suspender.apply(job);
      case SAVE -> terminator.saveStop(job);
      case TERMINATE -> terminator.terminate(job);
      case STOP_SUB_JOBS -> terminator.stopSubJobs(job);
      case SCAN -> terminator.scan(job);
      case NAME_SURVIVORS -> terminator.nameSurvivors(job);
      case KILL_SUB_JOBS -> terminator.killSubJobs(job);
      case DESTROY -> terminator.destroy(job);
      case DISCARD -> terminator.discard(job);
      case REPORT_STUCK -> terminator.reportStuck(job);
      case RELEASE -> registry.release(job);
      case ANSWER_WRAPPER -> terminator.answerWrapper(job);
      case PUBLISH -> publish(terminator.describe(job));
      case FORGET -> registry.forget(job);
      case RESCHEDULE -> afterRelease(job);
    }
  }

  private void setWakeUp(LiveJob job) {
    if (job.wakeUp != null) {
      job.wakeUp.cancel();
      job.wakeUp = null;
    }
    if (job.attempt.wakeAt() != Attempt.NEVER) {
      Runnable timeout =
          () -> {
            job.wakeUp = null;
            boolean stopped =
                job.state().hasEnded() && job.supervisor != null && job.supervisor.isStopped();
            post(job, new Event.Timeout(stopped));
          };
      long millis = job.attempt.wakeAt() - clock().bootMillis();
      job.wakeUp = loop().after(millis, timeout);
    }
  }

  private void publish(FinishedJob finished) {
    source().ended(finished, () -> hooks.forEach(hook -> hook.ended(finished)));
  }

  /** The queue of submitted jobs. */
  public AttemptSource source() {
    return Objects.requireNonNull(source);
  }

  private void afterRelease(LiveJob job) {
    resizer.released(job);
    hooks.forEach(hook -> hook.released(job));
    if (job.parent != null && job.parent.children.isEmpty()) {
      post(job.parent, new Event.SubJobsEnded());
    }
    queue.released(job);
  }

  /** Registers a job, which from now on ends when its first process or its wrapper does. */
  LiveJob add(JobRecord record, @Nullable Pidfd process, @Nullable Pidfd supervisor)
      throws IOException {
    LiveJob job = new LiveJob(record, registry.parentOf(record.job()), loop());
    registry.add(job);
    try {
      watch(job, process, supervisor);
      return job;
    } catch (IOException e) {
      registry.release(job);
      registry.forget(job);
      throw e;
    }
  }

  void watch(LiveJob job, @Nullable Pidfd process, @Nullable Pidfd supervisor) throws IOException {
    if (process != null) {
      job.process = new ProcessWatch(process);
      job.process.start(loop(), () -> post(job, new Event.ProcessExited(terminator.isAlone(job))));
    }
    if (supervisor != null) {
      job.supervisor = new ProcessWatch(supervisor);
      job.supervisor.start(loop(), () -> post(job, new Event.WrapperExited()));
    }
  }

  /** Takes over a job of this boot, with those of its two processes that still live. */
  public LiveJob recover(
      JobRecord record,
      @Nullable Pidfd process,
      @Nullable Pidfd supervisor,
      ExitFiles.@Nullable Status left)
      throws IOException {
    LiveJob job = add(record, process, supervisor);
    if (record.grant() == null) {
      queue.keep(job);
    } else {
      launcher.book(job);
    }
    if (left != null && process == null && job.isGranted()) {
      long at = left.dateMillis() - clock().bootDateMillis();
      job.endedAt = Math.max(job.grant().grantedAt(), Math.min(at, clock().bootMillis()));
    }
    JobOutcome known =
        JobOutcome.recovered(record.stop(), left == null ? null : left.exit(), process == null);
    boolean supervised = record.requester().supervisor() != null;
    Suspension suspension = job.isGranted() ? job.claim().suspension() : Suspension.NONE;
    apply(job, Lifecycle.recover(job.isGranted(), supervised, known, suspension));
    return job;
  }

  /** Clears away a job of an earlier boot, before the loop runs. */
  public void retire(JobRecord record, ExitFiles.@Nullable Status left) throws IOException {
    scratch.removeSoon(record);
    services.records().retire(record.job().number());
    Exit exit = left == null ? null : left.exit();
    publish(FinishedJob.unseen(record, exit, machine().host().hostname(), clock().now()));
  }

  /** A wrapper has seen its job exit, and waits to hear why and for the slot to be free. */
  public void finish(Client wrapper, long number, Message finish) {
    terminator.finish(wrapper, number, finish);
  }

  /** All that is known of a job that has ended. */
  public FinishedJob describe(LiveJob job) {
    return terminator.describe(job);
  }

  /** Replaces a job's timer of this purpose. None outlasts the start of its clean-up. */
  public void setTimer(LiveJob job, String purpose, long millis, Runnable action) {
    if (!job.state().isEnding()) {
      EventLoop.Timer earlier = job.timers.put(purpose, loop().after(millis, action));
      if (earlier != null) {
        earlier.cancel();
      }
    }
  }

  public void cancelTimer(LiveJob job, String purpose) {
    EventLoop.Timer timer = job.timers.remove(purpose);
    if (timer != null) {
      timer.cancel();
    }
  }

  /** Samples of use change no state, so they are not events. */
  public void recordUse(LiveJob job, Use use) {
    job.use = use;
    registry.noteMovedProcesses(job);
  }

  public Services services() {
    return services;
  }

  public EventLoop loop() {
    return services.loop();
  }

  public Clock clock() {
    return services.clock();
  }

  public JobRegistry registry() {
    return registry;
  }

  public Resizer resizer() {
    return resizer;
  }

  public JobQueue queue() {
    return queue;
  }

  public Machine machine() {
    return registry.machine();
  }

  public Allocations allocations() {
    return registry.allocations();
  }

  public SchedulerState schedulerState() {
    return registry.schedulerState();
  }

  /** Whether no job holds anything, on the machine or on its disk. */
  public boolean holdsNothing() {
    return allocations().claims().isEmpty() && scratch.isIdle();
  }

  /** Whether no job is left at all: none waits, and every wrapper has had its answer. */
  public boolean isEmpty() {
    return registry.jobs().isEmpty() && scratch.isIdle() && source().isIdle();
  }
}
