package allot.benchmarks;

import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.MemoryEstimates;
import allot.core.job.MemoryRange;
import allot.core.schedule.MemoryBalancer;
import allot.core.schedule.MemoryBalancer.Balance;
import allot.core.schedule.MemoryBalancer.Demand;
import allot.core.schedule.Scheduler;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.Machine;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Runs tasks through the agent's scheduler and memory balancer, in steps of one sample. Those see
 * what a task holds now, which is never more than its booking lets it, and what ended tasks used.
 */
final class MemorySimulation {
  static final long STEP_SECONDS = 2;

  /**
   * A job with a known future.
   *
   * @param memory as it would follow {@code -m}
   * @param use in MiB, at each step
   */
  @SuppressWarnings("ArrayRecordComponent") // millions of samples, and tasks are never compared
  record Task(String name, String memory, int[] use) {}

  /** Work is counted in steps of one task. */
  record Result(
      long seconds, long work, long paused, long repeated, long evictions, long mostBooked) {}

  private static final class Run {
    final Job job;
    final Task task;
    int step;
    long grewAt;
    long pausedAt = -1;

    Run(Job job, Task task) {
      this.job = job;
      this.task = task;
    }
  }

  private final Map<Long, Run> waiting = new HashMap<>();
  private final Map<Long, Run> running = new TreeMap<>();
  private SchedulerState state;
  private long now = Samples.NOW;
  private boolean freed = true;
  private long work;
  private long paused;
  private long repeated;
  private long evictions;
  private long mostBooked;

  MemorySimulation(Machine machine, List<Task> tasks) throws InputException {
    state = SchedulerState.of(Allocations.empty(machine));
    for (Task task : tasks) {
      Message request = Samples.request("memory=" + task.memory(), "name=" + task.name());
      enqueue(Samples.job(waiting.size() + 1, "user", request, machine), task);
    }
  }

  private void enqueue(Job job, Task task) {
    waiting.put(job.number(), new Run(job, task));
    state = state.queued(job);
  }

  /** Throws if the tasks have not all ended by the limit. */
  Result run(long limitSeconds) {
    while (!waiting.isEmpty() || !running.isEmpty()) {
      if (now - Samples.NOW > limitSeconds) {
        throw new IllegalStateException(
            "jobs " + running.keySet() + " and " + waiting.size() + " more never end");
      }
      Set<Long> blocked = balance();
      if (freed && schedule()) {
        blocked = balance();
      }
      now += STEP_SECONDS;
      for (Run run : List.copyOf(running.values())) {
        advance(run, blocked.contains(run.job.number()));
      }
    }
    return new Result(now - Samples.NOW, work, paused, repeated, evictions, mostBooked);
  }

  private boolean schedule() {
    freed = false;
    Scheduler.Pass pass = Scheduler.pass(state, now);
    state = pass.schedulerState();
    for (Claim claim : pass.started()) {
      running.put(claim.job().number(), waiting.remove(claim.job().number()));
    }
    return !pass.started().isEmpty();
  }

  /** Plans until nothing changes, as the agent does after each change. Returns who is paused. */
  private Set<Long> balance() {
    while (true) {
      long booked = state.allocations().claims().stream().mapToLong(MemorySimulation::booked).sum();
      mostBooked = Math.max(mostBooked, booked);
      List<Demand> demands =
          running.values().stream()
              .filter(run -> claimOf(run).memoryRange().isPresent())
              .map(this::demand)
              .toList();
      Balance balance = MemoryBalancer.balance(state, demands, now);
      if (balance.bookings().isEmpty() && balance.evictions().isEmpty()) {
        return balance.blocked();
      }
      balance
          .bookings()
          .forEach((job, mib) -> rebook(Objects.requireNonNull(running.get(job)), mib));
      balance
          .evictions()
          .forEach(eviction -> evict(Objects.requireNonNull(running.get(eviction.job()))));
    }
  }

  private Demand demand(Run run) {
    return new Demand(
        run.job.number(),
        held(run),
        run.step * STEP_SECONDS * 1000,
        (now - run.grewAt) * 1000,
        run.pausedAt < 0 ? -1 : (now - run.pausedAt) * 1000,
        false);
  }

  /** The kernel holds a task at its booking, so nobody learns how much more it is about to take. */
  private long held(Run run) {
    Claim claim = claimOf(run);
    long wanted = run.task.use()[run.step];
    return booked(claim) < claim.memoryLimitMib()
        ? Math.min(wanted, MemoryRange.throttleAt(booked(claim)))
        : wanted;
  }

  private void rebook(Run run, long mib) {
    Claim claim = claimOf(run);
    if (mib < held(run)) {
      throw new IllegalStateException("job " + run.job.number() + " is booked less than it holds");
    }
    freed |= mib < booked(claim);
    run.grewAt = mib > booked(claim) ? now : run.grewAt;
    state = state.corrected(state.allocations().amended(claim.withMemory(mib)));
  }

  private void evict(Run run) {
    evictions++;
    repeated += run.step;
    long peak = Math.max(held(run), Arrays.stream(run.task.use(), 0, run.step).max().orElse(0));
    end(run, peak, peak);
    enqueue(run.job, run.task);
  }

  private void advance(Run run, boolean blocked) {
    if (blocked) {
      paused++;
      run.pausedAt = run.pausedAt < 0 ? now - STEP_SECONDS : run.pausedAt;
      return;
    }
    int[] use = run.task.use();
    if (use[run.step] > booked(claimOf(run))) {
      throw new IllegalStateException("job " + run.job.number() + " runs beyond its booking");
    }
    run.pausedAt = -1;
    if (++run.step == use.length) {
      work += use.length;
      end(
          run,
          Arrays.stream(use).asLongStream().sum() / use.length,
          Arrays.stream(use).max().orElseThrow());
    } else if (MemoryBalancer.isGrowth(use[run.step - 1], use[run.step])) {
      run.grewAt = now;
    }
  }

  private void end(Run run, long average, long peak) {
    running.remove(run.job.number());
    state = state.without(run.job.number(), now);
    MemoryEstimates.Run used = new MemoryEstimates.Run(average, peak, run.step * STEP_SECONDS);
    Allocations allocations = state.allocations();
    state =
        state.corrected(allocations.expecting(allocations.estimates().after(run.job.ad(), used)));
    freed = true;
  }

  private Claim claimOf(Run run) {
    return Objects.requireNonNull(state.allocations().claimOf(run.job.number()));
  }

  private static long booked(Claim claim) {
    return claim.share().amounts().memoryMib();
  }
}
