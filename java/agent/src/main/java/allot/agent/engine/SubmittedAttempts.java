package allot.agent.engine;

import allot.agent.protocol.Client;
import allot.agent.state.JobRecord;
import allot.core.InputException;
import allot.core.batch.Batch;
import allot.core.job.EndCause;
import allot.core.job.Job;
import allot.core.lifecycle.Attempt;
import allot.core.lifecycle.Event;
import allot.core.lifecycle.JobOutcome;
import allot.core.lifecycle.State;
import allot.core.lifecycle.StopReason;
import allot.core.slot.Claim;
import allot.linux.process.Caller;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessId;
import java.io.IOException;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.UUID;

/** Takes in submitted jobs, which have no process until they have a slot. */
public record SubmittedAttempts(Engine engine) {
  private static final ProcessId NO_PROCESS = new ProcessId(0, 0);

  /** Only before any job is adopted. */
  public void takeFrom(AttemptSource source, long lastNumber) {
    engine.source = source;
    engine.registry.useNumbersUpTo(lastNumber);
  }

  public long nextNumber() {
    return engine.registry.nextNumber();
  }

  public void useNumbersUpTo(long last) {
    engine.registry.useNumbersUpTo(last);
  }

  /** Whether the ads of this user's attempts leave room for one more. */
  public boolean hasRoomFor(int uid) {
    return engine.registry.hasRoomFor(uid);
  }

  /** Puts a job's next attempt in the queue. */
  public void offer(Job job, Batch.Submitter submitter, boolean mayStart) {
    LiveJob live = new LiveJob(recordOf(job, submitter), null, engine.loop());
    live.attempt = Attempt.submitted();
    engine.registry.add(live);
    engine.queue.keep(live);
    if (mayStart) {
      engine.queue.scheduleSoon();
    }
  }

  /** Takes back an attempt that has no process yet. It leaves no trace. */
  public void withdraw(LiveJob job) {
    engine.post(job, new Event.Withdraw());
  }

  /** Tells the history of a job that was cancelled while it had no attempt. */
  public void publishCancelled(Job job, Batch.Submitter submitter, String message) {
    long now = engine.clock().now();
    StopReason stop = new StopReason(EndCause.CANCELLED, message, OptionalLong.empty(), 0, now);
    JobOutcome outcome = JobOutcome.recovered(stop, null, false);
    String host = engine.machine().host().hostname();
    FinishedJob finished = new FinishedJob(recordOf(job, submitter), host, outcome, null, now);
    engine.hooks.forEach(hook -> hook.ended(finished));
  }

  private JobRecord recordOf(Job job, Batch.Submitter submitter) {
    String token = UUID.randomUUID().toString().replace("-", "");
    JobRecord.Requester requester =
        new JobRecord.Requester(
            engine.services.bootId(), submitter.uid(), submitter.gid(), token, NO_PROCESS, null);
    return new JobRecord(
        requester, job, OptionalLong.empty(), OptionalLong.empty(), null, null, null);
  }

  /**
   * The child of a wrapper that an agent spawned is ready to become its job. Only it has the token.
   */
  public void start(Client client, long number, String token) throws IOException, InputException {
    LiveJob job = engine.registry.job(number);
    JobRecord.Requester expected = job == null ? null : job.record.requester();
    if (job == null
        || expected == null
        || !expected.token().equals(token)
        || job.uid() != client.peer().uid()) {
      throw new InputException("this attempt of job " + number + " has been given up");
    }
    Caller caller = Caller.identify(client.peer(), true);
    if (job.state() instanceof State.Spawning) {
      join(job, caller);
      new JobIntake(engine).attach(job, client);
      engine.post(job, new Event.Spawned());
      return;
    }
    caller.close();
    if (!expected.process().equals(caller.process().id())) {
      throw new InputException("this attempt of job " + number + " has been given up");
    }
    new JobIntake(engine).attach(job, client);
    engine.post(job, new Event.CallerReturned());
  }

  private void join(LiveJob job, Caller caller) throws IOException {
    JobRecord.Requester before = job.record.requester();
    Pidfd wrapper = Objects.requireNonNull(caller.supervisor());
    ProcessId process = caller.process().id();
    engine.registry.rekey(
        job,
        new JobRecord.Requester(
            before.bootId(), before.uid(), before.gid(), before.token(), process, wrapper.id()));
    Claim claim = Objects.requireNonNull(engine.allocations().claimOf(job.number));
    Job known =
        claim
            .job()
            .withAd(claim.job().ad().toBuilder().put("JobPid", (long) process.pid()).build());
    engine.registry.change(state -> state.corrected(state.allocations().amended(claim.of(known))));
    engine.watch(job, caller.process(), wrapper);
  }
}
