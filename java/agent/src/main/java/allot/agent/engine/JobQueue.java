package allot.agent.engine;

import allot.agent.loop.EventLoop;
import allot.agent.protocol.ExitStatus;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.core.job.Job;
import allot.core.quota.Meter;
import allot.core.schedule.AdmissionPause;
import allot.core.schedule.Backlog;
import allot.core.schedule.Calendar;
import allot.core.schedule.Decision;
import allot.core.schedule.DecisionEvaluator;
import allot.core.schedule.Drain;
import allot.core.schedule.Scheduler;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Claim;
import allot.linux.process.Self;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps waiting jobs, and starts them when the scheduler and the gate say so. */
final class JobQueue {
  /** The calendar is looked at this often whatever its timers say, since the clock may jump. */
  private static final long CALENDAR_SECONDS = 30;

  private static final String AT_THE_GATE = "it has a slot, and is asking the pool for its quota";

  private final Services services;
  private final JobRegistry registry;
  private final Launcher launcher;
  private final JobTerminator terminator;
  private final DrainMonitor drainMonitor;
  private final StoppedWaiters stopped;
  private Consumer<Drain> whenDrained = drain -> {};

  /** Jobs that are being adopted may yet be on the books, so until then nothing is scheduled. */
  private boolean open;

  /** START can depend on the time, so it is asked again while anything waits. */
  private EventLoop.@Nullable Timer nextPass;

  private long nextPassAt;

  /** Counts the times that waiting jobs have been found unable to start. */
  private long judgements;

  private boolean passOwed;

  JobQueue(Services services, JobRegistry registry, Launcher launcher, JobTerminator terminator) {
    this.services = services;
    this.registry = registry;
    this.launcher = launcher;
    this.terminator = terminator;
    this.drainMonitor = new DrainMonitor(services, registry, terminator);
    this.stopped = new StoppedWaiters(services.loop(), registry, this::schedule);
  }

  void open() {
    open = true;
    schedule();
  }

  void hold(AdmissionPause hold) {
    registry.change(schedulerState -> schedulerState.with(hold));
    schedule();
  }

  void follow(Calendar calendar, Consumer<Drain> drained) {
    whenDrained = drained;
    registry.change(schedulerState -> schedulerState.with(calendar));
    schedule();
  }

  /** A job has left the queue or the books, which may let others start. */
  void released(LiveJob job) {
    if (job.bookedAtJudgement < 0 && job.record.grant() == null) {
      // Thousands may give up together, and one pass does for all.
      if (!passOwed) {
        passOwed = true;
        services.loop().after(0, this::payOwedPass);
      }
    } else if (job.bookedAtJudgement != judgements
        || registry.schedulerState().calendar().drain().isPresent()) {
      // Otherwise it came and went since the last judgement, and frees nothing that this lacked.
      schedule();
    }
  }

  private void payOwedPass() {
    if (passOwed) {
      schedule();
    }
  }

  Decision decide(Job job) {
    if (registry.job(job.number()) == null) {
      payOwedPass(); // or a newcomer could take what is due to an older job
    }
    DecisionEvaluator evaluator = new DecisionEvaluator(registry.schedulerState(), Services.now());
    Decision decision = evaluator.on(job);
    registry.change(schedulerState -> evaluator.schedulerState());
    return decision;
  }

  /** Books a job's claim, and launches it unless the gate sends it back. */
  void start(LiveJob job, Claim claim) {
    registry.claim(claim);
    job.bookedAtJudgement = judgements;
    PoolQuotaCheck gate = registry.gate();
    SortedMap<Meter, Long> charges = registry.allocations().chargesOf(job.number);
    Map<Meter, Long> caps =
        gate == null ? Map.of() : registry.allocations().quotaUsage().capsOn(charges.keySet());
    if (gate == null || caps.isEmpty()) {
      launch(job, claim);
    } else {
      gate.ask(
          job.number, charges, caps, yes -> services.loop().post(() -> answered(job, claim, yes)));
    }
  }

  private void launch(LiveJob job, Claim claim) {
    launcher.launch(job, claim);
    if (registry.schedulerState().calendar().drain().isPresent()) {
      drainMonitor.review();
    }
  }

  private void answered(LiveJob job, Claim claim, boolean yes) {
    if (job.stage != LiveJob.Stage.WAITING) {
      return;
    }
    if (yes) {
      launch(job, claim);
      return;
    }
    registry.unclaim(job.number);
    Decision decision = decide(job.record.job());
    if (decision instanceof Decision.Refuse refusal && !job.queued) {
      terminator.withdraw(
          job, ExitStatus.REFUSED, "this job can never run here: " + refusal.reason());
    } else if (decision instanceof Decision.Start again) {
      start(job, again.claim());
    } else if (job.noWait) {
      terminator.withdraw(job, ExitStatus.NOT_NOW, "cannot start now: " + decision.reason());
    } else if (job.queued) {
      registry.change(schedulerState -> schedulerState.queued(job.record.job()));
      stopped.watch();
    } else {
      enqueue(job, decision.reason());
    }
    schedule();
  }

