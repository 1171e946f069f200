package allot.core.machine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.InputException;
import allot.core.schedule.Node;
import allot.core.slot.Machine;
import allot.core.topology.CpuSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoginKnobsTest {
  @ParameterizedTest
  @CsvSource({
    "LOGIN_CPUS = 4, 60, 4, false",
    "LOGIN_CPUS = 10%, 57, 7, false",
    "LOGIN_CPUS = 0, 64, 0, false",
    "LOGIN_CPUS = 2; NUM_CPUS = 8, 6, 2, false",
    "LOGIN_CPUS = 6%; NUM_CPUS = 1, 1, 0, false",
    "LOGIN_CPUS = 2; NUM_CPUS = 65, 63, 2, true",
    "LOGIN_CPUS = 64; NUM_CPUS = 128, 64, 63, true"
  })
  void jobsAreNotOfferedTheCpusOfLogins(String text, long offered, int logins, boolean shared)
      throws InputException {
    Machine machine = Node.machine(text.split("; "));
    CpuSet theirs = machine.settings().logins().cpus();

    assertThat(machine.capacity().cpus()).isEqualTo(offered);
    assertThat(machine.cpusShared()).isEqualTo(shared);
    assertThat(theirs.size()).isEqualTo(logins);
    assertThat(machine.partitions().get(0).share().cpus().intersects(theirs)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"2G, 2048", "512, 512", "12.5 %, 1024"})
  void norTheirMemory(String value, long mib) throws InputException {
    Machine machine =
        Node.machine("MEMORY = 9G", "RESERVED_MEMORY = 1G", "LOGIN_MEMORY = " + value);

    assertThat(machine.settings().logins().memoryMib()).isEqualTo(mib);
    assertThat(machine.capacity().memoryMib()).isEqualTo(8192 - mib);
  }

  @ParameterizedTest
  @CsvSource({
    "LOGIN_CPUS = 64, leaves none of 64 for jobs",
    "LOGIN_CPUS = 100%, not a percentage below 100",
    "LOGIN_MEMORY = 1T, leaves nothing of 256 GiB",
    "LOGIN_MEMORY = 16, nobody could log in with 16 MiB"
  })
  void refusesAShareThatCannotWork(String line, String message) {
    assertThatThrownBy(() -> Setups.of(line)).hasMessageContainingAll("test.conf", message);
  }
}
