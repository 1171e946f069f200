package allot.core.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import allot.core.topology.Topology.Cpu;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Placement on the {@code lscpu -p} output of real machines. That is util-linux's test data, and so
 * is kept outside the repository: {@code -Dallot.topologies=DIR} names its directory.
 */
class RealMachinesTest {
  private static Topology read(String machine) throws IOException {
    Path beside = Path.of(System.getProperty("allot.root", "."), "../shared/topologies");
    Path directory = Path.of(System.getProperty("allot.topologies", beside.toString()));
    if (!Files.isDirectory(directory)) {
      String notice = "not run on " + machine + ": no " + directory + "; set -Dallot.topologies";
      System.err.println(notice);
      assumeTrue(false, notice);
    }
    List<Cpu> cpus = new ArrayList<>();
    for (String line : Files.readAllLines(directory.resolve(machine + ".csv"))) {
      if (!line.startsWith("#")) {
        // CPU,Core,Socket,Node,,L1d,L1i,L2,L3. Core numbers can repeat; each core has its own L1d.
        String[] field = line.split(",", -1);
        int socket = Integer.parseInt(field[2]);
        int node = field[3].isEmpty() ? 0 : Integer.parseInt(field[3]);
        int cache = field.length > 8 ? Integer.parseInt(field[8]) : socket;
        cpus.add(
            new Cpu(Integer.parseInt(field[0]), Integer.parseInt(field[5]), cache, node, socket));
      }
    }
    return new Topology(cpus);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          epyc-7451      | 0-95       | 6  | 0-2,48-50
          epyc-7451      | 0-95       | 48 | 0-23,48-71
          epyc-7451      | 1-47,49-95 | 6  | 3-5,51-53
          epyc-7451      | 1-47,49-95 | 4  | 1-2,49-50
          epyc-7451      | 1-47,49-95 | 12 | 6-11,54-59
          xeon-x7550     | 0-63       | 4  | 1,5,33,37
          power7         | 0-15       | 4  | 0-3
          power7         | 1-15       | 4  | 4-7
          arm-big-little | 0-7        | 3  | 0-2
          """)
  void places(String machine, String free, int count, String expected) throws IOException {
    assertThat(Placement.place(read(machine), CpuSet.parse(free), count)).hasToString(expected);
  }

  @ParameterizedTest
  @CsvSource({"epyc-7451, 2, 6", "xeon-x7550, 2, 16", "power7, 4, 4", "arm-big-little, 1, 8"})
  void everySizeIsAsCompactAsTheEmptyMachineAllows(String machine, int threads, int perCache)
      throws IOException {
    Topology topology = read(machine);
    for (int count = 1; count <= topology.cpus().size(); count++) {
      Costs costs = new Costs(topology, Placement.place(topology, topology.cpus(), count));

      assertThat(costs.onSharedCores()).isEqualTo(count % threads);
      assertThat(costs.touched(Cpu::cache)).hasSize((count + perCache - 1) / perCache);
    }
  }

  @ParameterizedTest
  @CsvSource({"epyc-7451, 2", "xeon-x7550, 2", "power7, 4", "arm-big-little, 1"})
  void jobsOfWholeCoresNeverShareOneAsTheyComeAndGo(String machine, int threads)
      throws IOException {
    Topology topology = read(machine);
    Random random = new Random(1);
    List<CpuSet> running = new ArrayList<>();
    CpuSet free = topology.cpus();
    for (int step = 0; step < 2000; step++) {
      int count = threads * (1 + random.nextInt(4));
      if (count > free.size()) {
        free = free.union(running.remove(random.nextInt(running.size())));
        continue;
      }
      CpuSet chosen = Placement.place(topology, free, count);

      assertThat(chosen.intersection(free).size()).isEqualTo(count);
      assertThat(new Costs(topology, chosen).onSharedCores()).isZero();
      running.add(chosen);
      free = free.minus(chosen);
    }
  }
}
