package allot.agent.engine;

import allot.agent.loop.Errors;
import allot.agent.loop.EventLoop;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.core.InputException;
import allot.core.htcondor.JobFacts;
import allot.core.job.ExitStatus;
import allot.core.job.Job;
import allot.core.lifecycle.Event;
import allot.core.quota.Meter;
import allot.core.schedule.AdmissionPause;
import allot.core.schedule.Backlog;
import allot.core.schedule.Calendar;
import allot.core.schedule.Decision;
import allot.core.schedule.DecisionEvaluator;
import allot.core.schedule.Drain;
import allot.core.schedule.Preemption;
import allot.core.schedule.RecentUse;
import allot.core.schedule.Scheduler;
import allot.core.schedule.SchedulerState;
import allot.core.schedule.SubmitRequirements;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps waiting jobs, and grants them slots when the scheduler says so. */
public final class JobQueue {
  /** The calendar is looked at this often whatever its timers say, since the clock may jump. */
  private static final long CALENDAR_SECONDS = 30;

  private static final String CHARGING =
      "it has a slot, and is waiting for a check of its cards or of the pool's quota";

  private final JobRegistry registry;
  private final Engine engine;
  private final StoppedWaiters stopped;
  private @Nullable GrantCheck grantCheck;
  private Consumer<Drain> whenDrained = drain -> {};
  private Supplier<Map<Long, Preemption.Condition>> conditions = Map::of;

  /** Jobs that are being adopted may yet be booked, so until then nothing is scheduled. */
  private boolean open;

  /** START can depend on the time, so it is asked again while anything waits. */
  private final EventLoop.Timer nextPass;

  private long nextPassAt;

  /** Counts the scheduler's passes and the jobs queued: each found that some must wait. */
  private long judgements;

  private boolean passOwed;

  JobQueue(Engine engine) {
    this.engine = engine;
    this.registry = engine.registry;
    this.stopped = new StoppedWaiters(engine);
    this.nextPass = engine.loop().timer(this::schedule);
  }

  void open() {
    open = true;
    schedule();
  }

  void hold(AdmissionPause hold) {
    registry.change(schedulerState -> schedulerState.with(hold));
    schedule();
  }

  /** Takes over users' recent use, before any job is adopted. */
  public void remember(RecentUse use, Runnable whenChanged) {
    registry.change(schedulerState -> schedulerState.with(use));
    registry.whenUseChanges = whenChanged;
  }

  public void checkGrantsWith(GrantCheck check) {
    grantCheck = check;
  }

  /** Asked before each pass, for the running jobs that could give up their room. */
  public void observeWith(Supplier<Map<Long, Preemption.Condition>> source) {
    conditions = source;
  }

  public void usePool(PoolQuotaCheck check) {
    registry.poolCheck = check;
  }

  /** Goes on under this drain and these reservations, and says when a drain ends by itself. */
  public void follow(Calendar calendar, Consumer<Drain> drained) {
    whenDrained = drained;
    registry.change(schedulerState -> schedulerState.with(calendar));
    schedule();
  }

  /** A job has left the queue or its slot, which may let others start. */
  void released(LiveJob job) {
    if (job.bookedAtJudgement < 0 && job.record.grant() == null) {
      // Thousands may give up together, and one pass does for all.
      scheduleSoon();
    } else if (job.bookedAtJudgement != judgements
        || registry.schedulerState().calendar().drain().isPresent()) {
      // A job that started after the last pass frees only what that pass found too little.
      schedule();
    }
  }

  /** One pass for all the changes of this moment, and before any newcomer is admitted. */
  public void scheduleSoon() {
    if (!passOwed) {
      passOwed = true;
      engine.loop().after(0, this::payOwedPass);
    }
  }

  private void payOwedPass() {
    if (passOwed) {
      schedule();
    }
  }

  DecisionEvaluator evaluator() {
    return new DecisionEvaluator(registry.schedulerState(), engine.clock().now());
  }

