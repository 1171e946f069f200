package allot.linux.host;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.topology.CpuSet;
import allot.core.topology.Topology;
import allot.core.topology.Topology.Cpu;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** OSHI takes the first digits in a path for the CPU's number, so these trees' paths have none. */
class HardwareTest {
  private static void cpu(Path tree, int id, int socket, int core, String siblings, String l3)
      throws IOException {
    Path cpu = tree.resolve("cpu" + id);
    Files.createDirectories(cpu.resolve("node" + 2 * socket));
    write(cpu.resolve("topology/physical_package_id"), socket);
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
    Path tree = Path.of("target/sysfs/sockets");
    cpu(tree, 0, 0, 0, "0,3", "0,3");
    cpu(tree, 1, 0, 4, "1,4", "1,4");
    cpu(tree, 2, 1, 0, "2,5", "2,5");
    cpu(tree, 3, 0, 0, "0,3", "0,3");
    cpu(tree, 4, 0, 4, "1,4", "1,4");
    cpu(tree, 5, 1, 0, "2,5", "2,5");

    assertThat(Hardware.topology(tree, CpuSet.parse("0-3,5")).members())
        .containsExactly(
            new Cpu(0, 0, 0, 0, 0),
            new Cpu(1, 1, 1, 0, 0),
            new Cpu(2, 2, 2, 2, 1),
            new Cpu(3, 0, 0, 0, 0),
            new Cpu(5, 2, 2, 2, 1));
  }

  @Test
  void clustersThatRepeatCoreNumbersAreNotThreads() throws IOException {
    Path tree = Path.of("target/sysfs/clusters");
    for (int id = 0; id < 4; id++) {
      cpu(tree, id, 0, id % 2, Integer.toString(id), null);
    }

    CpuSet all = CpuSet.parse("0-3");
    assertThat(Hardware.topology(tree, all)).isEqualTo(Topology.flat(all));
  }

  @Test
  void withoutSysfsEveryCpuIsACore() {
    CpuSet all = CpuSet.parse("2-5");
    assertThat(Hardware.topology(Path.of("target/sysfs/absent"), all))
        .isEqualTo(Topology.flat(all));
  }
}
