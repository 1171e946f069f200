package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.Origin;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchedulerTest {
  private static final String EIGHT = "NUM_CPUS = 8";

  @ParameterizedTest
  @ValueSource(ints = {4, 8})
  void aWideJobStartsOnceTheJobsThatItMetHaveEnded(int cpus) throws InputException {
    Simulation simulation = new Simulation(EIGHT);
    List<Job> met = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      met.add(simulation.starts("ana"));
    }
    simulation.after(60);
    // Fair share would put the newcomers first, if the reservation could be taken away.
    Job wide = simulation.waits("ana", "cpus=" + cpus);
    for (Job job : met.subList(0, cpus)) {
      simulation.waits("bo");
      assertThat(simulation.runs(wide)).isFalse();
      simulation.end(job);
    }
    assertThat(simulation.runs(wide)).isTrue();
  }

  @Test
  void aJobPassesIfItEndsInTimeOrUsesWhatIsSpare() throws InputException {
    Simulation simulation = new Simulation(EIGHT);
    simulation.starts("ana", "cpus=4", "time=1h");
    Job wide = simulation.waits("bo", "cpus=7");

    assertThat(Forecast.starts(simulation.state, simulation.now))
        .containsEntry(wide.number(), simulation.now + 3600);
    simulation.starts("cy", "time=1h");
    simulation.starts("cy");
    assertThat(simulation.reason(simulation.waits("cy", "time=61m")))
        .contains("could delay job " + wide.number(), "at most 1h");
  }

  @Test
  void aReservationBehindJobsWithNoLimitSaysSoAndLetsShortJobsThrough() throws InputException {
    Simulation simulation = new Simulation(EIGHT);
    Job endless = simulation.starts("ana");
    Job wide = simulation.waits("bo", "cpus=8");

    assertThat(simulation.reason(wide)).contains("has the reservation", "no time limit");
    assertThat(Forecast.starts(simulation.state, simulation.now)).isEmpty();
    simulation.waits("cy", "time=16m");
    Job filler = simulation.starts("cy", "time=15m");
    simulation.after(60);
    simulation.end(endless);
    simulation.waits("cy", "time=15m");
    simulation.end(filler);
    assertThat(simulation.runs(wide)).isTrue();
  }

  @Test
  void jobsThatWaitForCardsHoldUpNoOthers() throws InputException {
    Simulation simulation = new Simulation("MACHINE_RESOURCE_GPUs = a b c d");
    List<Job> busy = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      busy.add(simulation.starts("ana", "gpus=1", "cpus=4"));
    }
    Job next = simulation.waits("ana", "gpus=1", "cpus=4");
    simulation.waits("ana", "gpus=1", "cpus=4");
    for (int i = 0; i < 3; i++) {
      simulation.starts("bo", "cpus=16");
    }
    simulation.end(busy.get(2));
    assertThat(simulation.runs(next)).isTrue();
  }

  @Test
  void anOverdueJobThatWaitsForALicenceLendsItsQuota() throws InputException {
    Simulation simulation = new Simulation(EIGHT, "MACHINE_RESOURCE_Lic = 1", "GROUP_QUOTA_a = 2");
    Job holder = simulation.starts("ana", "resource=lic=1");
    Job licensed = simulation.waits("bo", "group=a", "cpus=2", "resource=lic=1");
    simulation.after(86_400);
    Job plain = simulation.waits("bo", "group=a");
    simulation.after(86_400);
    assertThat(simulation.runs(plain)).isTrue();
    simulation.end(holder, plain);
    assertThat(simulation.runs(licensed)).isTrue();
  }

  @Test
  void aSuspendedJobKeepsItsPlaceAndNothingElse() throws InputException {
    Simulation simulation = new Simulation(EIGHT);
    Job running = simulation.starts("ana", "cpus=7");
    Job stopped = simulation.waits("bo", "cpus=8");
    simulation.state = simulation.state.suspending(stopped.number(), true);
    simulation.end(simulation.starts("bo"), running);
    assertThat(simulation.reason(stopped)).contains("stopped");

    running = simulation.starts("bo", "cpus=8");
    simulation.state = simulation.state.queued(simulation.job("bo", Origin.ANYWHERE, "cpus=8"));
    simulation.state = simulation.state.suspending(stopped.number(), false);
    simulation.end(running);
    assertThat(simulation.runs(stopped)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "MACHINE_RESOURCE_Lic =",
        "GROUP_NAMES =",
        "GROUP_QUOTA_a = 1",
        "MEMORY = 512",
        "JOB_MAX_PROCESSES = 256 * Cpu"
      })
  void aJobThatASlipRulesOutHoldsNothingAndRunsOnceThatIsMended(String slip) throws InputException {
    String sound = EIGHT + "\nMEMORY = 8192\nMACHINE_RESOURCE_Lic = 1\nGROUP_NAMES = a";
    Simulation simulation = new Simulation(sound);
    Job running = simulation.starts("ana", "memory=128M");
    Job job = simulation.waits("bo", "group=a", "cpus=8", "memory=1G", "resource=lic=1");
    simulation.reconfigure(sound, slip);
    simulation.after(86_400);
    simulation.end(simulation.starts("cy", "memory=128M"), running);
    assertThat(new DecisionEvaluator(simulation.state, simulation.now).on(job))
        .isInstanceOf(Decision.Refuse.class);
    assertThat(simulation.runs(job)).isFalse();
    simulation.reconfigure(sound);
    assertThat(simulation.runs(job)).isTrue();
  }

  @Test
  void memoryIsReservedAsCpusAre() throws InputException {
    Simulation simulation = new Simulation("MEMORY = 8192");
    Job first = simulation.starts("ana", "memory=3G");
    simulation.starts("ana", "memory=2G");
    Job large = simulation.waits("bo", "memory=6G");
    simulation.waits("cy", "memory=1G");
    simulation.end(first);
    assertThat(simulation.runs(large)).isTrue();
  }

  @Test
  void aJobThatStartDoesNotAdmitHasNoReservation() throws InputException {
    Simulation simulation = new Simulation(EIGHT, "START = TARGET.Owner != \"bo\"");
    simulation.starts("ana");
    simulation.waits("bo", "cpus=8");
    simulation.starts("ana");
    assertThat(simulation.state.reservedFor()).isEmpty();
  }

  @Test
  void aBackfilledJobDoesNotCostItsOwnGroupTheReservation() throws InputException {
    Simulation simulation = new Simulation(EIGHT, "GROUP_QUOTA_a = 6");
    simulation.starts("ana", "cpus=4", "time=1h");
    Job wide = simulation.waits("bo", "group=a", "cpus=6");
    simulation.waits("bo", "group=a", "time=2h");
    simulation.starts("bo", "group=a", "time=10m");
    simulation.after(5);
    assertThat(simulation.state.reservedFor()).hasValue(wide.number());
  }

  @Test
  void theLighterUserGoesFirstUntilAJobHasWaitedADay() throws InputException {
    for (long wait : new long[] {3600, 86_400}) {
      Simulation simulation = new Simulation("NUM_CPUS = 1");
      Job running = simulation.starts("ana");
      Job reserved = simulation.waits("ana");
      Job heavy = simulation.waits("ana");
      simulation.after(wait);
      Job light = simulation.waits("bo");
      simulation.end(running, reserved);
      assertThat(simulation.runs(wait < 86_400 ? light : heavy)).isTrue();
    }
  }

  @Test
  void useFadesByHalfInEachHalfLife() throws InputException {
    Simulation simulation = new Simulation("PRIORITY_HALFLIFE = 1h");
    Job job = simulation.starts("ana", "cpus=8");
    simulation.after(3600);
    simulation.end(job);
    assertThat(simulation.state.use().of("ana").averageAt(simulation.now, 3600)).isEqualTo(4);
    assertThat(simulation.state.use().of("ana").averageAt(simulation.now + 7200, 3600))
        .isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "START = TARGET.Colour == \"red\"",
        "START = TARGET.Wish",
        "START = TARGET[strcat(\"Col\", \"our\")] == \"red\"",
        "START = eval(\"TARGET.Colour\") == \"red\""
      })
  void jobsThatPolicyTellsApartAreNotTakenForOneKind(String start) throws InputException {
    Simulation simulation = new Simulation("START = false");
    String wish = "append=+Wish = Colour == \"red\"";
    simulation.waits("ana", wish, "append=+Colour = \"blue\"");
    Job red = simulation.waits("ana", wish, "append=+Colour = \"red\"");
    assertThat(simulation.state.backlog().lines()).hasSize(1);
    simulation.reconfigure(start);
    assertThat(simulation.started)
        .singleElement()
        .extracting(claim -> claim.job().number())
        .isEqualTo(red.number());
  }
}
