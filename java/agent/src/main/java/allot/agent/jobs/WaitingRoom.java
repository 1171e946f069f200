package allot.agent.jobs;

import allot.agent.loop.EventLoop;
import allot.agent.protocol.ExitStatus;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.core.job.Job;
import allot.core.quota.Meter;
import allot.core.schedule.Agenda;
import allot.core.schedule.Backlog;
import allot.core.schedule.Calendar;
import allot.core.schedule.Decision;
import allot.core.schedule.Drain;
import allot.core.schedule.Hold;
import allot.core.schedule.Scheduler;
import allot.core.schedule.Verdicts;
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
final class WaitingRoom {
  /** The calendar is looked at this often whatever its timers say, since the clock may jump. */
  private static final long CALENDAR_SECONDS = 30;

  private static final String AT_THE_GATE = "it has a slot, and is asking the pool for its quota";

  private final Services services;
  private final Ledger ledger;
  private final Launcher launcher;
  private final Ender ender;
  private final DrainWatch drainWatch;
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

  WaitingRoom(Services services, Ledger ledger, Launcher launcher, Ender ender) {
    this.services = services;
    this.ledger = ledger;
    this.launcher = launcher;
    this.ender = ender;
    this.drainWatch = new DrainWatch(services, ledger, ender);
    this.stopped = new StoppedWaiters(services.loop(), ledger, this::schedule);
  }

  void open() {
    open = true;
    schedule();
  }

  void hold(Hold hold) {
    ledger.change(agenda -> agenda.with(hold));
    schedule();
  }

  void follow(Calendar calendar, Consumer<Drain> drained) {
    whenDrained = drained;
    ledger.change(agenda -> agenda.with(calendar));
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
        || ledger.agenda().calendar().drain().isPresent()) {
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
    if (ledger.job(job.number()) == null) {
      payOwedPass(); // or a newcomer could take what is due to an older job
    }
    Verdicts verdicts = new Verdicts(ledger.agenda(), Services.now());
    Decision decision = verdicts.on(job);
    ledger.change(agenda -> verdicts.agenda());
    return decision;
  }

  /** Books a job's claim, and launches it unless the gate sends it back. */
  void start(LiveJob job, Claim claim) {
    ledger.claim(claim);
    job.bookedAtJudgement = judgements;
    Gate gate = ledger.gate();
    SortedMap<Meter, Long> charges = ledger.books().chargesOf(job.number);
    Map<Meter, Long> caps =
        gate == null ? Map.of() : ledger.books().tally().capsOn(charges.keySet());
    if (gate == null || caps.isEmpty()) {
      launch(job, claim);
    } else {
      gate.ask(
          job.number, charges, caps, yes -> services.loop().post(() -> answered(job, claim, yes)));
    }
  }

  private void launch(LiveJob job, Claim claim) {
    launcher.launch(job, claim);
    if (ledger.agenda().calendar().drain().isPresent()) {
      drainWatch.review();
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
    ledger.unclaim(job.number);
    Decision decision = decide(job.record.job());
    if (decision instanceof Decision.Refuse refusal && !job.queued) {
      ender.withdraw(job, ExitStatus.REFUSED, "this job can never run here: " + refusal.reason());
    } else if (decision instanceof Decision.Start again) {
      start(job, again.claim());
    } else if (job.noWait) {
      ender.withdraw(job, ExitStatus.NOT_NOW, "cannot start now: " + decision.reason());
    } else if (job.queued) {
      ledger.change(agenda -> agenda.queued(job.record.job()));
      stopped.watch();
    } else {
      enqueue(job, decision.reason());
    }
    schedule();
  }

  /** Records a new job's place, and only then tells its client that it waits. */
  void enqueue(LiveJob job, String reason) {
    JobRecord record = job.record;
    job.lane.offload(
        () -> {
          services.records().write(record);
          return record;
        },
        written -> tell(job, reason),
        error -> {
          if (job.stage == LiveJob.Stage.WAITING) {
            ender.withdraw(
                job, ExitStatus.REFUSED, "cannot record the job: " + Reports.cause(error));
          }
        });
    keep(job);
    if (ledger.agenda().wouldReserveFor(record.job(), Services.now())) {
      schedule();
    }
  }

  /** Puts a job in the queue, and looks after it there. */
  void keep(LiveJob job) {
    job.queued = true;
    judgements++;
    ledger.change(agenda -> agenda.queued(job.record.job()));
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
    ender.withdraw(
        job,
        ExitStatus.NOT_NOW,
        "job " + job.number + " did not start within --wait: " + reasonFor(job));
  }

  String reasonFor(LiveJob job) {
    return reasonFor(job.record.job(), new Verdicts(ledger.agenda(), Services.now()));
  }

  static String reasonFor(Job job, Verdicts verdicts) {
    return verdicts.agenda().books().claimOf(job.number()) != null
        ? AT_THE_GATE
        : reasonToWait(verdicts.on(job));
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
    Optional<Drain> drain = ledger.agenda().calendar().drain();
    Scheduler.Pass pass = Scheduler.pass(ledger.agenda(), Services.now());
    while (stopped.suspendIfAnyOf(pass.started())) {
      pass = Scheduler.pass(ledger.agenda(), Services.now());
    }
    Agenda after = pass.agenda();
    ledger.change(agenda -> after);
    for (Claim claim : pass.started()) {
      start(Objects.requireNonNull(ledger.job(claim.job().number())), claim);
    }
    judgements++;
    if (drain.isPresent() && ledger.agenda().calendar().drain().isEmpty()) {
      whenDrained.accept(drain.get());
    }
    drainWatch.review();
    passLater();
  }

  private void passLater() {
    long now = ClockJumps.nowMillis();
    long wait = Long.MAX_VALUE;
    if (!ledger.agenda().backlog().isEmpty()) {
      wait = ledger.machine().settings().pollingIntervalSeconds() * 1000;
    }
    OptionalLong change = ledger.agenda().calendar().nextChange(now / 1000);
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
    Backlog backlog = ledger.agenda().backlog();
    Verdicts verdicts = new Verdicts(ledger.agenda(), Services.now());
    List<String> found = new ArrayList<>();
    for (Job job : backlog.jobs()) {
      if (verdicts.on(job) instanceof Decision.Refuse refusal) {
        found.add("job " + job.number() + ": " + refusal.reason());
        // A stopped process reads nothing, and its connection must not fill.
        if (!backlog.isSuspended(job.number())) {
          tell(Objects.requireNonNull(ledger.job(job.number())), reasonToWait(refusal));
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
