package allot.linux.host;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.machine.Host;
import allot.core.machine.Host.Bound;
import allot.core.topology.CpuSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** On the machine that runs the tests, against what /proc says by another road. */
class HostProbeTest {
  private static String field(String file, String name) throws IOException {
    return Files.readAllLines(Path.of(file)).stream()
        .filter(line -> line.startsWith(name + ":"))
        .map(line -> line.substring(name.length() + 1).replace("kB", "").strip())
        .findFirst()
        .orElseThrow();
  }

  @Test
  void findsThisMachine() throws IOException {
    Host host = HostProbe.detect(Map.of());

    CpuSet usable =
        CpuSet.parse(field("/proc/self/status", "Cpus_allowed_list"))
            .intersection(
                CpuSet.parse(Files.readString(Path.of("/sys/devices/system/cpu/online"))));
    long installed = Long.parseLong(field("/proc/meminfo", "MemTotal")) / 1024;
    assertThat(host.bounds())
        .contains(
            new Bound("Cpus", usable.size(), "affinity, CPUs " + usable),
            new Bound("Memory", installed, Host.INSTALLED_MEMORY));
    assertThat(usable.containsAll(host.topology().cpus())).isTrue();
    assertThat(host.swapKib()).isEqualTo(Long.parseLong(field("/proc/meminfo", "SwapTotal")));
    assertThat(host.hostname())
        .isEqualTo(Files.readString(Path.of("/proc/sys/kernel/hostname")).strip());
  }

  @Test
  void takesAPilotsShareAsTheWholeMachine() {
    Host host = HostProbe.detect(Map.of("CORES", "1", "MEMORY", "100"));

    assertThat(host.topology().cpus().size()).isEqualTo(1);
    assertThat(host.memoryMib()).isEqualTo(100);
    assertThat(host.memoryIsAnAllocation()).isTrue();
  }

  @Test
  void spellsArchitecturesAsHtcondorDoes() {
    assertThat(Hardware.architecture("x86_64")).isEqualTo("X86_64");
    assertThat(Hardware.architecture("aarch64")).isEqualTo("aarch64");
  }
}
