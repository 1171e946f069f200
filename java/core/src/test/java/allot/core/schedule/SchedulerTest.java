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
    Office office = new Office(EIGHT);
    List<Job> met = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      met.add(office.starts("ana"));
    }
    office.after(60);
    // Fair share would put the newcomers first, if the reservation could be taken away.
    Job wide = office.waits("ana", "cpus=" + cpus);
    for (Job job : met.subList(0, cpus)) {
      office.waits("bo");
      assertThat(office.runs(wide)).isFalse();
      office.end(job);
    }
    assertThat(office.runs(wide)).isTrue();
  }

  @Test
  void aJobPassesIfItEndsInTimeOrUsesWhatIsSpare() throws InputException {
    Office office = new Office(EIGHT);
    office.starts("ana", "cpus=4", "time=1h");
    Job wide = office.waits("bo", "cpus=7");

    assertThat(Forecast.starts(office.state, office.now))
        .containsEntry(wide.number(), office.now + 3600);
    office.starts("cy", "time=1h");
    office.starts("cy");
    assertThat(office.reason(office.waits("cy", "time=61m")))
        .contains("could delay job " + wide.number(), "at most 1h");
  }

  @Test
  void aReservationBehindJobsWithNoLimitSaysSoAndLetsShortJobsThrough() throws InputException {
    Office office = new Office(EIGHT);
    Job endless = office.starts("ana");
    Job wide = office.waits("bo", "cpus=8");

    assertThat(office.reason(wide)).contains("has the reservation", "no time limit");
    assertThat(Forecast.starts(office.state, office.now)).isEmpty();
    office.waits("cy", "time=16m");
    Job filler = office.starts("cy", "time=15m");
    office.after(60);
    office.end(endless);
    office.waits("cy", "time=15m");
    office.end(filler);
    assertThat(office.runs(wide)).isTrue();
  }

  @Test
  void jobsThatWaitForCardsHoldUpNoOthers() throws InputException {
    Office office = new Office("MACHINE_RESOURCE_GPUs = a b c d");
    List<Job> busy = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      busy.add(office.starts("ana", "gpus=1", "cpus=4"));
    }
    Job next = office.waits("ana", "gpus=1", "cpus=4");
    office.waits("ana", "gpus=1", "cpus=4");
    for (int i = 0; i < 3; i++) {
      office.starts("bo", "cpus=16");
    }
    office.end(busy.get(2));
    assertThat(office.runs(next)).isTrue();
  }

  @Test
  void anOverdueJobThatWaitsForALicenceLendsItsQuota() throws InputException {
    Office office = new Office(EIGHT, "MACHINE_RESOURCE_Lic = 1", "GROUP_QUOTA_a = 2");
    Job holder = office.starts("ana", "resource=lic=1");
    Job licensed = office.waits("bo", "group=a", "cpus=2", "resource=lic=1");
    office.after(86_400);
    Job plain = office.waits("bo", "group=a");
    office.after(86_400);
    assertThat(office.runs(plain)).isTrue();
    office.end(holder, plain);
    assertThat(office.runs(licensed)).isTrue();
  }

  @Test
  void aSuspendedJobKeepsItsPlaceAndNothingElse() throws InputException {
    Office office = new Office(EIGHT);
    Job running = office.starts("ana", "cpus=7");
    Job stopped = office.waits("bo", "cpus=8");
    office.state = office.state.suspending(stopped.number(), true);
    office.end(office.starts("bo"), running);
    assertThat(office.reason(stopped)).contains("stopped");

    running = office.starts("bo", "cpus=8");
    office.state = office.state.queued(office.job("bo", Origin.ANYWHERE, "cpus=8"));
    office.state = office.state.suspending(stopped.number(), false);
    office.end(running);
    assertThat(office.runs(stopped)).isTrue();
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
    Office office = new Office(sound);
    Job running = office.starts("ana", "memory=128M");
    Job job = office.waits("bo", "group=a", "cpus=8", "memory=1G", "resource=lic=1");
    office.reconfigure(sound, slip);
    office.after(86_400);
    office.end(office.starts("cy", "memory=128M"), running);
    assertThat(new DecisionEvaluator(office.state, office.now).on(job))
        .isInstanceOf(Decision.Refuse.class);
    assertThat(office.runs(job)).isFalse();
    office.reconfigure(sound);
    assertThat(office.runs(job)).isTrue();
  }

  @Test
  void memoryIsReservedAsCpusAre() throws InputException {
    Office office = new Office("MEMORY = 8192");
    Job first = office.starts("ana", "memory=3G");
    office.starts("ana", "memory=2G");
    Job large = office.waits("bo", "memory=6G");
    office.waits("cy", "memory=1G");
    office.end(first);
    assertThat(office.runs(large)).isTrue();
  }

  @Test
  void aJobThatStartDoesNotAdmitHasNoReservation() throws InputException {
    Office office = new Office(EIGHT, "START = TARGET.Owner != \"bo\"");
    office.starts("ana");
    office.waits("bo", "cpus=8");
    office.starts("ana");
    assertThat(office.state.reservedFor()).isEmpty();
  }

  @Test
  void aBackfilledJobDoesNotCostItsOwnGroupTheReservation() throws InputException {
    Office office = new Office(EIGHT, "GROUP_QUOTA_a = 6");
    office.starts("ana", "cpus=4", "time=1h");
    Job wide = office.waits("bo", "group=a", "cpus=6");
    office.waits("bo", "group=a", "time=2h");
    office.starts("bo", "group=a", "time=10m");
    office.after(5);
    assertThat(office.state.reservedFor()).hasValue(wide.number());
  }

  @Test
  void theLighterUserGoesFirstUntilAJobHasWaitedADay() throws InputException {
    for (long wait : new long[] {3600, 86_400}) {
      Office office = new Office("NUM_CPUS = 1");
      Job running = office.starts("ana");
      Job reserved = office.waits("ana");
      Job heavy = office.waits("ana");
      office.after(wait);
      Job light = office.waits("bo");
      office.end(running, reserved);
      assertThat(office.runs(wait < 86_400 ? light : heavy)).isTrue();
    }
  }

  @Test
  void useFadesByHalfInEachHalfLife() throws InputException {
    Office office = new Office("PRIORITY_HALFLIFE = 1h");
    Job job = office.starts("ana", "cpus=8");
    office.after(3600);
    office.end(job);
    assertThat(office.state.use().of("ana").averageAt(office.now, 3600)).isEqualTo(4);
    assertThat(office.state.use().of("ana").averageAt(office.now + 7200, 3600)).isEqualTo(1);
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
    Office office = new Office("START = false");
    String wish = "append=+Wish = Colour == \"red\"";
    office.waits("ana", wish, "append=+Colour = \"blue\"");
    Job red = office.waits("ana", wish, "append=+Colour = \"red\"");
    assertThat(office.state.backlog().lines()).hasSize(1);
    office.reconfigure(start);
    assertThat(office.started)
        .singleElement()
        .extracting(claim -> claim.job().number())
        .isEqualTo(red.number());
  }
}
