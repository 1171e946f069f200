package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Job;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Slots of fixed sizes, each type with a policy of its own. */
class StaticSlotsIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void startAgent() {
    agent =
        SANDBOX
            .agent(
                "NUM_CPUS = 10",
                "MEMORY = 10240",
                "SLOT_TYPE_1 = cpus=8, memory=8192",
                "NUM_SLOTS_TYPE_1 = 1",
                "SLOT_TYPE_1_START = TARGET.RequestCpus >= 4",
                "SLOT_TYPE_2 = cpus=1, memory=1024",
                "NUM_SLOTS_TYPE_2 = 2")
            .start();
  }

  @Test
  void aSlotIsGivenWhole() {
    Result result = agent.job("-c 4 -m 128M", "echo ${ALLOT_SLOT%@*} $CORES $MEMORY").run();

    assertThat(result.succeeded().lines()).containsExactly("slot1 8 8192");
    assertThat(agent.slots()).hasSize(3).allMatch(slot -> slot.text("SlotType").equals("Static"));
  }

  @Test
  void narrowJobsWaitRatherThanTakeTheWideSlot() {
    Job first = agent.hold();
    Job second = agent.hold();
    Job third = agent.enqueue();

    assertThat(List.of(first.slot(), second.slot())).containsExactly("slot2", "slot3");
    assertThat(agent.slot("slot1").text("State")).isEqualTo("Unclaimed");
    agent.hold("-c", "8").release();
    second.release();
    assertThat(third.slot()).isEqualTo("slot3");
  }

  @Test
  void aRequestThatFitsTheMachineButNoSlotIsRefused() {
    agent.job("-c 9", "true").run().exited(125).said("Cpus");
  }

  @Test
  void aStaticSlotCanBeDividedWithoutItsStart() {
    Result result =
        agent.job("-c 8", "allot run -c 1 -m 100M sh -c 'echo ${ALLOT_SLOT%@*} $MEMORY'").run();

    assertThat(result.succeeded().out()).matches("slot1_\\d+ 100\n");
  }
}
