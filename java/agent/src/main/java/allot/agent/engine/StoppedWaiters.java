package allot.agent.engine;

import allot.agent.loop.EventLoop;
import allot.core.schedule.Backlog;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Tells the queue which waiting jobs are stopped or frozen, and could not use a slot. The kernel
 * reports a stop only to a parent, so this polls.
 */
final class StoppedWaiters {
  /** Keeps a poll of a long queue to a few percent of one CPU. */
  private static final long MILLIS_PER_JOB = 4;

  private final EventLoop loop;
  private final JobRegistry registry;
  private final Runnable whenChanged;
  private final Poll everyone = new Poll(1000, this::waiting);
  private final Poll suspended = new Poll(200, () -> backlog().suspended());

  private record Waiter(long job, List<ProcessWatch> processes) {}

  StoppedWaiters(EventLoop loop, JobRegistry registry, Runnable whenChanged) {
    this.loop = loop;
    this.registry = registry;
    this.whenChanged = whenChanged;
  }

  /** Polls until the queue is empty. */
  void watch() {
    everyone.start();
  }

  /** Returns whether any of these jobs is stopped, so that their claims must not be granted. */
  boolean suspendIfAnyOf(List<Claim> claims) {
    Map<Long, Boolean> found =
        look(waiters(claims.stream().map(claim -> claim.job().number()).toList()));
    if (!found.containsValue(true)) {
      return false;
    }
    // Jobs are often stopped together, and each would otherwise cost a pass of its own.
    look(waiters(waiting()))
        .forEach((job, stopped) -> found.merge(job, stopped, Boolean::logicalOr));
    found.values().removeIf(stopped -> !stopped);
    return note(found);
  }

  private Backlog backlog() {
    return registry.schedulerState().backlog();
  }

  private Collection<Long> waiting() {
    return backlog().numbers();
  }

  private List<Waiter> waiters(Collection<Long> numbers) {
    List<Waiter> waiters = new ArrayList<>();
    for (long number : numbers) {
      LiveJob job = registry.job(number);
      if (job != null) {
        waiters.add(
            new Waiter(
                number,
                Stream.concat(Stream.ofNullable(job.process), Stream.ofNullable(job.supervisor))
                    .toList()));
      }
    }
    return waiters;
  }

  private static Map<Long, Boolean> look(List<Waiter> waiters) {
    Map<Long, Boolean> stopped = new HashMap<>();
    for (Waiter waiter : waiters) {
      stopped.put(waiter.job(), waiter.processes().stream().anyMatch(ProcessWatch::isSuspended));
    }
    return stopped;
  }

  /** Returns whether any of it is news. */
  private boolean note(Map<Long, Boolean> found) {
    found.entrySet().removeIf(job -> job.getValue() == backlog().isSuspended(job.getKey()));
    found.forEach(
        (job, stopped) ->
            registry.change(schedulerState -> schedulerState.suspending(job, stopped)));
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
        loop.after(Math.max(leastMillis, count * MILLIS_PER_JOB), this::run);
      }
    }

    private void run() {
      List<Waiter> waiters = waiters(jobs.get());
      loop.offload(() -> look(waiters), this::finish, error -> finish(new HashMap<>()));
    }

    private void finish(Map<Long, Boolean> found) {
      started = false;
      if (note(found)) {
        whenChanged.run();
      }
      start();
    }
  }
}
