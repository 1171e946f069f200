package allot.agent.api;

import allot.agent.engine.Engine;
import allot.agent.engine.LiveJob;
import allot.agent.engine.RunningAds;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.ExitStatus;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.JobSelector;
import allot.core.job.Privacy;
import allot.core.job.Suspension;
import allot.core.lifecycle.Event;
import allot.core.lifecycle.State;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.schedule.Resize;
import allot.core.slot.Claim;
import allot.core.submit.Durations;
import allot.core.submit.Request;
import allot.core.submit.Sizes;
import allot.linux.user.Account;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/** Handles {@code suspend}, {@code resume} and {@code update}, for one message. */
final class JobControl {
  /** What is done to one job. It calls {@link #succeed} or {@link #fail} once, now or later. */
  private interface Action {
    void on(LiveJob job) throws InputException;
  }

  private final Engine engine;
  private final Client client;
  private final Account asker;
  private final boolean administrator;
  private Message answer = new Message("ok");
  private List<JobSelector.Range> dealtWith = List.of();
  private LongConsumer whenResized = number -> {};
  private int unfinished;

  JobControl(Engine engine, Client client, Account asker, boolean administrator) {
    this.engine = engine;
    this.client = client;
    this.asker = asker;
    this.administrator = administrator;
  }

  void suspend(Message message) throws InputException {
    forEach(message, "suspend", job -> job.state() instanceof State.Running, this::suspend);
  }

  void resume(Message message) throws InputException {
    forEach(message, "resume", job -> job.suspension().isActive(), this::resume);
  }

  /**
   * Updates the jobs that the queue of submitted jobs has not.
   *
   * @param handled those that it has answered for
   * @param said what it has said
   * @param resized hears of each running job that has changed
   */
  void update(
      Message message,
      Request request,
      List<JobSelector.Range> handled,
      Message said,
      LongConsumer resized)
      throws InputException {
    whenResized = resized;
    answer = said;
    dealtWith = handled;
    if (request.ad().names().isEmpty()) {
      if (handled.isEmpty()) {
        throw new InputException(
            "--priority orders submitted jobs that wait, and none of these does");
      }
      client.answer(answer);
      return;
    }
    forEach(
        message,
        "update",
        job -> true,
        job ->
            engine
                .resizer()
                .whenIdle(job, () -> attempt(job, "update", idle -> update(idle, request.ad()))));
  }

  /** A job that the action does not apply to is an error only if it was named by its own number. */
  private void forEach(Message message, String verb, Predicate<LiveJob> applies, Action action)
      throws InputException {
    JobSelector wanted = JobSelector.read(message::all).changedBy(asker.name());
    Set<Long> named = new TreeSet<>();
    wanted.ranges().stream()
        .filter(range -> range.first() == range.last())
        .forEach(range -> named.add(range.first()));
    // A job that the queue has just changed may have been given its slot since.
    Predicate<Long> isDealtWith =
        dealtWith.isEmpty() ? number -> false : JobSelector.of(dealtWith)::hasNumber;
    named.removeIf(isDealtWith);
    List<LiveJob> jobs = new ArrayList<>();
    for (LiveJob job : engine.registry().jobs()) {
      if (!job.state().hasEnded()
          && (!job.isUnspawned() || job.state() instanceof State.Spawning)
          && wanted.hasNumber(job.number)
          && !isDealtWith.test(job.number)
          && (named.remove(job.number) || applies.test(job))
          && wanted.matches(adOf(job), engine.clock().now())) {
        jobs.add(job);
      }
    }
    if (jobs.isEmpty() && named.isEmpty()) {
      if (!dealtWith.isEmpty()) {
        client.answer(answer);
        return;
      }
      throw new InputException(
          "there is no such job to " + verb + "; `allot queue` lists the jobs");
    }
    unfinished = jobs.size() + named.size();
    named.forEach(
        number ->
            fail(
                "there is no running job "
                    + number
                    + " to "
                    + verb
                    + "; `allot queue` lists the jobs"));
    jobs.forEach(job -> attempt(job, verb, action));
  }

  private ClassAd adOf(LiveJob job) {
    ClassAd ad =
        job.isGranted() ? RunningAds.ofJob(engine.machine(), job) : job.record().job().ad();
    return new Privacy.Viewer(asker.name(), administrator).view(ad);
  }

