package allot.core.topology;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.topology.Topology.Cpu;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class PlacementPropertiesTest {
  /** Few enough to try every subset. */
  private static final int MOST_FREE = 11;

  @Property(tries = 400, seed = "1")
  void noOtherChoiceIsBetter(@ForAll Machines machine, @ForAll Random random) {
    Topology topology = machine.topology;
    int[] free = someCpus(topology, random);
    int count = 1 + random.nextInt(free.length);
    CpuSet freeSet = CpuSet.of(free);

    CpuSet chosen = Placement.place(topology, freeSet, count);

    long[] best =
        IntStream.range(0, 1 << free.length)
            .filter(subset -> Integer.bitCount(subset) == count)
            .mapToObj(subset -> new Costs(topology, pick(free, subset)).ranked(freeSet))
            .min(Arrays::compare)
            .orElseThrow();
    assertThat(chosen.size()).isEqualTo(count);
    assertThat(freeSet.containsAll(chosen)).isTrue();
    assertThat(new Costs(topology, chosen).ranked(freeSet)).isEqualTo(best);
  }

  @Property(tries = 200, seed = "2")
  void theOrderInWhichCpusAreListedDoesNotMatter(@ForAll Machines machine, @ForAll Random random) {
    List<Cpu> shuffled = new ArrayList<>(machine.topology.members());
    Collections.shuffle(shuffled, random);
    CpuSet free = CpuSet.of(someCpus(machine.topology, random));
    int count = 1 + random.nextInt(free.size());

    assertThat(Placement.place(new Topology(shuffled), free, count))
        .isEqualTo(Placement.place(machine.topology, free, count));
  }

  /** Firmware and hypervisors describe machines that cannot exist. */
  @Property(tries = 200, seed = "3")
  void partsThatDoNotNestStillGiveFreeCpus(@ForAll Random random) {
    Topology topology =
        new Topology(
            IntStream.range(0, 24)
                .mapToObj(
                    id ->
                        new Cpu(
                            id,
                            random.nextInt(12),
                            random.nextInt(4),
                            random.nextInt(3),
                            random.nextInt(3) - 1))
                .toList());
    CpuSet free = CpuSet.of(someCpus(topology, random));
    int count = 1 + random.nextInt(free.size());

    CpuSet chosen = Placement.place(topology, free, count);

    assertThat(chosen.size()).isEqualTo(count);
    assertThat(free.containsAll(chosen)).isTrue();
  }

  private static int[] someCpus(Topology topology, Random random) {
    List<Cpu> cpus = new ArrayList<>(topology.members());
    Collections.shuffle(cpus, random);
    return cpus.stream().limit(1 + random.nextInt(MOST_FREE)).mapToInt(Cpu::id).toArray();
  }

  private static CpuSet pick(int[] cpus, int subset) {
    return CpuSet.of(
        IntStream.range(0, cpus.length)
            .filter(i -> (subset >> i & 1) == 1)
            .map(i -> cpus[i])
            .toArray());
  }
}
