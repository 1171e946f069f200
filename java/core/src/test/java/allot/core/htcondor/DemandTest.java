package allot.core.htcondor;

import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.SyntaxException;
import allot.core.htcondor.DemandPlanner.Reservation;
import allot.core.resource.Amounts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DemandTest {
  private static final long NOW = 1_000_000;
  private final List<StartdSlot> slots = new ArrayList<>();
  private final List<IdleJob> jobs = new ArrayList<>();

  /** A machine of 8 CPUs with a claim of each width. Each CPU comes with 1000 MiB. */
  private void machine(String name, String more, int... claims) throws SyntaxException {
    int free = 8;
    for (int cpus : claims) {
      free -= cpus;
      slot("slot1_" + (8 - free) + "@" + name, cpus, "DynamicSlot = true");
    }
    slot(
        "slot1@" + name,
        free,
        """
        PartitionableSlot = true; State = "Unclaimed"; SlotID = 1; AllotDemandId = "%s";
        TotalSlotCpus = 8; TotalSlotMemory = 8000; Start = true && MY.AllotFreeCpus > 0; %s"""
            .formatted(name, more));
  }

  private void slot(String name, int cpus, String more) throws SyntaxException {
    String ad =
        "[Name = \"%s\"; MachineResources = \"Cpus Memory Swap\"; Cpus = %s; Memory = %s; %s]";
    slots.add(new StartdSlot(ClassAd.parse(ad.formatted(name, cpus, cpus * 1000, more)), NOW));
  }

  private void job(String id, int cpus, String more) throws SyntaxException {
    String ad =
        "[GlobalJobId = \"%s\"; QDate = %s; RequestCpus = %s; RequestMemory = 500; Requirements = TARGET.Cpus >= RequestCpus; %s]";
    jobs.add(IdleJob.of(ClassAd.parse(ad.formatted(id, jobs.size(), cpus, more)), NOW));
  }

  private List<String> plan() {
    List<Reservation> plan = DemandPlanner.plan(slots, jobs);
    // Machines get their ads in any order, and must still agree.
    Collections.reverse(slots);
    Collections.reverse(jobs);
    assertThat(DemandPlanner.plan(slots, jobs)).isEqualTo(plan);
    return plan.stream().map(each -> each.job().id() + " on " + each.slot().name()).toList();
  }

  @Test
  void oneJobDrainsTheOneMachineThatLacksLeast() throws SyntaxException {
    machine("a", "", 1, 1, 2, 2, 2);
    machine("b", "", 1, 1, 2, 2);
    job("x", 4, "");
    assertThat(plan()).containsExactly("x on slot1@b");
  }

  @Test
  void noMoreIsReservedThanThereIs() throws SyntaxException {
    machine("a", "", 2, 2, 2, 2);
    machine("b", "", 4, 2, 2);
    for (String id : List.of("w", "x", "y", "z")) {
      job(id, 4, "");
    }
    assertThat(plan()).containsExactly("w on slot1@a", "x on slot1@b", "y on slot1@a");
  }

  @Test
  void freeRoomServesOneJobAndTheNextDrains() throws SyntaxException {
    machine("a", "AllotDemandId = undefined", 2, 2);
    machine("b", "", 2, 2, 2, 2);
    job("x", 4, "");
    job("y", 4, "");
    assertThat(plan()).containsExactly("y on slot1@b");
  }

  @Test
  void freeRoomThatAllotWouldNotGiveDoesNotCount() throws SyntaxException {
    machine("a", "AllotHasRoomIfDrained = false");
    machine("b", "", 2, 2, 2, 2);
    job("x", 4, "");
    assertThat(plan()).containsExactly("x on slot1@b");
  }

  @Test
  void aDrainStaysOnItsMachineAndOnlyOnOne() throws SyntaxException {
    machine("a", "", 2, 2, 2);
    machine("b", "AllotDemandJobs = {\"slot1: x\"}", 2, 2, 2, 2);
    machine("c", "AllotDemandJobs = {\"slot1: x\"}", 2);
    job("x", 8, "");
    assertThat(plan()).containsExactly("x on slot1@b");
  }

  @Test
  void olderJobsThatAreNarrowerDoNotStarveAWideOne() throws SyntaxException {
    machine("a", "AllotDemandJobs = {\"slot1: x\"}", 1, 1, 2, 2, 2);
    job("x", 2, "");
    job("y", 8, "");
    assertThat(plan()).containsExactly("y on slot1@a");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "RequestCpus = 9",
        "RequestMemory = 8001",
        "Requirements = TARGET.HasFoo",
        "LastRejMatchReason = \"concurrency limit db reached\""
      })
  void nothingDrainsForAJobThatCannotStart(String attribute) throws SyntaxException {
    machine("a", "", 2, 2, 2, 2);
    job("x", 4, attribute);
    assertThat(plan()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Start = TARGET.RequestCpus < 4 && MY.AllotReady",
        "AllotReady = false",
        "AllotDemandId = undefined",
        "AllotDemandCapacityCpus = 3",
        "Draining = true",
        "AllotHasRoomIfDrained = TARGET.RequestCpus <= 3",
        "AllotDemandSkipped = {\"//4\"}"
      })
  void aMachineThatCouldNotTakeTheJobDoesNotDrain(String attribute) throws SyntaxException {
    machine("a", attribute, 2, 2, 2, 2);
    job("x", 4, "");
    assertThat(plan()).isEmpty();
  }

  @Test
  void aNarrowJobGetsOnlyWhatWiderOnesDoNotNeed() throws SyntaxException {
    machine("a", "AllotDemandJobs = {\"slot1: x\", \"slot1: y\"}", 1);
    job("x", 4, "");
    job("y", 2, "");
    DemandState state = DemandState.idle("a").next(DemandPlanner.plan(slots, jobs), NOW);

    assertThat(refuses(state, 7, 1, 128, NOW)).isFalse();
    assertThat(refuses(state, 7, 1, 6500, NOW)).isTrue();
    assertThat(refuses(state, 6, 1, 128, NOW)).isTrue();
    assertThat(refuses(state, 6, 2, 128, NOW)).isFalse();
    assertThat(refuses(state, 4, 2, 128, NOW)).isTrue();
    assertThat(refuses(state, 4, 4, 128, NOW)).isFalse();
    assertThat(refuses(state, 4, 1, 128, NOW + 601)).as("after the lease").isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 5})
  void claimsEndOnlyWhileRoomIsLacking(int width) throws SyntaxException {
    machine("a", "AllotDemandJobs = {\"slot1: x\"}", 2, 2);
    job("x", width, "");
    DemandState state = DemandState.idle("a").next(DemandPlanner.plan(slots, jobs), NOW);
    String lines = String.join("\n", state.attributes(Amounts.NONE, NOW));
    assertThat(lines.contains("SlotEval")).isEqualTo(width > 4);
  }

  private static boolean refuses(DemandState state, long free, long cpus, long memory, long at)
      throws SyntaxException {
    ClassAd slot =
        ClassAd.parseLong(String.join("\n", state.attributes(Amounts.NONE, NOW))).toBuilder()
            .put("SlotID", 1)
            .put("Cpus", free)
            .put("Memory", free * 1000)
            .build();
    ClassAd job = ClassAd.builder().put("RequestCpus", cpus).put("RequestMemory", memory).build();
    return Evaluator.attribute("AllotDemandRefuses", slot, job, at).isTrue();
  }

  @Test
  void roomThatItsJobDoesNotTakeIsGivenUpForAWhile() throws SyntaxException {
    machine("a", "AllotDemandJobs = {\"slot1: x\"}", 2, 2);
    job("x", 4, "");
    List<Reservation> plan = DemandPlanner.plan(slots, jobs);
    long late = NOW + DemandState.PATIENCE_SECONDS;

    DemandState state = DemandState.idle("a").next(plan, NOW).next(plan, late - 1);
    assertThat(state.reservations()).hasSize(1);
    state = state.next(plan, late);
    assertThat(state.reservations()).isEmpty();
    assertThat(state.next(List.of(), late + 1).skippedUntil()).containsOnlyKeys("//4");
    assertThat(state.next(List.of(), late + DemandState.SKIP_SECONDS).skippedUntil()).isEmpty();
  }
}
