package allot.agent.engine;

import allot.agent.loop.Errors;
import allot.agent.loop.EventLoop;
import allot.core.lifecycle.State;
import allot.core.quota.Meter;
import allot.core.resource.Share;
import allot.core.schedule.Resize;
import allot.core.slot.Claim;
import allot.linux.enforce.Enclosure;
import allot.linux.enforce.EnclosureSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Consumer;

/**
 * Gives a running job another claim. Until the kernel has the new limits the job is booked and
 * recorded with the larger of the two, so that nothing is granted twice, even after a crash.
 */
public final class Resizer {
  /**
   * A resize under way.
   *
   * @param done is told why it failed, if it did
   */
  private record Change(
      Claim from, Claim to, Consumer<Optional<String>> done, List<Runnable> next) {}

  private final Engine engine;
  private final ClaimWriter claims;
  private final Map<LiveJob, Change> changes = new HashMap<>();

  Resizer(Engine engine) {
    this.engine = engine;
    this.claims = new ClaimWriter(engine);
  }

  public boolean isBusy(LiveJob job) {
    return changes.containsKey(job);
  }

  public void whenIdle(LiveJob job, Runnable action) {
    Change change = changes.get(job);
    if (change == null) {
      action.run();
    } else {
      change.next().add(() -> whenIdle(job, action));
    }
  }

  /** For a job that is not busy, and a claim that has been found to fit. */
  public void resize(LiveJob job, Claim to, Consumer<Optional<String>> done) {
    Change change = new Change(job.claim(), to, done, new ArrayList<>(0));
    changes.put(job, change);
    Share held = job.claim().share();
    Share both =
        held.withAmounts(held.amounts().plus(to.share().amounts().minus(held.amounts())))
            .withCpus(held.cpus().union(to.share().cpus()));
    PoolQuotaCheck pool = engine.registry.poolCheck;
    SortedMap<Meter, Long> extra = engine.allocations().extraChargesFor(to.with(both));
    Map<Meter, Long> caps = engine.allocations().quotaUsage().capsOn(extra.keySet());
    book(job, to.with(both));
    if (pool == null || caps.isEmpty()) {
      apply(job, change);
      return;
    }
    Runnable refused =
        () -> finish(job, change, Optional.of("the pool's quota has no room for it now"));
    pool.ask(
        job.number,
        extra,
        caps,
        yes -> engine.loop().post(yes ? () -> apply(job, change) : refused));
  }

  /** The job may have been suspended, or its dates moved, since the claim was worked out. */
  private void book(LiveJob job, Claim claim) {
    claims.book(job, claim.with(job.claim().suspension()).since(job.claim().startedAt()));
  }

  private void apply(LiveJob job, Change change) {
    if (job.state().isEnding()) {
      return; // its record must not be written again, and its release ends the change
    }
    job.record =
        job.record.granted(job.grant().allowing(engine.launcher.maxProcesses(change.to())));
    EventLoop.Step record = claims.recording(job);
    EnclosureSpec from = engine.launcher.specOf(job, change.from());
    EnclosureSpec to = engine.launcher.specOf(job, change.to());
    Enclosure enclosure = job.enclosure();
    job.executor.perform(
        () -> {
          record.run();
          try {
            enclosure.resize(to);
          } catch (IOException e) {
            enclosure.resize(from);
            throw e;
          }
        },
        () -> finish(job, change, Optional.empty()),
        error -> finish(job, change, Optional.of(Errors.describe(error))));
  }

  private void finish(LiveJob job, Change change, Optional<String> failure) {
    if (job.state().isEnding()) {
      return;
    }
    changes.remove(job);
    Claim result = failure.isPresent() ? change.from() : change.to();
    boolean recorded = failure.isEmpty() && result.share().equals(job.claim().share());
    if (!recorded) {
      book(job, result);
      job.executor.run("cannot record job " + job.number, claims.recording(job));
    }
    if (result.atCeiling().equals(change.from().atCeiling())) {
      claims.announceBooking(job);
    } else {
      claims.announce(job);
    }
    change.done().accept(failure);
    change.next().forEach(Runnable::run);
  }

  void released(LiveJob job) {
    Change change = changes.remove(job);
    if (change != null) {
      change.done().accept(Optional.of("it has ended"));
      change.next().forEach(Runnable::run);
    }
  }

  /** The last agent may have died between recording a resize and applying it. */
  void confirm(LiveJob job) {
    Claim claim = job.claim();
    boolean resized =
        claim.memoryRange().isPresent() || claim.job().ad().lookup(Resize.UPDATED) != null;
    if (resized && job.state().equals(new State.Running(false))) {
      Enclosure enclosure = job.enclosure();
      EnclosureSpec spec = engine.launcher.specOf(job, claim);
      job.executor.run(
          "cannot confirm the limits of job " + job.number, () -> enclosure.resize(spec));
    }
  }
}
