package allot.e2e.htcondor;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Sandbox;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The one-liner: a job's Requirements size its slot. */
@Tag("htcondor")
class CondorRequestsIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static CondorPool pool;

  @BeforeAll
  static void start() {
    String[] node = {"NUM_CPUS = 4", "MEMORY = 4096", "MACHINE_RESOURCE_Spindle = 4"};
    pool = new CondorPool(SANDBOX).machine(SANDBOX.agent(node).start(), node).start();
  }

  @AfterAll
  static void stop() {
    pool.close();
  }

  @Test
  void condorRunIsGivenWhatItRequires() {
    String script =
        """
        CONDOR_REQUIREMENTS='Memory >= 1024 && 2 <= Cpus && OpSys == "LINUX" && Spindle > 2 && Disk >= 204800' \
          condor_run 'echo $MEMORY $CORES $(grep -E "^(Spindle|Disk) " $_CONDOR_MACHINE_AD)'
        """;
    assertThat(pool.ask(script)).matches("1024 2 Disk = 20\\d{4} Spindle = 3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ~ ",
      quoteCharacter = '`',
      textBlock =
          """
          true ~ 1 128 1024
          1024 <= TARGET.memory ~ 1 1024 1024
          Memory > 1024 && Cpus == 4 && 5000 < Disk && Spindle >= 3 ~ 4 1025 5001 3
          Memory >= 2 * 1024 && Memory <= 4096 && Memory >= 512 ~ 1 2048 1024
          Memory >= 1500.5 && HasFoo =?= true && !isUndefined(Bar) ~ 1 1501 1024
          Memory >= 700 * RequestCpus && Cpus >= 2 ~ 2 1400 1024
          (TARGET.Disk ?: 0) >= 9000 && (HasFoo ?: false) ~ 1 128 9000
          Memory >= (MY.Absent ?: 700) && countMatches(MY.X, TARGET.AvailableGPUs) >= 1 ~ 1 700 1024
          Memory / 1024 > 1 && 3000000 <= (Disk * 1024) && Cpus - 1 >= 2 ~ 3 2048 2930
          member(Machine, {"a", "b"}) && Memory >= max({300, MY.Need}) ~ 1 777 1024
          !(Memory < 512) ~ 1 512 1024
          Memory >= MY.Need && Need > 5 ~ 1 777 1024
          (Arch == "a" && Memory >= 4096) || (Arch == "b" && Memory >= 2048) ~ 1 2048 1024
          Memory >= 4096 || HasFoo ~ 1 128 1024
          Memory >= 64 && Memory < 5000 ~ 1 128 1024
          TotalMemory >= 4096 && OpSysMajorVer == 9 && KFlops > 5 ~ 1 128 1024
          regexp("Memory >= 999 \\" ( $(DOLLAR)(x)", Machine) && Memory >= 300 ~ 1 300 1024
          """)
  void requestsAreRaisedToTheLeastThatCouldMatch(String requirements, String requests) {
    String cluster =
        pool.submit("true", "hold = true", "+Need = 777", "requirements = " + requirements)
            .cluster();
    String lines = pool.ask("condor_q -long " + cluster + " | sed -n 's/^Request.* = //p'");
    String values =
        pool.ask(
            "condor_q " + cluster + " -af RequestCpus RequestMemory RequestDisk RequestSpindle");
    assertThat(values.replace(" undefined", "")).isEqualTo(requests);
    assertThat(lines.lines()).as("no other request").hasSameSizeAs(requests.split(" "));
  }
}
