package allot.benchmarks;

import allot.core.InputException;
import allot.core.job.Job;
import allot.core.schedule.Decision;
import allot.core.schedule.DecisionEvaluator;
import allot.core.schedule.Scheduler;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Allocations;
import allot.core.slot.Machine;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** With 1,000 jobs that hold every licence and 10,000 that wait for one, while CPUs are free. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up method
public class SchedulingBenchmark extends Stage {
  private static final int RUNNING = 1000;
  private static final int WAITING = 10_000;
  private static final int USERS = 10;

  /** How many different requests there are. A pass tries one job of each. */
  @Param({"10", "1000"})
  public int kinds;

  private SchedulerState schedulerState;
  private Job newcomer;

  @Setup
  public void fillMachine() throws IOException, InputException {
    Machine machine = Samples.machine("NUM_CPUS = 1100", "MACHINE_RESOURCE_Licences = " + RUNNING);
    schedulerState = SchedulerState.of(Allocations.empty(machine));
    for (int i = 1; i <= RUNNING + WAITING; i++) {
      String memory = "memory=" + (16 + i % kinds / USERS);
      Job job =
          Samples.job(
              i, "user" + i % USERS, Samples.request(memory, "resource=Licences=1"), machine);
      schedulerState = i <= RUNNING ? start(job) : schedulerState.queued(job);
    }
    schedulerState = Scheduler.pass(schedulerState, Samples.NOW).schedulerState();
    newcomer = Samples.job(RUNNING + WAITING + 1, "ana", Samples.request("memory=128"), machine);
    // The first newcomer has the reservation planned, and the agent keeps that plan.
    schedulerState = comeAndGo();
  }

  private SchedulerState start(Job job) {
    DecisionEvaluator evaluator = new DecisionEvaluator(schedulerState, Samples.NOW);
    Decision.Start start = (Decision.Start) evaluator.on(job);
    return evaluator.schedulerState().started(start.claim());
  }

  /** A pass in which nothing can start, so that every kind is tried. */
  @Benchmark
  public Scheduler.Pass pass() {
    return Scheduler.pass(schedulerState, Samples.NOW);
  }

  /** A job that needs no licence is admitted, booked and released. */
  @Benchmark
  public SchedulerState comeAndGo() {
    return start(newcomer).without(newcomer.number(), Samples.NOW);
  }
}
