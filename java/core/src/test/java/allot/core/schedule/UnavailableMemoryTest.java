package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.UnavailableMemory;
import allot.core.slot.UnavailableMemory.Reading;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnavailableMemoryTest {
  private static final long INSTALLED = 262_144;

  private static void see(Simulation simulation, Reading reading) {
    Allocations allocations = simulation.state.allocations();
    simulation.state =
        simulation.state.corrected(allocations.lacking(UnavailableMemory.of(reading, allocations)));
    simulation.pass();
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
    Simulation simulation = new Simulation(configuration);
    see(simulation, new Reading(INSTALLED - hugePages, shared, leftByJobs, Map.of()));
    assertThat(simulation.state.allocations().unavailable().mibFor(Origin.ANYWHERE))
        .isEqualTo(withheld);
  }

  @Test
  void aJobWaitsWithTheReasonAndHoldsUpNoOther() throws InputException {
    Simulation simulation = new Simulation("MEMORY = 1024", "NUM_CPUS = 2");
    see(simulation, new Reading(INSTALLED, 500, 500, Map.of()));
    Job large = simulation.waits("ana", "memory=1G");
    assertThat(simulation.reason(large)).contains("500 MiB of memory is withheld", "/dev/shm");
    Job small = simulation.starts("bo", "memory=256M");
    Job wide = simulation.waits("cy", "cpus=2", "memory=1M");
    assertThat(simulation.reason(wide)).doesNotContain("withheld");
    see(simulation, new Reading(INSTALLED, 0, 0, Map.of()));
    simulation.end(wide, small);
    assertThat(simulation.runs(large)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"0, 1024", "300, 724", "600, 0"})
  void aDefaultThatIsNotThereShrinksByUpToHalf(long left, long granted) throws InputException {
    Simulation simulation =
        new Simulation("MEMORY = 1024", "NUM_CPUS = 2", "JOB_DEFAULT_REQUESTMEMORY = 1024");
    Job first = simulation.starts("ana", "memory=128M");
    see(simulation, new Reading(INSTALLED, left, left, Map.of()));
    Job job = simulation.waits("bo", "cpus=2");
    simulation.end(first);
    Claim claim = simulation.state.allocations().claimOf(job.number());
    assertThat(claim == null ? 0 : claim.share().amounts().memoryMib()).isEqualTo(granted);
  }

  @Test
  void aSubJobsDefaultShrinksToo() throws InputException {
    Simulation simulation = new Simulation("MEMORY = 1024", "JOB_DEFAULT_REQUESTMEMORY = 512");
    Job pilot = simulation.starts("ana", "memory=512M");
    see(simulation, new Reading(INSTALLED, 0, 0, Map.of(pilot.number(), 200L)));
    Job payload = simulation.job("ana", new Origin.InsideJob(pilot.number()));
    simulation.submit(payload);
    assertThat(simulation.runs(payload)).isTrue();
  }

  @Test
  void whatSubJobsLeftIsWithheldFromTheirPilotAlone() throws InputException {
    Simulation simulation = new Simulation("MEMORY = 1024", "NUM_CPUS = 2");
    Job pilot = simulation.starts("ana", "memory=512M");
    see(simulation, new Reading(INSTALLED, 0, 0, Map.of(pilot.number(), 200L)));
    Job payload = simulation.job("ana", new Origin.InsideJob(pilot.number()), "memory=400M");
    assertThat(simulation.submit(payload).reason()).contains("200 MiB", "earlier sub-jobs");
    simulation.starts("bo", "memory=512M");
    see(simulation, new Reading(INSTALLED, 0, 0, Map.of()));
    assertThat(simulation.runs(payload)).isTrue();
  }
}