  Decision decide(Job job) {
    if (registry.job(job.number()) == null) {
      payOwedPass(); // or a newcomer could take what is due to an older job
    }
    DecisionEvaluator evaluator = evaluator();
    Decision decision = evaluator.on(job);
    registry.change(schedulerState -> evaluator.schedulerState());
    return decision;
  }

  void grant(LiveJob job, Claim claim) {
    registry.claim(claim);
    job.bookedAtJudgement = judgements;
    boolean checked = grantCheck != null && grantCheck.appliesTo(claim);
    engine.post(job, new Event.Granted(checked || isUnderPoolCap(job)));
  }

  private boolean isUnderPoolCap(LiveJob job) {
    return registry.poolCheck != null && !capsOn(job).isEmpty();
  }

  /** Gives a job that waits another request. It keeps its age, but not its reservation. */
  public void amend(LiveJob job, Job changed) throws InputException {
    SubmitRequirements.check(changed, registry.allocations(), engine.clock().now());
    if (evaluator().on(changed) instanceof Decision.Refuse refusal) {
      throw new InputException("it could never run here: " + refusal.reason());
    }
    registry.unclaim(job.number);
    JobRecord record = job.record.with(changed);
    registry.amend(job, record);
    job.executor.run(
        "cannot record job " + job.number, () -> engine.services.records().write(record));
    scheduleSoon();
  }

  private Map<Meter, Long> capsOn(LiveJob job) {
    Allocations allocations = registry.allocations();
    return allocations.quotaUsage().capsOn(allocations.chargesOf(job.number).keySet());
  }

  /** The grant is checked first, so that the pool is charged only for a job that can start. */
  @SuppressWarnings("ReferenceEquality") // an equal claim would be a later grant
  void charge(LiveJob job) {
    Claim claim = Objects.requireNonNull(registry.allocations().claimOf(job.number));
    if (grantCheck == null || !grantCheck.appliesTo(claim)) {
      askPool(job);
      return;
    }
    grantCheck.check(
        claim,
        usable -> {
          if (registry.allocations().claimOf(job.number) != claim) {
            return;
          }
          if (usable && isUnderPoolCap(job)) {
            askPool(job);
          } else {
            engine.post(job, new Event.Charged(usable));
          }
        });
  }

  private void askPool(LiveJob job) {
    Consumer<Boolean> answer =
        yes -> engine.loop().post(() -> engine.post(job, new Event.Charged(yes)));
    Objects.requireNonNull(registry.poolCheck)
        .ask(job.number, registry.allocations().chargesOf(job.number), capsOn(job), answer);
  }

  void requeue(LiveJob job) {
    registry.unclaim(job.number);
    Decision decision = decide(job.record.job());
    if (decision instanceof Decision.Refuse refusal && !job.queued) {
      refuse(job, ExitStatus.REFUSED, "this job can never run here: " + refusal.reason());
    } else if (decision instanceof Decision.Start again) {
      grant(job, again.claim());
    } else if (job.noWait) {
      refuse(job, ExitStatus.NOT_NOW, "cannot start now: " + decision.reason());
    } else if (job.queued) {
      keep(job);
    } else {
      enqueue(job, decision.reason());
    }
    schedule();
  }

  private void refuse(LiveJob job, int status, String message) {
    engine.post(job, new Event.Refuse(status, message));
  }

  /** Records a new job's place, and only then tells its client that it waits. */
  void enqueue(LiveJob job, String reason) {
    JobRecord record = job.record.waiting(reason);
    job.record = record;
    job.executor.perform(
        () -> {
          engine.services.records().write(record);
          engine.hooks.forEach(hook -> hook.enqueue(record));
        },
        () -> tell(job, reason),
        error ->
            refuse(job, ExitStatus.REFUSED, "cannot record the job: " + Errors.describe(error)));
    keep(job);
    if (registry.schedulerState().wouldReserveFor(record.job(), engine.clock().now())) {
      schedule();
    }
  }

  /** Puts a job in the queue, and sets the timers that a waiting job needs. */
  void keep(LiveJob job) {
    job.queued = true;
    judgements++;
    registry.change(schedulerState -> schedulerState.queued(job.record.job()));
    if (job.record.waitUntil().isPresent()) {
      engine.setTimer(job, "wait", millisLeft(job), () -> giveUp(job));
    }
    stopped.watch();
    passLater();
  }

