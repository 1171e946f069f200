package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.InputException;
import allot.core.Place;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.resource.Amounts;
import allot.core.submit.Moments;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CalendarTest {
  private static final OptionalLong NONE = OptionalLong.empty();
  private final Simulation simulation = new Simulation("NUM_CPUS = 8", "GROUP_NAMES = a, a.x");

  CalendarTest() throws InputException {}

  private Drain drain(OptionalLong cpus, OptionalLong by) {
    Drain drain = new Drain(cpus, by, "fans", simulation.now);
    simulation.follow(Calendar.EMPTY.with(Optional.of(drain)));
    return drain;
  }

  private void reserve(String holder, long cpus, long from, long to) throws InputException {
    Calendar calendar = simulation.state.calendar();
    Booking booking =
        new Booking(
            calendar.lastId() + 1,
            holder,
            holder.equals("a"),
            Amounts.of(cpus, 1024, 0),
            simulation.now + from,
            simulation.now + to);
    simulation.follow(calendar.with(booking, simulation.state.allocations().machine().capacity()));
  }

  @Test
  void aWholeDrainAdmitsOnlySubSlotsUntilItIsCancelled() throws InputException {
    Job pilot = simulation.starts("ana", "cpus=2", "memory=1G");
    drain(NONE, NONE);
    Job held = simulation.waits("bo", "time=1");
    assertThat(simulation.reason(held)).isEqualTo("the machine is draining (fans)");
    Job task = simulation.job("ana", new Origin.InsideJob(pilot.number()));
    assertThat(simulation.submit(task)).isInstanceOf(Decision.Start.class);
    simulation.end(task, pilot);
    assertThat(simulation.runs(held)).isFalse();
    simulation.follow(Calendar.EMPTY);
    assertThat(simulation.runs(held)).isTrue();
  }

  @Test
  void aDeadlineIsBackfilledAndNamesWhatWillBeStopped() throws InputException {
    Job endless = simulation.starts("ana");
    Drain drain = drain(NONE, OptionalLong.of(simulation.now + 3600));
    simulation.starts("bo", "time=1h");
    simulation.waits("bo");
    assertThat(simulation.reason(simulation.waits("bo", "time=2h")))
        .contains("1h to go", "at most 1h");
    assertThat(drain.inTheWay(simulation.state.allocations()))
        .extracting(claim -> claim.job().number())
        .containsExactly(endless.number());
  }

  @Test
  void aDrainOfSomeCpusBackfillsAndEndsOnceTheyAreFree() throws InputException {
    Job first = simulation.starts("ana", "cpus=3", "time=1h");
    simulation.starts("ana", "cpus=3");
    drain(OptionalLong.of(5), NONE);
    Job held = simulation.waits("bo");
    Job filler = simulation.starts("bo", "time=30m");
    simulation.end(first);
    assertThat(simulation.runs(held)).isFalse();
    simulation.end(filler);
    assertThat(simulation.state.calendar().drain()).isEmpty();
    assertThat(simulation.runs(held)).isTrue();
  }

  @Test
  void aReservationKeepsOthersOutForItsPeriodOnly() throws InputException {
    reserve("a", 6, 3600, 7200);
    simulation.starts("bo", "cpus=2");
    Job endless = simulation.waits("bo");
    assertThat(simulation.reason(endless)).contains("reservation 1 for group a", "at most 1h");
    assertThat(Forecast.starts(simulation.state, simulation.now))
        .containsEntry(endless.number(), simulation.now + 7200);
    Job before = simulation.starts("bo", "cpus=6", "time=1h");
    simulation.after(3600);
    simulation.end(before);
    simulation.waits("bo", "time=1");
    simulation.end(simulation.starts("ana", "group=a.x", "cpus=6"));
    simulation.after(3600);
    assertThat(simulation.runs(endless)).isTrue();
  }

  @Test
  void itsHolderPassesAWaitingJob() throws InputException {
    simulation.starts("bo", "cpus=3");
    reserve("ana", 4, 0, 7200);
    simulation.waits("bo", "cpus=4");
    simulation.starts("ana", "cpus=4");
  }

  @ParameterizedTest
  @CsvSource({"2, cpus=1", "4, cpus=1", "4, time=1h"})
  void aWideJobDoesNotStarveBesideALongReservation(int cpus, String narrow) throws InputException {
    reserve("ana", 4, 0, 30 * 86_400);
    List<Job> met = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      met.add(simulation.starts("bo", narrow));
    }
    Job wide = simulation.waits("cy", "cpus=" + cpus);
    simulation.after(60);
    for (Job each : met.subList(0, cpus)) {
      simulation.waits("bo", narrow);
      simulation.end(simulation.starts("ana", "cpus=4"), each);
    }
    assertThat(simulation.runs(wide)).isTrue();
  }

  @Test
  void aPlanCountsOnAReservationsEnd() throws InputException {
    simulation.starts("bo", "cpus=3", "time=5h");
    reserve("ana", 2, 0, 3600);
    Job wide = simulation.waits("cy", "cpus=5");
    simulation.waits("bo", "time=2h");
    simulation.end(simulation.starts("bo", "time=1h"));
    simulation.after(3600);
    assertThat(simulation.runs(wide)).isTrue();
  }

  @Test
  void whatNoSlotHasCannotServeAReservation() throws InputException {
    simulation.reconfigure(
        "NUM_CPUS = 8",
        "SLOT_TYPE_1 = 50%",
        "NUM_SLOTS_TYPE_1 = 1",
        "SLOT_TYPE_1_PARTITIONABLE = true");
    reserve("ana", 3, 0, 7200);
    simulation.starts("bo");
    simulation.waits("bo");
    simulation.starts("ana", "cpus=3");
  }

  @Test
  void partsOfCardsLeaveAReservedCardWhole() throws InputException {
    simulation.reconfigure("MACHINE_RESOURCE_GPUs = a b c");
    Amounts card = Amounts.of(1, 1024, 0).with("GPUs", 1);
    Booking booking = new Booking(1, "ana", false, card, simulation.now, simulation.now + 7200);
    simulation.follow(
        Calendar.EMPTY.with(booking, simulation.state.allocations().machine().capacity()));
    simulation.starts("bo", "gpus=0.6");
    simulation.starts("bo", "gpus=0.6");
    simulation.starts("bo", "gpus=0.1");
    simulation.waits("bo", "gpus=0.6");
    simulation.starts("ana", "gpus=1");
  }

  @Test
  void reservationsThatOverlapMustFitTogether() throws InputException {
    reserve("ana", 6, 100, 200);
    reserve("bo", 6, 200, 300);
    assertThatThrownBy(() -> reserve("cy", 3, 0, 101)).hasMessageContaining("only 2 beside");
  }

  @ParameterizedTest
  @CsvSource({
    "now, 2030-01-31 12:00:00",
    "+90m, 2030-01-31 13:30:00",
    "18:00, 2030-01-31 18:00:00",
    "9:00, 2030-02-01 09:00:00",
    "2030-03-01, 2030-03-01 00:00:00",
    "2030-03-01 08:15, 2030-03-01 08:15:00",
    "2030-03-01T08:15:00Z, 2030-03-01 09:15:00"
  })
  void momentsAreReadInTheCallersZone(String typed, String meant) throws InputException {
    ZoneId zone = ZoneId.of("+01:00");
    long noon = 1_896_087_600;
    assertThat(Moments.format(Moments.parse(typed, Place.of("--by"), noon, noon, zone), zone))
        .isEqualTo(meant);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2h", "25:00", "tomorrow", "2030-02-30T10:00", ""})
  void whatIsNoMomentIsRefused(String typed) {
    assertThatThrownBy(() -> Moments.parse(typed, Place.of("--by"), 0, 0, ZoneId.of("Z")))
        .hasMessageContainingAll("--by", "+2h");
  }
}
