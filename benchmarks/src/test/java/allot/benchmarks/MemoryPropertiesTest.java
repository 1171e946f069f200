package allot.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.slot.Machine;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random tasks, fixed and following, through the real scheduler and balancer. */
class MemoryPropertiesTest {
  private static final int MEMORY = 4096;
  private static final int QUOTA = 3072;

  @Property(tries = 150, seed = "18")
  void bookingsNeverExceedTheMachineOrAQuotaAndEveryJobWhosePeakFitsEnds(@ForAll long seed)
      throws IOException, InputException {
    Random random = new Random(seed);
    int most = random.nextBoolean() ? MEMORY : QUOTA;
    String quota = most == QUOTA ? "USER_MEMORY_QUOTA = " + QUOTA : "";
    Machine machine = Samples.machine("MEMORY = " + MEMORY, "NUM_CPUS = 16", quota);
    List<MemorySimulation.Task> tasks =
        Stream.generate(() -> task(random, most)).limit(2 + random.nextInt(12)).toList();

    MemorySimulation.Result result = new MemorySimulation(machine, tasks).run(100_000);

    assertThat(result.mostBooked()).isLessThanOrEqualTo(most);
    assertThat(result.work()).isEqualTo(tasks.stream().mapToLong(task -> task.use().length).sum());
  }

  private static MemorySimulation.Task task(Random random, int most) {
    int peak = random.nextInt(8) == 0 ? most : 1 + random.nextInt(most);
    int[] use =
        random
            .ints(1 + random.nextInt(20), 1, 1 + Math.max(1, peak / (1 + random.nextInt(6))))
            .toArray();
    use[random.nextInt(use.length)] = peak;
    String memory =
        switch (random.nextInt(4)) {
          case 0 -> Integer.toString(peak);
          case 1 -> random.nextInt(peak) + ".." + peak;
          case 2 -> "0.." + most;
          default -> "auto";
        };
    return new MemorySimulation.Task("kind" + random.nextInt(3), memory, use);
  }

  @Property(tries = 20, seed = "18")
  void peaksThatOverlapTakeTurnsAndNobodyGivesWay(@ForAll long seed)
      throws IOException, InputException {
    Random random = new Random(seed);
    List<MemorySimulation.Task> tasks = new ArrayList<>();
    for (int task = 0; task < 6; task++) {
      int[] use = new int[30];
      Arrays.fill(use, 200);
      int start = 2 + random.nextInt(8);
      for (int step = 1; step <= 11; step++) {
        use[start + step] += 50 * step;
      }
      tasks.add(new MemorySimulation.Task("kind" + task, "auto", use));
    }
    Machine machine = Samples.machine("MEMORY = 2048", "NUM_CPUS = 16");

    assertThat(new MemorySimulation(machine, tasks).run(10_000).evictions()).isZero();
  }
}
