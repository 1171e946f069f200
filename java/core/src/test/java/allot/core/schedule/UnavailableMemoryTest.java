package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.slot.Allocations;
import allot.core.slot.UnavailableMemory;
import allot.core.slot.UnavailableMemory.Reading;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnavailableMemoryTest {
  private static final long INSTALLED = 262_144;

  private static void see(Office office, Reading reading) {
    Allocations allocations = office.state.allocations();
    office.state =
        office.state.corrected(allocations.lacking(UnavailableMemory.of(reading, allocations)));
    office.pass();
  }

  @ParameterizedTest
  @CsvSource({
    "use ALLOT : Defaults, 0, 2000, 2000, 0",
    "use ALLOT : Defaults, 0, 9000, 0, 9000",
    "use ALLOT : Defaults, 8000, 1000, 0, 9000",
    "use ALLOT : Defaults, -8000, 9000, 0, 0",
    "MEMORY = 1024, 8000, 9000, 0, 0",
    "MEMORY = 1024, 0, 9000, 500, 500"
  })
  void onlyWhatEatsIntoTheOfferIsWithheld(
      String configuration, long hugePages, long shared, long leftByJobs, long withheld)
      throws InputException {
    Office office = new Office(configuration);
    see(office, new Reading(INSTALLED - hugePages, shared, leftByJobs, Map.of()));
    assertThat(office.state.allocations().unavailable().mibFor(Origin.ANYWHERE))
        .isEqualTo(withheld);
  }

  @Test
  void aJobWaitsWithTheReasonAndHoldsUpNoOther() throws InputException {
    Office office = new Office("MEMORY = 1024", "NUM_CPUS = 2");
    see(office, new Reading(INSTALLED, 500, 500, Map.of()));
    Job large = office.waits("ana", "memory=1G");
    assertThat(office.reason(large)).contains("500 MiB of memory is withheld", "/dev/shm");
    Job small = office.starts("bo", "memory=256M");
    Job wide = office.waits("cy", "cpus=2", "memory=1M");
    assertThat(office.reason(wide)).doesNotContain("withheld");
    see(office, new Reading(INSTALLED, 0, 0, Map.of()));
    office.end(wide, small);
    assertThat(office.runs(large)).isTrue();
  }

  @Test
  void whatSubJobsLeftIsWithheldFromTheirPilotAlone() throws InputException {
    Office office = new Office("MEMORY = 1024", "NUM_CPUS = 2");
    Job pilot = office.starts("ana", "memory=512M");
    see(office, new Reading(INSTALLED, 0, 0, Map.of(pilot.number(), 200L)));
    Job payload = office.job("ana", new Origin.InsideJob(pilot.number()), "memory=400M");
    assertThat(office.submit(payload).reason()).contains("200 MiB", "earlier sub-jobs");
    office.starts("bo", "memory=512M");
    see(office, new Reading(INSTALLED, 0, 0, Map.of()));
    assertThat(office.runs(payload)).isTrue();
  }
}