  void tellAgain(LiveJob job) {
    tell(job, reasonFor(job.record.job(), evaluator()));
  }

  private void tell(LiveJob job, String reason) {
    if (job.state().isWaiting() && job.client != null) {
      job.client.takeWaitingPlace(job.record.job().ad());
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

  private long millisLeft(LiveJob job) {
    return Math.max(0, job.record.waitUntil().orElse(0) - engine.clock().bootMillis());
  }

  private void giveUp(LiveJob job) {
    if (job.state().isWaiting()) {
      String reason = reasonFor(job.record.job(), evaluator());
      String message = "job " + job.number + " did not start within --wait: " + reason;
      refuse(job, ExitStatus.NOT_NOW, message);
    }
  }

  public static String reasonFor(Job job, DecisionEvaluator evaluator) {
    if (evaluator.schedulerState().allocations().claimOf(job.number()) == null) {
      return reasonToWait(evaluator.on(job));
    }
    return JobFacts.isHtcondorJob(job.ad()) ? "it has a slot, which HTCondor is using" : CHARGING;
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
    engine.hooks.forEach(JobHook::scheduling);
    passOwed = false;
    stopped.recheckSuspended();
    registry.change(schedulerState -> schedulerState.observing(conditions.get()));
    Optional<Drain> drain = registry.schedulerState().calendar().drain();
    Scheduler.Pass pass = Scheduler.pass(registry.schedulerState(), engine.clock().now());
    while (stopped.suspendIfAnyOf(pass.started())) {
      pass = Scheduler.pass(registry.schedulerState(), engine.clock().now());
    }
    SchedulerState after = pass.schedulerState();
    registry.change(schedulerState -> after);
    for (Claim claim : pass.started()) {
      grant(Objects.requireNonNull(registry.job(claim.job().number())), claim);
    }
    judgements++;
    if (drain.isPresent() && registry.schedulerState().calendar().drain().isEmpty()) {
      whenDrained.accept(drain.get());
    }
    engine.hooks.forEach(JobHook::scheduled);
    passLater();
  }

  private void passLater() {
    long now = engine.clock().nowMillis();
    long wait = Long.MAX_VALUE;
    if (!registry.schedulerState().backlog().isEmpty()) {
      wait = registry.machine().settings().pollingIntervalSeconds() * 1000;
    }
    OptionalLong change = registry.schedulerState().calendar().nextChange(now / 1000);
    if (change.isPresent()) {
      wait = Math.min(wait, Math.min(CALENDAR_SECONDS * 1000, change.getAsLong() * 1000 - now));
    }
    long sinceBoot = engine.clock().bootMillis();
    if (wait != Long.MAX_VALUE && (!nextPass.isSet() || sinceBoot + wait < nextPassAt)) {
      nextPassAt = sinceBoot + wait;
      nextPass.set(wait);
    }
  }

  /** Tells the jobs that a change has left unable ever to run, and returns a warning if any is. */
  public Optional<String> reportUnrunnable() {
    Backlog backlog = registry.schedulerState().backlog();
    DecisionEvaluator evaluator = evaluator();
    List<String> found = new ArrayList<>();
    List<Long> numbers = new ArrayList<>();
    for (Job job : backlog.jobs()) {
      if (evaluator.on(job) instanceof Decision.Refuse refusal) {
        found.add("job " + job.number() + ": " + refusal.reason());
        numbers.add(job.number());
        // A stopped process reads nothing, and its connection must not fill.
        if (!backlog.isSuspended(job.number())) {
          tell(Objects.requireNonNull(registry.job(job.number())), reasonToWait(refusal));
        }
      }
    }
    String warning = "%s waiting %s can never run as things are, but will stay in the queue (%s)";
    long count = engine.source().countWithThoseBehind(numbers);
    String noun = count == 1 ? "job" : "jobs";
    return found.stream().findFirst().map(first -> warning.formatted(count, noun, first));
  }
}
