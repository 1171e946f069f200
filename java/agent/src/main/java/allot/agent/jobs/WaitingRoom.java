package allot.agent.jobs;

import allot.agent.loop.EventLoop;
import allot.agent.protocol.ExitStatus;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.core.job.Job;
import allot.core.schedule.Admission;
import allot.core.schedule.Decision;
import allot.core.schedule.Hold;
import allot.core.schedule.Scheduler;
import allot.core.slot.Claim;
import allot.linux.process.Self;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps waiting jobs, and starts them when the books or the policy change. */
final class WaitingRoom {
  private final Services services;
  private final Ledger ledger;
  private final Launcher launcher;
  private final Ender ender;

  private Hold hold = Hold.NONE;

  /** START can depend on the time, so it is asked again while anything waits. */
  private EventLoop.@Nullable Timer nextPass;

  WaitingRoom(Services services, Ledger ledger, Launcher launcher, Ender ender) {
    this.services = services;
    this.ledger = ledger;
    this.launcher = launcher;
    this.ender = ender;
  }

  Hold hold() {
    return hold;
  }

  void hold(Hold newHold) {
    hold = newHold;
    schedule();
  }

  Decision decide(Job job) {
    return hold.apply(job, Admission.decide(ledger.books(), job, Services.now()));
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
  }

  /** Looks after a job that is in the queue. */
  void keep(LiveJob job) {
    if (job.record.waitUntil().isPresent()) {
      job.setAlarm(services.loop().after(millisLeft(job), () -> giveUp(job)));
    }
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
    return reasonIn(decide(job.record.job()));
  }

  static String reasonIn(Decision decision) {
    if (decision instanceof Decision.Wait wait) {
      return wait.reason();
    }
    return decision instanceof Decision.Refuse refusal ? refusal.reason() : "it is about to start";
  }

  void schedule() {
    if (ledger.queue().isEmpty()) {
      return;
    }
    List<Job> eligible = new ArrayList<>(ledger.queue());
    eligible.removeIf(hold::covers);
    for (Claim claim : Scheduler.pass(ledger.books(), eligible, Services.now()).started()) {
      launcher.launch(Objects.requireNonNull(ledger.job(claim.job().number())), claim);
    }
    passLater();
  }

  private void passLater() {
    if (nextPass == null && !ledger.queue().isEmpty()) {
      nextPass =
          services
              .loop()
              .after(
                  ledger.machine().settings().pollingIntervalSeconds() * 1000,
                  () -> {
                    nextPass = null;
                    schedule();
                  });
    }
  }

  /** After a change of configuration, nothing is left waiting for what can never come. */
  void refuseTheHopeless() {
    for (LiveJob job : ledger.jobsIn(LiveJob.Stage.WAITING)) {
      if (decide(job.record.job()) instanceof Decision.Refuse refusal) {
        ender.withdraw(
            job,
            ExitStatus.REFUSED,
            "job " + job.number + " can no longer run here: " + refusal.reason());
      }
    }
  }
}
