package allot.core.gpu;

import static allot.core.gpu.Racks.card;
import static allot.core.gpu.Racks.cards;
import static allot.core.gpu.Racks.id;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.Origin;
import allot.core.machine.Host;
import allot.core.machine.Setup;
import allot.core.machine.Setups;
import allot.core.schedule.Node;
import allot.core.slot.Claim;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiscoveryTest {
  /** The minor number behind each id that is offered. */
  private static String minors(Setup setup) {
    return setup.layout().resources().stream()
        .flatMap(
            gpus ->
                gpus.ids().stream()
                    .map(id -> Long.toString(Card.number(gpus.properties(id), Card.MINOR))))
        .collect(Collectors.joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "START = true; 2 3 0 1",
        "use FEATURE : GPUs; 2 3 0 1",
        "MACHINE_RESOURCE_GPUs = 2; 2 3",
        "MACHINE_RESOURCE_GPU = 1; 2",
        "MACHINE_RESOURCE_GPUs = CUDA3, 0; 1 2",
        "MACHINE_RESOURCE_GPUs = GPU-00000002-ab GPU-00000001; 0 3",
        "MACHINE_RESOURCE_GPUs = GPU-0000000 other; -1 -1",
        "MACHINE_RESOURCE_INVENTORY_GPUs = /bin/cards; 1",
        "OFFLINE_MACHINE_RESOURCE_GPUs = GPU-00000001; 2 0 1",
        "OFFLINE_MACHINE_RESOURCE_GPUs = GPU-00000001-ab, CUDA2; 2 1",
        "MACHINE_RESOURCE_GPUs = 0; ''",
        "MACHINE_RESOURCE_NAMES = Port; ''",
        "STARTD_DETECT_GPUS = false; ''",
      })
  void declaredCardsAreMatchedWithNvmls(String line, String expected) throws InputException {
    String inventory = "DetectedGPUs = \"CUDA0\"\nCUDA0 = [DeviceUuid = \"00000003-ab\"]\n";
    assertThat(
            minors(
                new Setups().with(cards(4)).command("/bin/cards", inventory, 0).load(line + "\n")))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"1 3, 3 1", "GPU-00000002-ab, 0"})
  void anAllocationBoundsTheCards(String granted, String expected) throws InputException {
    Host plain = Setups.host(4, 4096);
    Host host =
        new Host(
            "n",
            "X86_64",
            plain.topology(),
            4096,
            0,
            List.of(),
            Optional.of(List.of(granted.split(" "))));
    assertThat(minors(new Setups().on(host).with(cards(4)).load(""))).isEqualTo(expected);
  }

  @Test
  void oneCardUnderTwoNamesIsRefused() {
    assertThatThrownBy(() -> Racks.node(cards(2), "MACHINE_RESOURCE_GPUs = CUDA1, " + id(1)))
        .hasMessageContainingAll("MACHINE_RESOURCE_GPUs", "'CUDA1' and", "the same card");
  }

  @ParameterizedTest
  @CsvSource({"CUDA0, GPU-00000000", "GPU-00000000, CUDA0", "GPU-00000000-ab, GPU-00000000"})
  void aHeldCardIsNotFreeUnderANewName(String before, String after) throws InputException {
    Node node = Racks.node(cards(2), "MACHINE_RESOURCE_GPUs = " + before);
    Claim half = node.start("gpus=0.5");
    node.on(Node.machine(new Setups().with(cards(2)), "MACHINE_RESOURCE_GPUs = " + after));
    assertThat(node.waits(Origin.ANYWHERE, "gpus=0.75")).contains("0.5");
    node.end(node.start("gpus=0.5"));
    node.end(half);
    assertThat(node.start("gpus=1").share().idsOf("GPUs")).containsExactly(after);
  }

  @Test
  void slotsThatFindNoCardPointToTheDriver() {
    assertThatThrownBy(() -> Racks.node(Cards.NONE, "SLOT_TYPE_1 = gpus=1", "NUM_SLOTS_TYPE_1 = 1"))
        .hasMessageContainingAll("SLOT_TYPE_1", "nvidia-smi");
  }

  @Test
  void aLostCardStaysOfflineAndTheOthersKeepTheirNumbers() {
    Cards now = cards(3).after(List.of(card(0), card(2).at(1)), Map.of(), null);
    assertThat(now.all())
        .extracting(Card::fault)
        .containsExactly(null, "NVML no longer lists it", null);
    assertThat(now.find("CUDA2", ClassAd.EMPTY)).contains(card(2));
    assertThat(now.after(cards(3).all(), Map.of(), null)).isEqualTo(cards(3));
  }

  @Test
  void aCardThatHasNeverAnsweredHoldsItsPlaceAndItsNode() {
    Cards first = Cards.NONE.after(List.of(card(0), card(2), card(3)), Map.of(1, "it hangs"), null);
    assertThat(first.all().get(1).fault()).isEqualTo("it hangs");
    assertThat(Card.text(first.all().get(1).facts(), Card.NODES)).isEqualTo("c 195:3");
    assertThat(first.after(cards(4).all(), Map.of(), null)).isEqualTo(cards(4));
  }

  @Test
  void aDeclaredCardThatHasNeverAnsweredIsNotGranted() throws InputException {
    Cards first = Cards.NONE.after(List.of(card(1)), Map.of(0, "it hangs"), null);
    Node node = Racks.node(first, "MACHINE_RESOURCE_GPUs = " + id(0) + " " + id(1));
    assertThat(Racks.held(node.start("gpus=1"))).isEqualTo("1");
    assertThat(node.waits(Origin.ANYWHERE, "gpus=1")).contains("offline: " + id(0));
  }

  @Test
  void twoCardsWhoseUuidsBeginAlikeGoByTheWhole() {
    Card twin = new Card(id(0) + "-cd", id(0) + "-cd", 2, ClassAd.EMPTY, null);
    Cards cards = new Cards(List.of(card(0), card(1), twin), null);
    assertThat(cards.all())
        .extracting(cards::idOf)
        .containsExactly(id(0) + "-ab", id(1), id(0) + "-cd");
  }

  @Test
  void aCardWhoseUseCannotBeMeasuredIsIdleOnlyWithNoProcess() {
    Reading open =
        new Reading(
            Reading.UNKNOWN,
            5,
            List.of(new Reading.Client(1, 5, Reading.UNKNOWN, false)),
            List.of());
    GpuUse use = GpuUse.NONE.then(List.of(open.of(Set.of(2), Set.of(1, 2))), 3000);
    assertThat(use.idleMillis()).isEqualTo(3000);
    assertThat(use.then(List.of(open), 1000).idleMillis()).isZero();
    assertThat(use.then(List.of(open), 1000).addTo(ClassAd.builder()).build().names())
        .contains("GPUsMemoryUsage")
        .doesNotContain("GPUsUsage");
  }

  @Test
  void workThatNoHolderAccountsForKeepsAShareFromLookingIdle() {
    Set<Integer> own = Set.of(1);
    List<Reading.Client> clients =
        List.of(new Reading.Client(1, 500, 0, false), new Reading.Client(7, 30, 90, false));
    Reading busy = new Reading(90, 530, clients, List.of());
    assertThat(busy.of(own, Set.of(1, 7)).isIdle()).as("beside a busy neighbour").isTrue();
    assertThat(busy.of(own, own).isIdle()).as("through an MPS server").isFalse();
    assertThat(new Reading(90, 530, List.of(), List.of()).of(own, own).isIdle()).isFalse();
    assertThat(new Reading(0, 530, List.of(), List.of()).of(own, own).isIdle()).isTrue();
  }

  @Test
  void anInstanceWhoseProcessesAreHiddenIsNotIdle() {
    assertThat(new Reading(Reading.UNKNOWN, 4000, List.of(), List.of()).isIdle()).isFalse();
    assertThat(new Reading(Reading.UNKNOWN, 13, List.of(), List.of()).isIdle()).isTrue();
  }
}
