package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.machine.Setups;
import allot.core.quota.Membership;
import allot.core.quota.Meter;
import allot.core.quota.QuotaUsage;
import allot.core.quota.RemoteUsage;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuotasTest {
  private static OptionalLong weightCap(Simulation simulation, String group) {
    return simulation
        .state
        .allocations()
        .quotaUsage()
        .capOf(new Meter(Meter.Kind.GROUP, group, Meter.WEIGHT));
  }

  @Test
  void aMemoryHogFillsItsGroupsQuotaAndHoldsUpNobodyElse() throws InputException {
    Simulation simulation =
        new Simulation(
            "SLOT_WEIGHT = ifThenElse(Cpus >= Memory/2048, Cpus, Memory/2048)",
            "GROUP_NAMES = group_a, group_b",
            "GROUP_QUOTA_group_a = 8");
    Job hog = simulation.starts("ana", "group=group_a", "memory=16G");
    Job next = simulation.waits("ana", "group=GROUP_A");

    assertThat(simulation.reason(next)).contains("SLOT_WEIGHT quota of group group_a", "8 of 8");
    assertThat(simulation.state.reservedFor()).isEmpty();
    simulation.starts("bo", "group=group_b", "cpus=63");
    simulation.end(hog);
    assertThat(simulation.runs(next)).isTrue();
    assertThat(simulation.refused("ana", "group=group_a", "memory=18G"))
        .contains("needs 9", "only 8");
  }

  @Test
  void aClaimIsAllocatedWithTheChargesThatAdmissionComputed() throws InputException {
    Simulation simulation = new Simulation("USER_CPUS_QUOTA = 4");
    Allocations before = simulation.state.allocations();
    Job job = simulation.starts("ana", "cpus=3");
    Claim claim = simulation.started.get(0);

    assertThat(simulation.state.allocations().chargesOf(job.number()))
        .isSameAs(before.chargesFor(claim));
    assertThat(before.chargesFor(claim.of(simulation.job("bo", Origin.ANYWHERE))))
        .containsEntry(new Meter(Meter.Kind.USER, "bo", "Cpus"), 3000L);
  }

  @Test
  void aSubgroupIsChargedToItsParent() throws InputException {
    Simulation simulation =
        new Simulation("GROUP_NAMES = a.x, a.y", "GROUP_CPUS_QUOTA_a = 4", "GROUP_QUOTA_a.x = 3");
    simulation.starts("ana", "group=a.x", "cpus=3");
    assertThat(simulation.reason(simulation.waits("ana", "group=a.x"))).contains("group a.x");
    assertThat(simulation.reason(simulation.waits("bo", "group=a.y", "cpus=2")))
        .contains("CPU quota of group a,");
    simulation.starts("bo", "group=a.y");
  }

  @Test
  void dynamicQuotasDivideWhatStaticOnesLeave() throws InputException {
    Simulation simulation =
        new Simulation(
            "GROUP_QUOTA_s = 24",
            "GROUP_QUOTA_DYNAMIC_s = 0.9",
            "GROUP_QUOTA_DYNAMIC_a = 0.25",
            "GROUP_QUOTA_DYNAMIC_a.x = 1",
            "GROUP_QUOTA_DYNAMIC_a.y = 1",
            "GROUP_NAMES = free");
    assertThat(weightCap(simulation, "s")).hasValue(24_000);
    assertThat(weightCap(simulation, "a")).hasValue(10_000);
    assertThat(weightCap(simulation, "a.x")).hasValue(5_000);
    assertThat(weightCap(simulation, "free")).isEmpty();
  }

  @Test
  void surplusGoesOnlyToAGroupThatAcceptsItAndOnlyAfterEveryoneElse() throws InputException {
    Simulation simulation =
        new Simulation(
            "NUM_CPUS = 2",
            "GROUP_QUOTA_a = 1",
            "GROUP_QUOTA_b = 1",
            "GROUP_ACCEPT_SURPLUS_a = true",
            "FAIR_SHARE = false");
    simulation.starts("ana", "group=a");
    Job surplus = simulation.starts("ana", "group=a");
    Job first = simulation.waits("bo", "group=b");
    Job more = simulation.waits("ana", "group=a");
    Job ungrouped = simulation.waits("cy");
    simulation.end(surplus, first);
    assertThat(simulation.runs(ungrouped)).isTrue();
    assertThat(simulation.runs(more)).isFalse();
  }

  @Test
  void aUsersOwnCapBeatsEveryones() throws InputException {
    Simulation simulation =
        new Simulation(
            "MACHINE_RESOURCE_Port = 4", "USER_PORT_QUOTA = 1", "USER_Port_QUOTA_ANA = 3");
    simulation.starts("ana", "resource=port=3");
    simulation.starts("bo", "resource=port=1", "append=accounting_group_user = ana");
    assertThat(simulation.reason(simulation.waits("bo", "resource=port=1")))
        .contains("Port quota of user bo");
    assertThat(simulation.refused("cy", "resource=port=2")).contains("only 1");
  }

  @Test
  void concurrencyLimitsCountAmountsAndFallBackOnDefaults() throws InputException {
    Simulation simulation =
        new Simulation(
            "XSW_LIMIT = 2", "CONCURRENCY_LIMIT_DEFAULT = 5", "CONCURRENCY_LIMIT_DEFAULT_db = 1");
    simulation.starts("ana", "append=concurrency_limits = XSW:1.5, db.a");
    simulation.starts("bo", "append=concurrency_limits = xsw:0.5, db.b, other:5");
    for (String limit : List.of("xsw", "db.a", "other")) {
      assertThat(simulation.reason(simulation.waits("cy", "append=concurrency_limits = " + limit)))
          .contains("the concurrency limit " + limit);
    }
    assertThat(simulation.refused("cy", "append=+ConcurrencyLimits = TARGET.Name"))
        .contains("the job alone");
  }

  @Test
  void aSubSlotIsChargedOnlyForLimitsThatItsParentLacks() throws InputException {
    Simulation simulation =
        new Simulation("GROUP_CPUS_QUOTA_a = 4", "GROUP_NAMES = b", "X_LIMIT = 1", "Y_LIMIT = 1");
    Job pilot =
        simulation.starts("ana", "group=a", "cpus=4", "memory=1G", "append=concurrency_limits = x");
    Origin inside = new Origin.InsideJob(pilot.number());
    Job task = simulation.job("ana", inside, "group=b", "append=concurrency_limits = x, y");

    assertThat(simulation.submit(task)).isInstanceOf(Decision.Start.class);
    assertThat(Membership.groupOf(task.ad())).contains("a");
    assertThat(simulation.state.allocations().chargesOf(task.number()).toString())
        .isEqualTo("{limit/y/count=1000}");
    assertThat(simulation.submit(simulation.job("ana", inside, "append=concurrency_limits = y")))
        .isInstanceOf(Decision.Wait.class);
  }

  @Test
  void aMemberCannotEscapeAndAStrangerCannotEnter() throws InputException {
    Simulation simulation =
        new Simulation(
            "GROUP_NAMES = open, a.sub", "GROUP_MEMBERS_a = ana, @bos, di", "GROUP_MEMBERS_c = di");
    for (String escape :
        List.of("cpus=1", "append=nice_user = true", "append=+AccountingGroup = \"none.x\"")) {
      assertThat(Membership.groupOf(simulation.starts("ana", escape).ad())).contains("a");
    }
    assertThat(Membership.groupOf(simulation.starts("bo", "group=a.sub").ad())).contains("a.sub");
    assertThat(simulation.refused("ana", "group=open")).contains("not a member", "-G a");
    assertThat(simulation.refused("ana", "append=+AccountingGroup = \"open.ana\""))
        .contains("not a member");
    assertThat(simulation.refused("cy", "group=a.sub")).contains("GROUP_MEMBERS_a");
    assertThat(simulation.refused("di")).contains("-G a or -G c");
    assertThat(simulation.refused("cy", "group=typo")).contains("no group 'typo'");
  }

  @Test
  void aLowerQuotaLeavesJobsRunningAndANewWeightCountsThemAgain() throws InputException {
    Simulation simulation = new Simulation("GROUP_QUOTA_a = 8");
    Job running = simulation.starts("ana", "group=a", "cpus=4");
    simulation.reconfigure("GROUP_QUOTA_a = 6", "SLOT_WEIGHT = 2 * Cpus");
    Job next = simulation.waits("ana", "group=a");
    assertThat(simulation.reason(next)).contains("8 of 6");
    simulation.end(running);
    assertThat(simulation.runs(next)).isTrue();
  }

  @Test
  void aRefusalSaysWhenTheCapIsAnotherMachines() throws InputException {
    Meter memory = new Meter(Meter.Kind.GROUP, "a", "Memory");
    QuotaUsage alone = new Simulation("GROUP_MEMORY_QUOTA_a = 1G").state.allocations().quotaUsage();
    QuotaUsage pooled =
        alone.beside(new RemoteUsage(Map.of(), Map.of(), Map.of(memory, 100_000L), 0, null));
    Map<Meter, Long> charges = Map.of(memory, 2_048_000L);
    assertThat(alone.whyNever(charges).orElseThrow()).contains("only 1 GiB; ask");
    assertThat(pooled.whyNever(charges).orElseThrow()).contains("only 100 MiB on another machine");
  }

  @Test
  void leftoversAndOtherMachinesCount() throws InputException {
    Simulation simulation = new Simulation("GROUP_MEMORY_QUOTA_a = 1G");
    Meter memory = new Meter(Meter.Kind.GROUP, "a", "Memory");
    simulation.state =
        simulation
            .state
            .corrected(simulation.state.allocations().withLeftovers(Map.of(memory, 300_000L)))
            .beside(new RemoteUsage(Map.of(memory, 256_000L), Map.of(), Map.of(), 0, null));
    assertThat(simulation.reason(simulation.waits("ana", "group=a", "memory=512M")))
        .contains(
            "556 MiB of 1 GiB", "256 MiB of it on other machines", "300 MiB of that is files");
  }

  @Test
  void aGroupsSmallJobsPassItsLargeOneForADayOnly() throws InputException {
    Simulation simulation = new Simulation("GROUP_QUOTA_a = 4");
    Job small = simulation.starts("ana", "group=a");
    Job large = simulation.waits("bo", "group=a", "cpus=4");
    Job passing = simulation.starts("ana", "group=a");
    simulation.after(86_400);
    assertThat(simulation.reason(simulation.waits("ana", "group=a")))
        .contains("kept for job " + large.number());
    simulation.starts("cy");
    simulation.end(small, passing);
    assertThat(simulation.runs(large)).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "GROUP_NAMES = a/b; cannot name a group",
        "GROUP_NAMES = \"a\"; without quotes",
        "GROUP_QUOTA_a = 8G; not a number",
        "GROUP_QUOTA_a = 1,000; separator",
        "GROUP_QUOTA_DYNAMIC_a = 25; fraction",
        "GROUP_MEMORY_QUOTA_a = lots; not a number",
        "USER_CPUS_QUOTA = -1; from 0 up",
        "GROUP_MEMBERS_a = \"ana, bo\"; no quotes",
        "BACKFILL_ORDER = easy; shortest or arrival"
      })
  void aBadKnobIsNamedWithItsLine(String line, String cause) {
    assertThatThrownBy(() -> Setups.of("# quotas\n" + line))
        .hasMessageContainingAll("line 2", cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ana", "bo"})
  void aNiceJobGoesLastWhetherOrNotItsUserIsAMember(String user) throws InputException {
    Simulation simulation = new Simulation("NUM_CPUS = 1", "GROUP_MEMBERS_a = ana");
    Job running = simulation.starts("cy");
    Job reserved = simulation.waits("cy");
    Job nice = simulation.waits(user, "append=nice_user = true");
    Job ordinary = simulation.waits(user);
    simulation.end(running, reserved);
    assertThat(simulation.runs(ordinary)).isTrue();
    assertThat(simulation.runs(nice)).isFalse();
  }

  @Test
  void anUnderscoreInAKnobStandsForAHyphen() throws InputException {
    Simulation simulation =
        new Simulation(
            "GROUP_NAMES = high-energy",
            "GROUP_QUOTA_high_energy = 2",
            "GROUP_MEMBERS_high_energy = ana",
            "USER_CPUS_QUOTA_www_data = 3");
    assertThat(simulation.refused("ana", "cpus=3")).contains("group high-energy", "only 2");
    assertThat(simulation.refused("bo", "group=high-energy")).contains("GROUP_MEMBERS_high_energy");
    assertThat(simulation.refused("www-data", "cpus=4")).contains("user www-data", "only 3");
  }

  @ParameterizedTest
  @CsvSource({
    "GROUP_MEMORY_QUOTA_groupa = 1G, GROUP_NAMES does not list",
    "GROUP_QUOTA_MEMORY_group_a = 1024, makes a group MEMORY_group_a",
    "GROUP_MEMORY_QUOTA = 1G, ends in the group's name",
    "USER_QUOTA_ana = 8, the word before _QUOTA"
  })
  void aCapThatWouldHoldNobodyIsPointedOut(String line, String cause) throws InputException {
    assertThat(Setups.of("GROUP_NAMES = group_a\n" + line + "\nGROUP_QUOTA_GROUP_A = 1").warnings())
        .singleElement()
        .asString()
        .contains("line 2", cause);
  }

  @Test
  void aJobThatHasWaitedADayForItsOwnQuotaKeepsNothingFromOthers() throws InputException {
    Simulation simulation =
        new Simulation("USER_CPUS_QUOTA = 2", "GROUP_QUOTA_a = 4", "MATLAB_LIMIT = 1");
    String matlab = "append=concurrency_limits = matlab";
    Job first = simulation.starts("ana", "cpus=2");
    Job overdue = simulation.waits("ana", "cpus=2", "group=a", matlab);
    simulation.after(86_400);
    simulation.starts("cy", "cpus=2", "group=a");
    Job licensed = simulation.starts("bo", "group=a", matlab);

    simulation.end(first);
    Job later = simulation.waits("bo", matlab);
    simulation.waits("ana");
    simulation.end(licensed);
    assertThat(simulation.runs(overdue)).isTrue();
    assertThat(simulation.runs(later)).isFalse();
  }

  @Test
  void aLimitThatIsNoNumberAdmitsNobody() throws InputException {
    assertThat(Setups.of("X_LIMIT = two").warnings())
        .singleElement()
        .asString()
        .contains("X_LIMIT");
    assertThat(new Simulation("X_LIMIT = two").refused("ana", "append=concurrency_limits = x"))
        .contains("only 0");
  }
}