  /** Records a new job's place, and only then tells its client that it waits. */
  void enqueue(LiveJob job, String reason) {
    JobRecord record = job.record;
    job.executor.offload(
        () -> {
          services.records().write(record);
          return record;
        },
        written -> tell(job, reason),
        error -> {
          if (job.stage == LiveJob.Stage.WAITING) {
            terminator.withdraw(
                job, ExitStatus.REFUSED, "cannot record the job: " + JobMessages.cause(error));
          }
        });
    keep(job);
    if (registry.schedulerState().wouldReserveFor(record.job(), Services.now())) {
      schedule();
    }
  }

  /** Puts a job in the queue, and looks after it there. */
  void keep(LiveJob job) {
    job.queued = true;
    judgements++;
    registry.change(schedulerState -> schedulerState.queued(job.record.job()));
    if (job.record.waitUntil().isPresent()) {
      job.setAlarm(services.loop().after(millisLeft(job), () -> giveUp(job)));
    }
    stopped.watch();
    passLater();
  }

  void tell(LiveJob job, String reason) {
    if (job.stage == LiveJob.Stage.WAITING && job.client != null) {
      Message waiting =
          new Message("waiting")
              .add("job", job.number)
              .addAll("notice", job.notices)
              .add("notice", "job " + job.number + " is waiting: " + reason);
      if (job.record.waitUntil().isPresent()) {
        waiting.add("timeout_ms", millisLeft(job));
      }
      job.notices.clear();
      job.client.send(waiting);
    }
  }

  private static long millisLeft(LiveJob job) {
    return Math.max(0, job.record.waitUntil().orElse(0) - Self.bootMillis());
  }

  private void giveUp(LiveJob job) {
    terminator.withdraw(
        job,
        ExitStatus.NOT_NOW,
        "job " + job.number + " did not start within --wait: " + reasonFor(job));
  }

  String reasonFor(LiveJob job) {
    return reasonFor(
        job.record.job(), new DecisionEvaluator(registry.schedulerState(), Services.now()));
  }

  static String reasonFor(Job job, DecisionEvaluator evaluator) {
    return evaluator.schedulerState().allocations().claimOf(job.number()) != null
        ? AT_THE_GATE
        : reasonToWait(evaluator.on(job));
  }

  private static String reasonToWait(Decision decision) {
    return decision instanceof Decision.Refuse
        ? "it cannot run until the configuration or the machine changes: " + decision.reason()
        : decision.reason();
  }

  void schedule() {
    if (!open) {
      return;
    }
    passOwed = false;
    Optional<Drain> drain = registry.schedulerState().calendar().drain();
    Scheduler.Pass pass = Scheduler.pass(registry.schedulerState(), Services.now());
    while (stopped.suspendIfAnyOf(pass.started())) {
      pass = Scheduler.pass(registry.schedulerState(), Services.now());
    }
    SchedulerState after = pass.schedulerState();
    registry.change(schedulerState -> after);
    for (Claim claim : pass.started()) {
      start(Objects.requireNonNull(registry.job(claim.job().number())), claim);
    }
    judgements++;
    if (drain.isPresent() && registry.schedulerState().calendar().drain().isEmpty()) {
      whenDrained.accept(drain.get());
    }
    drainMonitor.review();
    passLater();
  }

  private void passLater() {
    long now = ClockJumps.nowMillis();
    long wait = Long.MAX_VALUE;
    if (!registry.schedulerState().backlog().isEmpty()) {
      wait = registry.machine().settings().pollingIntervalSeconds() * 1000;
    }
    OptionalLong change = registry.schedulerState().calendar().nextChange(now / 1000);
    if (change.isPresent()) {
      wait = Math.min(wait, Math.min(CALENDAR_SECONDS * 1000, change.getAsLong() * 1000 - now));
    }
    if (wait == Long.MAX_VALUE || (nextPass != null && nextPassAt <= Self.bootMillis() + wait)) {
      return;
    }
    if (nextPass != null) {
      nextPass.cancel();
    }
    nextPassAt = Self.bootMillis() + wait;
    nextPass =
        services
            .loop()
            .after(
                wait,
                () -> {
                  nextPass = null;
                  schedule();
                });
  }

  /** Tells the jobs that a change has left unable ever to run, and returns a warning if any is. */
  Optional<String> reportUnrunnable() {
    Backlog backlog = registry.schedulerState().backlog();
    DecisionEvaluator evaluator = new DecisionEvaluator(registry.schedulerState(), Services.now());
    List<String> found = new ArrayList<>();
    for (Job job : backlog.jobs()) {
      if (evaluator.on(job) instanceof Decision.Refuse refusal) {
        found.add("job " + job.number() + ": " + refusal.reason());
        // A stopped process reads nothing, and its connection must not fill.
        if (!backlog.isSuspended(job.number())) {
          tell(Objects.requireNonNull(registry.job(job.number())), reasonToWait(refusal));
        }
      }
    }
    return found.stream()
        .findFirst()
        .map(
            first ->
                "%s waiting %s can never run as things are, but will stay in the queue (%s)"
                    .formatted(found.size(), found.size() == 1 ? "job" : "jobs", first));
  }
}
