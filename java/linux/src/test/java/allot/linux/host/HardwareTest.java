package allot.linux.host;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.topology.CpuSet;
import allot.core.topology.Topology;
import allot.core.topology.Topology.Cpu;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import oshi.hardware.CentralProcessor.LogicalProcessor;

class HardwareTest {
  @TempDir Path tree;
  private final List<LogicalProcessor> processors = new ArrayList<>();

  private Topology topology(CpuSet cpus) {
    return Hardware.topology(tree, cpus, () -> processors);
  }

  private void cpu(int id, int socket, int core, String siblings, String l3) throws IOException {
    Path cpu = tree.resolve("cpu" + id);
    processors.add(new LogicalProcessor(id, core, socket, 2 * socket));
    write(cpu.resolve("topology/core_id"), core);
    write(cpu.resolve("topology/thread_siblings_list"), siblings);
    write(cpu.resolve("cache/index0/level"), 1);
    write(cpu.resolve("cache/index0/shared_cpu_list"), siblings);
    if (l3 != null) {
      write(cpu.resolve("cache/index1/level"), 3);
      write(cpu.resolve("cache/index1/shared_cpu_list"), l3);
    }
  }

  private static void write(Path file, Object value) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, value + "\n");
  }

  @Test
  void numbersCoresAndCachesAcrossSockets() throws IOException {

    cpu(0, 0, 0, "0,3", "0,3");
    cpu(1, 0, 4, "1,4", "1,4");
    cpu(2, 1, 0, "2,5", "2,5");
    cpu(3, 0, 0, "0,3", "0,3");
    cpu(4, 0, 4, "1,4", "1,4");
    cpu(5, 1, 0, "2,5", "2,5");

    assertThat(topology(CpuSet.parse("0-3,5")).members())
        .containsExactly(
            new Cpu(0, 0, 0, 0, 0),
            new Cpu(1, 1, 1, 0, 0),
            new Cpu(2, 2, 2, 2, 1),
            new Cpu(3, 0, 0, 0, 0),
            new Cpu(5, 2, 2, 2, 1));
  }

  @Test
  void clustersThatRepeatCoreNumbersAreNotThreads() throws IOException {

    for (int id = 0; id < 4; id++) {
      cpu(id, 0, id % 2, Integer.toString(id), null);
    }

    CpuSet all = CpuSet.parse("0-3");
    assertThat(topology(all)).isEqualTo(Topology.flat(all));
  }

  @Test
  void withoutSysfsEveryCpuIsACore() {
    CpuSet all = CpuSet.parse("2-5");
    assertThat(topology(all)).isEqualTo(Topology.flat(all));
  }
}
