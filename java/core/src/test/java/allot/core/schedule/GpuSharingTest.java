package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.gpu.GpuShares;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.machine.Settings;
import allot.core.slot.Allocations;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GpuSharingTest {
  private final Simulation simulation =
      new Simulation("NUM_CPUS = 64", "MEMORY = 65536", "MACHINE_RESOURCE_GPUs = a b c d");

  GpuSharingTest() throws InputException {}

  /**
   * No job has a time limit. Three cards are mostly free, but each has a share that never ends, and
   * on the fourth every job is followed by another before it ends.
   */
  @ParameterizedTest
  @CsvSource({"1, 0.25, true", "0.9, 0.2, true", "1, 0.3, Id != \"a\""})
  void sharesStarveNeitherACardNorALargerShare(String wanted, String streamed, String test)
      throws InputException {
    for (String id : List.of("a", "b", "c")) {
      simulation.starts("ana", "gpus=0.15", "append=require_gpus = Id == \"" + id + "\"");
    }
    Job last = simulation.starts("bo", "gpus=" + streamed, "append=require_gpus = Id == \"d\"");
    String also = test.equals("true") ? "name=any" : "append=require_gpus = " + test;
    Job waiter = simulation.waits("cy", "gpus=" + wanted, also);

    simulation.end(simulation.starts("bo", "gpus=" + streamed, "time=1m"));
    for (int turn = 0; turn < 5 && !simulation.runs(waiter); turn++) {
      Job next = simulation.job("bo", Origin.ANYWHERE, "gpus=" + streamed);
      simulation.submit(next);
      simulation.end(last);
      last = next;
    }
    assertThat(simulation.runs(waiter)).isTrue();
    assertThat(simulation.runs(last)).isTrue();
  }

  @Test
  void aShareMayTakeACardThatWouldNotSuitTheWaitingJob() throws InputException {
    simulation.starts("ana", "gpus=0.5", "append=require_gpus = Id == \"a\"");
    simulation.waits("cy", "gpus=1", "append=require_gpus = Id == \"a\"");

    simulation.starts("bo", "gpus=0.75");
  }

  private Booking reserve(String holder, long from, int gpus, String... cards)
      throws InputException {
    Allocations allocations = simulation.state.allocations();
    ClassAd request = ClassAd.builder().put("RequestGPUs", (long) gpus).build();
    Calendar calendar = simulation.state.calendar();
    long start = simulation.now + from;
    Booking booking =
        new Booking(
            calendar.lastId() + 1,
            holder,
            holder.equals("lab"),
            Booking.amountsFor(request, allocations, simulation.now),
            List.of(cards),
            start,
            start + 3600);
    simulation.follow(calendar.with(booking, allocations.machine().installed()));
    return booking;
  }

  private List<String> cardsOf(Job job) {
    return simulation.state.allocations().claimOf(job.number()).share().idsOf("GPUs");
  }

  @Test
  void reservedCardsComeWithTheirPartOfTheMachine() throws InputException {
    reserve("ana", 0, 2);

    simulation.waits("bo", "cpus=33", "memory=1G");
    simulation.waits("bo", "memory=33G");
    simulation.starts("ana", "gpus=2", "cpus=32", "memory=32G");
  }

  @Test
  void namedCardsGoToTheirHolderAndToJobsThatEndInTime() throws InputException {
    Job early = simulation.starts("cy", "gpus=1", "time=2h");
    Booking booking = reserve("ana", 3600, 2, "a", "b");
    assertThat(
            simulation
                .state
                .calendar()
                .jobsInTheWay(booking, simulation.state.allocations(), simulation.now))
        .containsExactly("job 1 (cy, 2h left)");
    assertThatThrownBy(() -> reserve("bo", 1, 1, "b")).hasMessageContaining("reservation 1");
    simulation.end(early);

    assertThat(cardsOf(simulation.starts("bo", "gpus=0.5"))).containsExactly("c");
    assertThat(cardsOf(simulation.starts("bo", "gpus=1"))).containsExactly("d");
    Job endless = simulation.waits("bo", "gpus=1");
    assertThat(simulation.reason(endless)).contains("reservation 1");
    simulation.end(simulation.starts("bo", "gpus=2", "time=1h"));
    simulation.after(3600);
    assertThat(cardsOf(simulation.starts("ana", "gpus=0.5"))).containsExactly("a");
    simulation.after(3600);
    assertThat(cardsOf(endless)).containsExactly("b");
  }

  @Test
  void aHoldersQuotaGivesWayForAsLongAsTheReservationHolds() throws InputException {
    simulation.reconfigure(
        "MACHINE_RESOURCE_GPUs = a b c d",
        "USER_GPUS_QUOTA = 1",
        "GROUP_NAMES = lab",
        "GROUP_GPUS_QUOTA_lab = 2");
    Booking booking = reserve("ana", 60, 3);
    assertThat(Entitlements.quotaRemarks(booking, simulation.state.allocations(), simulation.now))
        .containsExactly(
            "the GPUs quota of user ana, 1, is raised to 3 for as long",
            "the GPUs quota of group lab, 2, still holds for the jobs under it");

    assertThat(simulation.refused("ana", "gpus=4")).contains("quota");
    assertThat(simulation.refused("bo", "gpus=2")).contains("quota");
    Job ahead = simulation.waits("ana", "gpus=3");
    assertThat(simulation.reason(ahead)).contains("reservation 1");
    simulation.after(60);
    assertThat(simulation.runs(ahead)).isTrue();
    simulation.after(3600);
    assertThat(simulation.refused("ana", "gpus=3")).contains("quota");
  }

  @Test
  void aHolderIsNotKeptFromTheCardForShortJobs() throws InputException {
    simulation.reconfigure("MACHINE_RESOURCE_GPUs = a b c d", "SHORT_JOB_GPUS = 1");
    reserve("ana", 0, 2);

    simulation.starts("bo", "gpus=2");
    simulation.starts("ana", "gpus=2");
  }

  @Test
  void aNewCountOfCardsReplacesASize() throws InputException {
    ClassAd bySize = simulation.job("ana", Origin.ANYWHERE, "gpu-memory=1G").ad();
    ClassAd two = ClassAd.builder().put("RequestGPUs", 2L).build();
    Settings settings = simulation.state.allocations().machine().settings();

    assertThat(GpuShares.memoryWanted(Resize.merged(bySize, two, settings, 0))).isZero();
  }

  @Test
  void aQuotaForEveryUserIsListedWhileNoJobRuns() throws InputException {
    simulation.reconfigure("MACHINE_RESOURCE_GPUs = 8", "USER_GPUS_QUOTA = 2");

    assertThat(SharingAds.quotas(simulation.state, simulation.now))
        .singleElement()
        .asString()
        .contains("Name = \"*\"", "Quota = 2");
  }
}
