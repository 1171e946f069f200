package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.resource.Amounts;
import allot.core.schedule.Preemption.Condition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

/** Lending to preemptible jobs, and taking back from them and from idle ones. */
class PreemptionTest {
  private static final String LENT = "preemptible=yes";
  private static final String CARDS = "MACHINE_RESOURCE_GPUs = a, b, c, d";

  private Simulation node;

  private void on(String... configuration) throws InputException {
    node = new Simulation(configuration);
  }

  private List<Long> victims() {
    return node.state.preemption().nominations().stream()
        .flatMap(each -> each.victims().stream())
        .toList();
  }

  private void observe(Job job, Condition condition) {
    node.state = node.state.observing(Map.of(job.number(), condition));
    node.pass();
  }

  @Test
  void cardsThatAStuckReservationKeepsAreLentAndComeBack() throws InputException {
    on(CARDS);
    Job endless = node.starts("ana", "gpus=1");
    Job wide = node.waits("bo", "gpus=4");
    assertThat(node.reason(node.waits("cy", "gpus=1"))).contains("job 2", "--preemptible");
    Job first = node.starts("cy", "gpus=1", LENT);
    Job second = node.starts("cy", "gpus=2", LENT);
    assertThat(victims()).isEmpty();

    node.end(endless);
    assertThat(victims()).containsExactly(first.number(), second.number());
    assertThat(node.reason(wide)).isEqualTo("it starts once jobs 4, 5 have stopped");
    assertThat(Forecast.starts(node.state, node.now)).containsEntry(wide.number(), node.now + 30);
    node.end(first);
    assertThat(node.reason(node.waits("cy", "gpus=1", LENT))).contains("is kept for a job");
    node.waits("dee", "gpus=1", "time=1m");
    node.end(second);
    assertThat(node.runs(wide)).isTrue();
  }

  @Test
  void freeRoomComesBeforeAVictim() throws InputException {
    on(CARDS);
    node.starts("ana", "gpus=3", LENT);
    node.starts("bo", "gpus=1");
    node.waits("cy", "gpus=1", LENT);
    assertThat(victims()).isEmpty();
  }

  @Test
  void oneOldJobGoesRatherThanTwoYoungOnesAndTheYoungerOfTwoAlike() throws InputException {
    on("NUM_CPUS = 6");
    node.starts("ana", "cpus=2", LENT);
    Job younger = node.starts("ana", "cpus=2", LENT);
    node.after(5);
    node.starts("ana", LENT);
    node.starts("ana", LENT);
    node.waits("bo", "cpus=2");
    assertThat(victims()).containsExactly(younger.number());
  }

  @Test
  void aWholeCardIsTakenFromTheSharesThatHaveFewestJobsOnIt() throws InputException {
    on("MACHINE_RESOURCE_GPUs = a, b");
    Job one = node.starts("ana", "gpus=0.5", LENT);
    Job two = node.starts("ana", "gpus=0.5", LENT);
    for (int i = 0; i < 4; i++) {
      node.starts("ana", "gpus=0.25", LENT);
    }
    node.waits("bo", "gpus=1");
    assertThat(victims()).containsExactly(one.number(), two.number());
  }

  @Test
  void nobodyIsStoppedForAJobThatCouldNotStartAnyway() throws InputException {
    on(CARDS, "USER_GPUS_QUOTA_bo = 1", "START = Owner != \"cy\"");
    node.starts("bo", "gpus=1");
    node.starts("ana", "gpus=3", LENT);
    node.waits("bo", "gpus=1");
    node.waits("cy", "gpus=1");
    node.waits("dee", "gpus=4");
    assertThat(victims()).isEmpty();
  }

  @Test
  void quotasCountUnlessTheSiteSaysOtherwiseAndLicencesAlwaysDo() throws InputException {
    String quotas = "USER_GPUS_QUOTA = 1\nGROUP_GPUS_QUOTA_lab = 1\nDB_LIMIT = 1";
    String licence = "append=concurrency_limits = db";
    on(CARDS, quotas);
    node.starts("ana", "gpus=1", "group=lab", LENT);
    Job over = node.waits("ana", "gpus=1", "group=lab", LENT);
    assertThat(node.refused("ana", "gpus=2", LENT)).contains("only 1");

    node.reconfigure(CARDS, quotas, "PREEMPTIBLE_OVER_QUOTA = true");
    assertThat(node.runs(over)).isTrue();
    node.starts("ana", "gpus=1", "group=lab");
    node.starts("ana", licence, LENT);
    node.waits("ana", licence, LENT);
  }

  @Test
  void quotaAndASubJobsLicenceAreTakenBackLikeRoom() throws InputException {
    on(CARDS, "USER_GPUS_QUOTA = 1", "DB_LIMIT = 1");
    String licence = "append=concurrency_limits = db";
    Job own = node.starts("ana", "gpus=1", LENT);
    Job pilot = node.starts("bo", "cpus=2", LENT);
    Job sub = node.job("bo", new Origin.InsideJob(pilot.number()), licence);
    assertThat(node.submit(sub)).isInstanceOf(Decision.Start.class);
    node.starts("cy", "gpus=1", LENT);

    node.waits("ana", "gpus=1");
    node.waits("dee", licence);
    assertThat(victims()).containsExactly(own.number(), pilot.number());
  }

  @Test
  void aBookingIsLentUntilItsHolderComesButADrainIsNot() throws InputException {
    on(CARDS);
    Booking booking =
        new Booking(1, "bo", false, Amounts.NONE.with("GPUs", 4), node.now, node.now + 999);
    Calendar booked = Calendar.EMPTY.with(booking, node.state.allocations().machine().capacity());
    node.follow(booked);
    Job lent = node.starts("ana", "gpus=2", LENT);
    node.waits("ana", "gpus=1");
    assertThat(victims()).isEmpty();
    node.waits("bo", "gpus=3");
    assertThat(victims()).containsExactly(lent.number());

    Drain drain = new Drain(OptionalLong.empty(), OptionalLong.empty(), "", node.now);
    node.follow(booked.with(Optional.of(drain)));
    assertThat(victims()).isEmpty();
    assertThat(node.reason(node.waits("ana", LENT))).contains("draining");
  }

