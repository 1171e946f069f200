package allot.core.schedule;

import static allot.core.job.Origin.ANYWHERE;
import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.machine.Setup;
import allot.core.machine.Setups;
import allot.core.machine.SlotSpec;
import allot.core.machine.reader.ConfigReview;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MachineAttributesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {"LoadAvg", "KeyboardIdle", "ConsoleIdle", "TotalLoadAvg", "JobStart", "Draining"})
  void aJobCannotSupplyWhatIsTheMachines(String name) throws InputException {
    String claim = "append=+" + name + " = 5";
    new Node("START = isUndefined(" + name + ")").start(claim);
    new Node("STARTD_ATTRS = Seen", "Seen = " + name, "START = isUndefined(Seen)").start(claim);
    new Node("START = TARGET." + name + " == 5").start(claim);
  }

  @Test
  void whatTheSitePublishesIsKept() throws InputException {
    new Node("STARTD_ATTRS = KeyboardIdle", "KeyboardIdle = 7", "START = KeyboardIdle == 7")
        .start("append=+KeyboardIdle = 5");
  }

  @Test
  void aMachineWithoutCardsHasZero() throws InputException {
    String start = "START = GPUs == 0 && TotalGPUs == 0";
    Node node = new Node(start);
    node.start("requirements=GPUs == 0");
    assertThat(node.refuses(ANYWHERE, "requirements=GPUs >= 1")).contains("GPUs");
    assertThat(ConfigReview.of(Setups.of(start)).warnings()).isEmpty();
  }

  @Test
  void backfillSlotsLoadAndTakeNothingFromTheOthers() throws InputException {
    Setup setup =
        Setups.of(
            """
            NUM_CPUS = 8
            use FEATURE : PartitionableSlot(1, 100%)
            SLOT_TYPE_1_BACKFILL = true
            use FEATURE : StaticSlots(2, 2, 50%)
            """);
    List<SlotSpec> slots = setup.layout().slots();
    assertThat(slots).extracting(SlotSpec::id).containsExactly(2, 3);
    assertThat(slots).extracting(slot -> slot.amounts().cpus()).containsExactly(4L, 4L);
    assertThat(ConfigReview.of(setup).ignored()).isEmpty();
  }
}
