package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.InputException;
import allot.core.job.EndCause;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.MemoryEstimates;
import allot.core.job.MemoryRange;
import allot.core.job.Origin;
import allot.core.quota.Meter;
import allot.core.quota.RemoteUsage;
import allot.core.resource.Amounts;
import allot.core.schedule.MemoryBalancer.Balance;
import allot.core.schedule.MemoryBalancer.Demand;
import allot.core.slot.Claim;
import allot.core.slot.UnavailableMemory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class MemoryBalancerTest {
  private Node node;
  private SchedulerState state;

  private void machine(String... more) throws InputException {
    node = new Node("NUM_CPUS = 8", "MEMORY = 4096", String.join("\n", more));
    state = SchedulerState.of(node.allocations());
  }

  private void running(long booked, String... options) throws InputException {
    Job job = node.job(Origin.ANYWHERE, options);
    Claim claim =
        new Admission(state.allocations(), Origin.ANYWHERE, Node.NOW).claimFor(job).orElseThrow();
    state = state.started(claim.withMemory(booked));
  }

  private static Demand atBooking(long job, long booked, long runMillis, long pausedMillis) {
    return new Demand(job, MemoryRange.throttleAt(booked), runMillis, 60_000, pausedMillis, false);
  }

  private Balance balance(Demand... demands) {
    return MemoryBalancer.balance(state, List.of(demands), Node.NOW);
  }

  @Test
  void whatOneJobGivesUpIsNotHandedOutInTheSamePlan() throws InputException {
    machine();
    running(1024, "memory=auto");
    running(3072, "memory=512..4G");

    Balance balance =
        balance(atBooking(1, 1024, 9000, -1), new Demand(2, 10, 1000, 60_000, -1, false));

    assertThat(balance.bookings()).isEqualTo(Map.of(2L, 512L));
    assertThat(balance.blocked()).containsExactly(1L);
    assertThat(balance.evictions()).isEmpty();
  }

  @Test
  void aWatchedJobThatHasPassedItsBookingWaitsAndCostsNoOtherItsOwn() throws InputException {
    machine();
    running(128, "memory=auto");
    running(3968, "memory=auto");

    Balance balance =
        balance(
            new Demand(1, 600, 1000, 60_000, 50_000, false),
            new Demand(2, 3800, 9000, 60_000, -1, false));

    assertThat(balance).isEqualTo(new Balance(Map.of(), Set.of(1L), List.of()));
  }

  @Test
  void aFixedJobIsAwaitedForAsLongAsTheVictimHasRun() throws InputException {
    machine();
    running(1024, "memory=auto");
    running(1024, "memory=auto");
    running(2048, "memory=2G");

    assertThat(balance(atBooking(1, 1024, 5000, 4000), atBooking(2, 1024, 9000, 4000)).evictions())
        .isEmpty();
    assertThat(balance(atBooking(1, 1024, 5000, 6000), atBooking(2, 1024, 9000, 6000)).evictions())
        .extracting(MemoryBalancer.Eviction::job)
        .containsExactly(1L);
  }

  @Test
  void aPausedJobKeepsWhatIsFreeFromNewJobsThoughItIsTooLittle() throws InputException {
    machine();
    running(3000, "memory=auto");
    running(1086, "memory=1G");
    Balance balance = balance(new Demand(1, 2990, 9000, 60_000, 10, false));
    assertThat(balance.bookings()).isEqualTo(Map.of(1L, 3010L));
    assertThat(balance.blocked()).containsExactly(1L);
  }

  @Test
  void aJobAloneWaitsForAFixedOneButNotForEverForMemoryThatNoJobHolds() throws InputException {
    machine();
    running(3072, "memory=auto");
    running(1024, "memory=1G");
    assertThat(balance(atBooking(1, 3072, 5000, 6000)).evictions()).isEmpty();
    UnavailableMemory inTmpfs = new UnavailableMemory(1024, 0, Map.of());
    state = state.corrected(state.allocations().without(2).lacking(inTmpfs));
    assertThat(balance(atBooking(1, 3072, 5000, 4000)).evictions()).isEmpty();
    assertThat(balance(atBooking(1, 3072, 5000, 6000)).evictions())
        .singleElement()
        .satisfies(eviction -> assertThat(eviction.message()).contains("left in tmpfs"));
  }

  private void elsewhereInThePool(long mib, @Nullable String outage) {
    String owner = JobAds.owner(state.allocations().claimOf(1).job().ad());
    Map<Meter, Long> charged =
        Map.of(new Meter(Meter.Kind.USER, owner, Amounts.MEMORY), mib * Meter.UNIT);
    RemoteUsage pool = new RemoteUsage(charged, Map.of(), Map.of(), 0, outage);
    state = state.corrected(state.allocations().beside(pool));
  }

  @Test
  void jobsOnTwoMachinesDoNotAwaitEachOtherForEver() throws InputException {
    machine("USER_MEMORY_QUOTA = 2048");
    running(1024, "memory=auto");
    elsewhereInThePool(1024, null);
    assertThat(balance(atBooking(1, 1024, 5000, 4000)).evictions()).isEmpty();
    assertThat(balance(atBooking(1, 1024, 5000, 6000)).evictions())
        .singleElement()
        .satisfies(eviction -> assertThat(eviction.message()).contains("quota", "is full"));
  }

  @Test
  void nobodyGivesWayBecauseThePoolCannotBeAsked() throws InputException {
    machine("USER_MEMORY_QUOTA = 4096");
    running(512, "memory=auto");
    running(512, "memory=auto");
    elsewhereInThePool(0, "etcd is down");
    Balance balance = balance(atBooking(1, 512, 5000, 6000), atBooking(2, 512, 4000, 6000));
    assertThat(balance.blocked()).containsExactlyInAnyOrder(1L, 2L);
    assertThat(balance.evictions()).isEmpty();
  }

  @Test
  void growthStopsAtABookingOfTheCalendar() throws InputException {
    machine();
    Booking booking = new Booking(1, "bob", false, Amounts.of(0, 2560, 0), Node.NOW, Node.NOW + 60);
    state = state.with(Calendar.EMPTY.with(booking, Amounts.of(8, 4096, 0)));
    running(1024, "memory=auto");

    assertThat(balance(atBooking(1, 1024, 1000, -1)).bookings()).isEqualTo(Map.of(1L, 1536L));
  }

  @Test
  void aJobThatOutgrowsALoweredQuotaAloneIsOutOfMemory() throws InputException {
    machine("USER_MEMORY_QUOTA = 2048");
    running(1024, "memory=auto");
    assertThat(state.allocations().claimOf(1).memoryLimitMib()).isEqualTo(2048);
    state = state.on(Node.machine("NUM_CPUS = 8", "MEMORY = 4096", "USER_MEMORY_QUOTA = 1024"));

    assertThat(balance(atBooking(1, 1024, 1000, -1)).evictions())
        .extracting(MemoryBalancer.Eviction::cause)
        .containsExactly(EndCause.MEMORY);
  }

  @Test
  void admissionBooksWhatEarlierJobsOfTheNameUsed() throws InputException {
    machine();
    Job known = node.job(Origin.ANYWHERE, "memory=auto", "name=align");
    Job other = node.job(Origin.ANYWHERE, "memory=auto", "name=sort");
    MemoryEstimates estimates =
        MemoryEstimates.NONE.after(known.ad(), new MemoryEstimates.Run(2000, 3000, 60));
    Admission admission =
        new Admission(node.allocations().expecting(estimates), Origin.ANYWHERE, Node.NOW);

    assertThat(admission.claimFor(known).orElseThrow().share().amounts().memoryMib())
        .isEqualTo(2800);
    assertThat(admission.claimFor(other).orElseThrow().share().amounts().memoryMib())
        .isEqualTo(512);
  }

  @Test
  void theKnobMakesARequestACeilingUnlessTheJobOptsOut() throws InputException {
    machine("MEMORY_FOLLOWS_USE = RequestMemory >= 1024");
    Expr policy = node.allocations().machine().settings().memoryFollowsUse();
    Map<List<String>, Boolean> follows =
        Map.of(
            List.of("memory=2G"), true,
            List.of("memory=512"), false,
            List.of("memory=2G", "append=+MemoryFollowsUse = false"), false);

    for (Map.Entry<List<String>, Boolean> each : follows.entrySet()) {
      ClassAd ad = node.job(Origin.ANYWHERE, each.getKey().toArray(String[]::new)).ad();
      assertThat(MemoryRange.isAskedBy(MemoryRange.settled(ad, policy, Node.NOW)))
          .isEqualTo(each.getValue());
    }
  }
}
