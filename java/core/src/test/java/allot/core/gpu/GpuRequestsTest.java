package allot.core.gpu;

import static allot.core.gpu.Racks.cards;
import static allot.core.gpu.Racks.held;
import static allot.core.gpu.Racks.id;
import static allot.core.gpu.Racks.node;
import static allot.core.job.Origin.ANYWHERE;
import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.explain.Explanation;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.machine.Setups;
import allot.core.resource.Amounts;
import allot.core.resource.Share;
import allot.core.schedule.Decision;
import allot.core.schedule.Node;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Claim;
import allot.core.topology.CpuSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class GpuRequestsTest {
  @Test
  void pairsAreLinkedAndSingleJobsLeavePairsWhole() throws InputException {
    Node node = node(cards(8));
    assertThat(held(node.start("gpus=1"))).isEqualTo("0");
    assertThat(held(node.start("gpus=2"))).isEqualTo("23");
    assertThat(held(node.start("gpus=1"))).isEqualTo("1");
    assertThat(held(node.start("gpus=4"))).isEqualTo("4567");
  }

  @Test
  void aJobGetsCpusBesideItsCard() throws InputException {
    Node node = node(cards(8));
    assertThat(node.start("gpus=1", "cpus=30").share().cpus()).hasToString("0-29");
    Claim second = node.start("gpus=1", "cpus=8");
    assertThat(held(second)).isEqualTo("4");
    assertThat(second.share().cpus()).hasToString("32-39");
  }

  @Test
  void otherJobsTakeTheCpusBesideAFreeCardLast() throws InputException {
    Node node = node(cards(4));
    assertThat(node.start("cpus=30").share().cpus()).hasToString("32-61");
    assertThat(node.start("cpus=4").share().cpus()).hasToString("0-1,62-63");
  }

  @Test
  void sharesArePackedAndNoCardHoldsMoreThanFourQuarters() throws InputException {
    Node node = node(cards(2));
    List<Claim> quarters = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      quarters.add(node.start("gpus=0.25"));
    }
    assertThat(quarters)
        .extracting(Racks::held)
        .containsExactly("0", "0", "0", "0", "1", "1", "1", "1");
    assertThat(node.waits(ANYWHERE, "gpus=0.25")).contains("needs 0.25 GPUs");
    node.end(quarters.get(0));
    node.end(quarters.get(4));
    assertThat(node.waits(ANYWHERE, "gpus=0.5")).contains("the most on any one card is 0.25");
    assertThat(node.waits(ANYWHERE, "gpus=1")).contains("0 free");
    quarters.subList(5, 8).forEach(node::end);
    assertThat(held(node.start("gpus=1"))).isEqualTo("1");
  }

  @Test
  void whatIsFreeIsExactAfterAnyRunOfJobs() throws InputException {
    Random random = new Random(1);
    Node node = node(cards(3));
    List<Claim> running = new ArrayList<>();
    for (int step = 0; step < 500; step++) {
      String amount = List.of("0.1", "0.25", "0.333", "0.5", "1", "2").get(random.nextInt(6));
      if (node.submit(node.job(ANYWHERE, "gpus=" + amount)) instanceof Decision.Start start) {
        running.add(start.claim());
      } else {
        node.end(running.remove(random.nextInt(running.size())));
      }
      Share free = node.allocations().offersTo(ANYWHERE).get(0).free();
      for (String card : List.of(id(0), id(1), id(2))) {
        long booked =
            running.stream().mapToLong(claim -> claim.share().thousandthsOf("GPUs", card)).sum();
        assertThat(booked + free.thousandthsOf("GPUs", card)).isEqualTo(1000);
      }
      assertThat(
              free.thousandthsOf("GPUs")
                  + running.stream().mapToLong(claim -> claim.share().thousandthsOf("GPUs")).sum())
          .isEqualTo(3000);
    }
  }

  @Test
  void aShareIsDividedAndHasThatMuchOfTheMemory() throws InputException {
    Node node = node(cards(2));
    Origin inside = Node.inside(node.start("gpus=0.5", "cpus=4", "memory=4G"));
    assertThat(node.refuses(inside, "gpus=1")).contains("has only 0.5 of a card", "-g 0.5");
    assertThat(node.start(inside, "gpus=0.3").share().thousandthsOf("GPUs")).isEqualTo(300);
    assertThat(node.waits(inside, "gpus=0.3")).contains("the most on any one card is 0.2");
    assertThat(node.refuses(ANYWHERE, "gpus=0.25", "append=gpus_minimum_memory = 3000"))
        .contains("GlobalMemoryMb");
    assertThat(held(node.start("gpus=0.5", "append=gpus_minimum_memory = 3000"))).isEqualTo("0");
  }

  @Test
  void quotasAndExplanationsCountShares() throws InputException {
    Node node = node(cards(2), "USER_GPUS_QUOTA = 1");
    node.start("gpus=0.5");
    node.start("gpus=0.25");
    Job job = node.job(ANYWHERE, "gpus=0.5");
    assertThat(
            String.join(
                "\n",
                Explanation.of(SchedulerState.of(node.allocations()), job, "It", Node.NOW).lines()))
        .contains("has to wait", "quota")
        .containsPattern("GPUs +0.5 +1.25 +2\n");
    node.start("gpus=0.25");
  }

  @Test
  void aJobKeepsAFailedCardAndTheOthersStayOnOffer() throws InputException {
    Node node = node(cards(3));
    Claim first = node.start("gpus=1", "append=require_gpus = MinorNumber == 2");
    node.on(Node.machine(new Setups().with(cards(3).withFault(Racks.card(0).uuid(), "lost"))));
    assertThat(held(node.start("gpus=2"))).isEqualTo("12");
    node.end(first);
    assertThat(node.waits(ANYWHERE, "gpus=1")).contains("offline: " + id(0));
    assertThat(node.waits(ANYWHERE, "gpus=3")).contains("needs 3 GPUs");
    node.on(Node.machine(new Setups().with(cards(3))));
    assertThat(held(node.start("gpus=1"))).isEqualTo("0");
  }

  @Test
  void aFailedCardLeavesStaticSlotsWhereTheyWere() throws InputException {
    Node node =
        node(
            cards(2).withFault(Racks.card(0).uuid(), "lost"),
            "SLOT_TYPE_1 = cpus=1, GPUs=1",
            "NUM_SLOTS_TYPE_1 = 2");
    assertThat(node.start("gpus=1").slot()).isEqualTo("slot2");
    assertThat(node.waits(ANYWHERE, "gpus=1")).contains("offline");
  }

  @Test
  void aCallerInAnEngineGetsOnlyACardThatIsKnownToBeItsOwn() throws InputException {
    Node node = node(cards(4));
    CpuSet cpus = CpuSet.parse("0-7");
    Amounts one = Amounts.NONE.with("GPUs", 1);
    Origin byUuid = new Origin.InsideEngine("job 1", cpus, one, List.of(Racks.card(2).uuid()));
    assertThat(held(node.start(byUuid, "gpus=0.5"))).isEqualTo("2");
    assertThat(held(node.start(byUuid, "gpus=0.5"))).isEqualTo("2");
    assertThat(node.waits(byUuid, "gpus=0.5")).contains("0 free");
    assertThat(node.refuses(new Origin.InsideEngine("job 2", cpus, one, List.of("0")), "gpus=1"))
        .contains("has none");
  }
}
