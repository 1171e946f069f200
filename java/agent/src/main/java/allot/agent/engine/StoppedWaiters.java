package allot.agent.engine;

import allot.core.schedule.Backlog;
import allot.core.slot.Claim;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Tells the queue which waiting jobs are stopped or frozen, and could not use a slot. The kernel
 * reports a stop only to a parent, so this polls.
 */
final class StoppedWaiters {
  /** Keeps a poll of a long queue to about a third of a percent of one CPU. */
  private static final long MILLIS_PER_JOB = 12;

  /** How many stopped jobs are looked at before each pass. Younger ones are left to the poll. */
  private static final int RECHECKED = 32;

  private final Engine engine;
  private final Poll everyone = new Poll(1000, () -> backlog().numbers());
  private final Poll suspended = new Poll(200, () -> backlog().suspended());

  StoppedWaiters(Engine engine) {
    this.engine = engine;
  }

  /** Polls until the queue is empty. */
  void watch() {
    everyone.start();
  }

  /** Before a pass, so that a job which has just been continued does not lose its turn. */
  void recheckSuspended() {
    note(look(waiters(backlog().suspended().stream().sorted().limit(RECHECKED).toList())));
  }

  /** Returns whether any of these jobs is stopped, so that their claims must not be granted. */
  boolean suspendIfAnyOf(List<Claim> claims) {
    Map<Long, Boolean> found =
        look(waiters(claims.stream().map(claim -> claim.job().number()).toList()));
    if (!found.containsValue(true)) {
      return false;
    }
    // Jobs are often stopped together, and each would otherwise cost a pass of its own.
    look(waiters(backlog().numbers()))
        .forEach((job, stopped) -> found.merge(job, stopped, Boolean::logicalOr));
    found.values().removeIf(stopped -> !stopped);
    return note(found);
  }

  private Backlog backlog() {
    return engine.schedulerState().backlog();
  }

  private Map<Long, List<ProcessWatch>> waiters(Collection<Long> numbers) {
    Map<Long, List<ProcessWatch>> waiters = new HashMap<>();
    for (long number : numbers) {
      LiveJob job = engine.registry.job(number);
      if (job != null) {
        waiters.put(
            number, Stream.of(job.process, job.supervisor).filter(Objects::nonNull).toList());
      }
    }
    return waiters;
  }

  private static Map<Long, Boolean> look(Map<Long, List<ProcessWatch>> waiters) {
    Map<Long, Boolean> stopped = new HashMap<>();
    waiters.forEach(
        (job, its) -> stopped.put(job, its.stream().anyMatch(ProcessWatch::isSuspended)));
    return stopped;
  }

  /** Returns whether any of it is news. */
  private boolean note(Map<Long, Boolean> found) {
    found.entrySet().removeIf(job -> job.getValue() == backlog().isSuspended(job.getKey()));
    found.forEach(
        (job, stopped) -> engine.registry.change(state -> state.suspending(job, stopped)));
    suspended.start();
    return !found.isEmpty();
  }

  /** Looks at some jobs on a worker, again and again while there are any. */
  private final class Poll {
    private final long leastMillis;
    private final Supplier<Collection<Long>> jobs;
    private boolean started;

    Poll(long leastMillis, Supplier<Collection<Long>> jobs) {
      this.leastMillis = leastMillis;
      this.jobs = jobs;
    }

    void start() {
      int count = jobs.get().size();
      if (!started && count > 0) {
        started = true;
        engine.loop().after(Math.max(leastMillis, count * MILLIS_PER_JOB), this::run);
      }
    }

    private void run() {
      Map<Long, List<ProcessWatch>> waiters = waiters(jobs.get());
      engine.loop().offload(() -> look(waiters), this::finish, error -> finish(new HashMap<>()));
    }

    private void finish(Map<Long, Boolean> found) {
      started = false;
      if (note(found)) {
        engine.queue.schedule();
      }
      start();
    }
  }
}
