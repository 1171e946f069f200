package allot.cli.view;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CheckupTest {
  private final Checkup checkup = new Checkup();

  @Test
  void aWeakLevelIsExplainedButIsNoFault() {
    AdView agent =
        Ads.of(
            """
            CpuEnforcement="kernel"; CpusShared=true; MemoryEnforcement="watched";
            ProcessEnforcement="kernel"; EnforcementReasons={"memory is on v1; boot with v2"};
            Warnings={"odd\\033"}; Bounds={"Cpus 8: affinity", "Cpus 2: CORES"}; StuckSlots={}
            """);

    checkup.describe(agent);

    assertThat(checkup.hasFaults()).isFalse();
    assertThat(String.join("\n", checkup.lines()))
        .isEqualTo(
            """
            Configuration  the shipped default
                           warning: odd\\x1b
            Enforcement    CPUs: kernel, and shared among jobs
                           memory: watched
                           processes: kernel
                           counted resources: booked
                           why: memory is on v1; boot with v2
            Bounds         Cpus 8: affinity
                           Cpus 2: CORES
            Slots          none is stuck

            No faults.\
            """);
  }

  @Test
  void theAgentsOwnFaultsCountAndItsNotesDoNot() {
    checkup.describe(Ads.of("Faults={\"the disk is full; free some\"}; Notes={\"a card idles\"}"));

    assertThat(checkup.lines())
        .endsWith(
            "Health         FAULT: the disk is full; free some",
            "               a card idles",
            "",
            "1 fault.");
  }

  @Test
  void eachStuckSlotIsAFault() {
    checkup.describeSlots(Ads.of("StuckSlots={\"slot1_3\", \"slot1_4\"}"));

    assertThat(checkup.hasFaults()).isTrue();
    assertThat(checkup.lines().get(0)).startsWith("Slots          FAULT: slot1_3 is stuck");
    assertThat(checkup.lines()).last().isEqualTo("2 faults.");
  }
}
