package allot.benchmarks;

import allot.core.InputException;
import allot.core.job.Job;
import allot.core.schedule.Scheduler;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Allocations;
import allot.core.slot.Machine;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** With a full machine, and three jobs of each kind that wait for a CPU. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up method
public class TurnoverBenchmark extends Stage {
  private static final int CPUS = 2;

  @Param({"1", "100", "1000"})
  public int kinds;

  private SchedulerState full;
  private Job next;

  @Setup
  public void fillMachine() throws IOException, InputException {
    Machine machine = Samples.machine("NUM_CPUS = " + CPUS);
    full = SchedulerState.of(Allocations.empty(machine));
    for (int i = 1; i <= CPUS + 3 * kinds; i++) {
      full = full.queued(job(i, machine));
    }
    full = Scheduler.pass(full, Samples.NOW).schedulerState();
    next = job(CPUS + 3 * kinds + 1, machine);
  }

  private Job job(int number, Machine machine) throws InputException {
    String memory = "memory=" + (64 + number % kinds);
    return Samples.job(number, "ana", Samples.request("cpus=1", memory), machine);
  }

  /** One job ends, one joins the queue, one starts and one gets the reservation. */
  @Benchmark
  public Scheduler.Pass pass() {
    return Scheduler.pass(full.without(1, Samples.NOW).queued(next), Samples.NOW);
  }
}