  private void attempt(LiveJob job, String verb, Action action) {
    try {
      if (job.uid() != asker.uid() && !administrator) {
        String owner = JobAds.owner(job.record().job().ad());
        throw new InputException(
            "it belongs to " + owner + "; only its owner or an administrator may");
      }
      action.on(job);
    } catch (InputException e) {
      fail("cannot " + verb + " job " + job.number + ": " + e.getMessage());
    }
  }

  private void suspend(LiveJob job) throws InputException {
    requireRunning(job);
    Suspension.Cause cause =
        job.uid() == asker.uid() ? Suspension.Cause.OWNER : Suspension.Cause.ADMINISTRATOR;
    if (!administrator) {
      // It keeps its slot while its clock stands, which is a longer limit by another name.
      resize(job).requireNoDelay(job.claim().with(job.suspension().with(cause, true, 0)));
    }
    engine.post(job, new Event.Suspend(cause));
    whenApplied(
        job,
        () -> {
          if (job.suspension().has(cause)) {
            succeed("job " + job.number + " is suspended");
          } else {
            fail("job " + job.number + " has ended, or could not be stopped; see the agent's log");
          }
        });
  }

  private void resume(LiveJob job) throws InputException {
    requireRunning(job);
    if (job.suspension().has(Suspension.Cause.ADMINISTRATOR) && !administrator) {
      throw new InputException("an administrator suspended it, and only one may resume it");
    }
    engine.post(job, new Event.Resume(Suspension.Cause.OWNER));
    engine.post(job, new Event.Resume(Suspension.Cause.ADMINISTRATOR));
    String state = job.suspension().isActive() ? "still " + job.suspension().reason() : "running";
    whenApplied(job, () -> succeed("job " + job.number + " is " + state));
  }

  private void update(LiveJob job, ClassAd changes) throws InputException {
    long now = engine.clock().now();
    if (job.state() instanceof State.Queued) {
      Resize.requireChangeable(changes);
      Job waiting = job.record().job();
      ClassAd ad = Resize.merged(waiting.ad(), changes, engine.machine().settings(), now);
      engine.queue().amend(job, waiting.withAd(ad));
      whenApplied(job, () -> succeed("job " + job.number + " is updated"));
      return;
    }
    requireRunning(job);
    Claim claim = resize(job).to(changes, job.use().memoryMib(), administrator);
    long ran = job.runMillis(engine.clock().bootMillis()) / 1000;
    OptionalLong limit = JobAds.maxRuntimeSeconds(claim.job().ad());
    if (limit.isPresent() && limit.getAsLong() <= ran) {
      throw new InputException(
          "it has already run for "
              + Durations.format(ran)
              + "; -t is its whole time, and `allot cancel` ends it now");
    }
    engine
        .resizer()
        .resize(
            job,
            claim,
            failure ->
                failure.ifPresentOrElse(
                    why -> fail("cannot update job " + job.number + ": " + why),
                    () -> {
                      whenResized.accept(job.number);
                      whenApplied(job, () -> succeed(describe(claim)));
                    }));
  }

  private static String describe(Claim claim) {
    String memory =
        claim.memoryRange().map(range -> "up to ").orElse("")
            + Sizes.formatMib(claim.memoryLimitMib());
    OptionalLong limit = JobAds.maxRuntimeSeconds(claim.job().ad());
    return "job %s has %s, %s of memory and %s"
        .formatted(
            claim.job().number(),
            Quantities.phrase(Amounts.CPUS, claim.share().amounts().cpus()),
            memory,
            limit.isEmpty()
                ? "no time limit"
                : "a time limit of " + Durations.format(limit.getAsLong()));
  }

  private Resize resize(LiveJob job) {
    return new Resize(engine.schedulerState(), job.claim(), engine.clock().now());
  }

  private static void requireRunning(LiveJob job) throws InputException {
    if (!(job.state() instanceof State.Running)) {
      boolean early = job.state().isWaiting() || job.state() instanceof State.Preparing;
      throw new InputException(early ? "it has not started yet" : "it is ending");
    }
  }

  /** Once the job's record, cgroup and files have the change. */
  private static void whenApplied(LiveJob job, Runnable action) {
    job.executor().perform(() -> {}, action, error -> action.run());
  }

  private void succeed(String line) {
    answer.add("line", line);
    finishOne();
  }

  private void fail(String message) {
    answer.add("message", message);
    if (answer.text("status").isEmpty()) {
      answer.add("status", ExitStatus.REFUSED);
    }
    finishOne();
  }

  private void finishOne() {
    if (--unfinished == 0 && client.isOpen()) {
      client.answer(answer);
    }
  }
}