  private void reserveForBo(String... cards) throws InputException {
    Amounts amounts = Amounts.NONE.with("GPUs", cards.length);
    Booking booking =
        new Booking(1, "bo", false, amounts, List.of(cards), node.now, node.now + 999);
    node.follow(Calendar.EMPTY.with(booking, node.state.allocations().machine().capacity()));
  }

  private List<String> cardsOf(Job job) {
    return node.state.allocations().claimOf(job.number()).share().idsOf("GPUs");
  }

  @Test
  void aJobThatWaitsForItsVictimDoesNotSlipOntoAnothersNamedCard() throws InputException {
    on(CARDS);
    reserveForBo("a");
    Job lent = node.starts("ana", "gpus=3", LENT);
    Job other = node.waits("cy", "gpus=1");
    node.pass();
    assertThat(node.runs(other)).isFalse();
    node.end(lent);
    assertThat(cardsOf(other)).doesNotContain("a");
  }

  @Test
  void aHolderTakesBackTheCardsThatItsReservationNames() throws InputException {
    on(CARDS);
    Job oldest = node.starts("ana", "gpus=1", LENT);
    String card = cardsOf(oldest).get(0);
    node.after(5);
    node.starts("ana", "gpus=3", LENT);
    reserveForBo(card);
    Job holder = node.waits("bo", "gpus=1");
    assertThat(victims()).containsExactly(oldest.number());
    node.end(oldest);
    assertThat(cardsOf(holder)).containsExactly(card);
  }

  @Test
  void aJobThatIsLeavingOrRetiringOrStuckChangesTheChoice() throws InputException {
    for (Condition condition : List.of(Condition.LEAVING, Condition.RETIRING, Condition.STUCK)) {
      on("NUM_CPUS = 2");
      Job older = node.starts("ana", LENT);
      Job younger = node.starts("ana", LENT);
      observe(condition == Condition.LEAVING ? older : younger, condition);
      node.waits("bo");
      assertThat(victims())
          .isEqualTo(condition == Condition.LEAVING ? List.of() : List.of(older.number()));
    }
  }

  @Test
  void victimsAreReprievedWhenTheWaitingJobGoes() throws InputException {
    on("NUM_CPUS = 1");
    Job lent = node.starts("ana", LENT);
    observe(lent, Condition.RETIRING);
    Job waiting = node.waits("bo");
    assertThat(victims()).containsExactly(lent.number());
    node.end(waiting);
    assertThat(victims()).isEmpty();
  }

  @Test
  void whatIsLentDoesNotDecideWhetherARunningJobMayGoOnForLonger() throws InputException {
    on("NUM_CPUS = 4");
    node.starts("ana", "cpus=2", "time=2h");
    node.waits("bo", "cpus=4");
    Job ordinary = node.starts("cy", "time=1h");
    Job lent = node.starts("cy", "time=1d", LENT);

    extend(ordinary, 7200);
    extend(lent, 999_999);
    assertThatThrownBy(() -> extend(ordinary, 7201)).hasMessageContaining("could delay job 2");
  }

  private void extend(Job job, long seconds) throws InputException {
    ClassAd limit = ClassAd.builder().put(JobAds.MAX_RUNTIME, seconds).build();
    new Resize(node.state, node.state.allocations().claimOf(job.number()), node.now)
        .to(limit, 0, false);
  }

  @Test
  void usersTakeTurnsAtWhatIsLent() throws InputException {
    on("NUM_CPUS = 4", "PREEMPTIBLE_OVER_QUOTA = true");
    Job all = node.starts("cy", "cpus=4");
    for (int i = 0; i < 8; i++) {
      node.waits(i < 4 ? "ana" : "bo", LENT);
    }
    node.end(all);
    assertThat(node.state.backlog().numbers()).containsExactly(4L, 5L, 8L, 9L);
  }

  @Test
  void idleCardsGoOnlyToAnOrdinaryJobThatLacksCardsAndThenStarts() throws InputException {
    on(CARDS, "NUM_CPUS = 8", "USER_GPUS_QUOTA_ana = 1");
    Job idle = node.starts("ana", "gpus=1", "cpus=4");
    observe(idle, Condition.IDLE);
    Job busy = node.starts("bo", "gpus=2");
    node.end(node.waits("ana", "gpus=1"));
    node.end(node.waits("cy", "gpus=1", "cpus=4"));
    node.waits("cy", "gpus=2", LENT);
    Job wide = node.waits("cy", "gpus=3");
    assertThat(victims()).isEmpty();
    node.end(wide);

    Job next = node.waits("dee", "gpus=2");
    assertThat(victims()).containsExactly(idle.number());
    node.end(idle);
    assertThat(node.runs(next) && node.runs(busy)).isTrue();
  }

  @Test
  void aPreemptibleJobGoesBeforeAnIdleOneAndWithItIfBothAreNeeded() throws InputException {
    on(CARDS);
    Job lent = node.starts("ana", "gpus=2", LENT);
    Job idle = node.starts("bo", "gpus=2");
    observe(idle, Condition.IDLE);
    Job narrow = node.waits("cy", "gpus=2");
    assertThat(victims()).containsExactly(lent.number());
    node.end(narrow);
    node.waits("cy", "gpus=3");
    assertThat(victims()).containsExactly(lent.number(), idle.number());
  }
}
