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
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuotasTest {
  private static OptionalLong weightCap(Office office, String group) {
    return office.state.allocations().capOf(new Meter(Meter.Kind.GROUP, group, Meter.WEIGHT));
  }

  @Test
  void aMemoryHogFillsItsGroupsQuotaAndHoldsUpNobodyElse() throws InputException {
    Office office =
        new Office(
            "SLOT_WEIGHT = ifThenElse(Cpus >= Memory/2048, Cpus, Memory/2048)",
            "GROUP_NAMES = group_a, group_b",
            "GROUP_QUOTA_group_a = 8");
    Job hog = office.starts("ana", "group=group_a", "memory=16G");
    Job next = office.waits("ana", "group=GROUP_A");

    assertThat(office.reason(next)).contains("SLOT_WEIGHT quota of group group_a", "8 of 8");
    assertThat(office.state.reservedFor()).isEmpty();
    office.starts("bo", "group=group_b", "cpus=63");
    office.end(hog);
    assertThat(office.runs(next)).isTrue();
    assertThat(office.refused("ana", "group=group_a", "memory=18G")).contains("needs 9", "only 8");
  }

  @Test
  void aSubgroupIsChargedToItsParent() throws InputException {
    Office office =
        new Office("GROUP_NAMES = a.x, a.y", "GROUP_CPUS_QUOTA_a = 4", "GROUP_QUOTA_a.x = 3");
    office.starts("ana", "group=a.x", "cpus=3");
    assertThat(office.reason(office.waits("ana", "group=a.x"))).contains("group a.x");
    assertThat(office.reason(office.waits("bo", "group=a.y", "cpus=2")))
        .contains("CPU quota of group a,");
    office.starts("bo", "group=a.y");
  }

  @Test
  void dynamicQuotasDivideWhatStaticOnesLeave() throws InputException {
    Office office =
        new Office(
            "GROUP_QUOTA_s = 24",
            "GROUP_QUOTA_DYNAMIC_s = 0.9",
            "GROUP_QUOTA_DYNAMIC_a = 0.25",
            "GROUP_QUOTA_DYNAMIC_a.x = 1",
            "GROUP_QUOTA_DYNAMIC_a.y = 1",
            "GROUP_NAMES = free");
    assertThat(weightCap(office, "s")).hasValue(24_000);
    assertThat(weightCap(office, "a")).hasValue(10_000);
    assertThat(weightCap(office, "a.x")).hasValue(5_000);
    assertThat(weightCap(office, "free")).isEmpty();
  }

  @Test
  void surplusGoesOnlyToAGroupThatAcceptsItAndOnlyAfterEveryoneElse() throws InputException {
    Office office =
        new Office(
            "NUM_CPUS = 2",
            "GROUP_QUOTA_a = 1",
            "GROUP_QUOTA_b = 1",
            "GROUP_ACCEPT_SURPLUS_a = true",
            "FAIR_SHARE = false");
    office.starts("ana", "group=a");
    Job surplus = office.starts("ana", "group=a");
    Job first = office.waits("bo", "group=b");
    Job more = office.waits("ana", "group=a");
    Job ungrouped = office.waits("cy");
    office.end(surplus, first);
    assertThat(office.runs(ungrouped)).isTrue();
    assertThat(office.runs(more)).isFalse();
  }

  @Test
  void aUsersOwnCapBeatsEveryones() throws InputException {
    Office office =
        new Office("MACHINE_RESOURCE_Port = 4", "USER_PORT_QUOTA = 1", "USER_Port_QUOTA_ANA = 3");
    office.starts("ana", "resource=port=3");
    office.starts("bo", "resource=port=1", "append=accounting_group_user = ana");
    assertThat(office.reason(office.waits("bo", "resource=port=1")))
        .contains("Port quota of user bo");
    assertThat(office.refused("cy", "resource=port=2")).contains("only 1");
  }

  @Test
  void concurrencyLimitsCountAmountsAndFallBackOnDefaults() throws InputException {
    Office office =
        new Office(
            "XSW_LIMIT = 2", "CONCURRENCY_LIMIT_DEFAULT = 5", "CONCURRENCY_LIMIT_DEFAULT_db = 1");
    office.starts("ana", "append=concurrency_limits = XSW:1.5, db.a");
    office.starts("bo", "append=concurrency_limits = xsw:0.5, db.b, other:5");
    for (String limit : List.of("xsw", "db.a", "other")) {
      assertThat(office.reason(office.waits("cy", "append=concurrency_limits = " + limit)))
          .contains("the concurrency limit " + limit);
    }
    assertThat(office.refused("cy", "append=+ConcurrencyLimits = TARGET.Name"))
        .contains("the job alone");
  }

  @Test
  void aSubSlotIsChargedOnlyForLimitsThatItsParentLacks() throws InputException {
    Office office =
        new Office("GROUP_CPUS_QUOTA_a = 4", "GROUP_NAMES = b", "X_LIMIT = 1", "Y_LIMIT = 1");
    Job pilot =
        office.starts("ana", "group=a", "cpus=4", "memory=1G", "append=concurrency_limits = x");
    Origin inside = new Origin.InsideJob(pilot.number());
    Job task = office.job("ana", inside, "group=b", "append=concurrency_limits = x, y");

    assertThat(office.submit(task)).isInstanceOf(Decision.Start.class);
    assertThat(Membership.groupOf(task.ad())).contains("a");
    assertThat(office.state.allocations().chargesOf(task.number()).toString())
        .isEqualTo("{limit/y/count=1000}");
    assertThat(office.submit(office.job("ana", inside, "append=concurrency_limits = y")))
        .isInstanceOf(Decision.Wait.class);
  }

  @Test
  void aMemberCannotEscapeAndAStrangerCannotEnter() throws InputException {
    Office office =
        new Office(
            "GROUP_NAMES = open, a.sub", "GROUP_MEMBERS_a = ana, @bos, di", "GROUP_MEMBERS_c = di");
    for (String escape :
        List.of("cpus=1", "append=nice_user = true", "append=+AccountingGroup = \"none.x\"")) {
      assertThat(Membership.groupOf(office.starts("ana", escape).ad())).contains("a");
    }
    assertThat(Membership.groupOf(office.starts("bo", "group=a.sub").ad())).contains("a.sub");
    assertThat(office.refused("ana", "group=open")).contains("not a member", "-G a");
    assertThat(office.refused("ana", "append=+AccountingGroup = \"open.ana\""))
        .contains("not a member");
    assertThat(office.refused("cy", "group=a.sub")).contains("GROUP_MEMBERS_a");
    assertThat(office.refused("di")).contains("-G a or -G c");
    assertThat(office.refused("cy", "group=typo")).contains("no group 'typo'");
  }

  @Test
  void aLowerQuotaLeavesJobsRunningAndANewWeightCountsThemAgain() throws InputException {
    Office office = new Office("GROUP_QUOTA_a = 8");
    Job running = office.starts("ana", "group=a", "cpus=4");
    office.reconfigure("GROUP_QUOTA_a = 6", "SLOT_WEIGHT = 2 * Cpus");
    Job next = office.waits("ana", "group=a");
    assertThat(office.reason(next)).contains("8 of 6");
    office.end(running);
    assertThat(office.runs(next)).isTrue();
  }

  @Test
  void aRefusalSaysWhenTheCapIsAnotherMachines() throws InputException {
    Meter memory = new Meter(Meter.Kind.GROUP, "a", "Memory");
    QuotaUsage alone = new Office("GROUP_MEMORY_QUOTA_a = 1G").state.allocations().quotaUsage();
    QuotaUsage pooled =
        alone.beside(new RemoteUsage(Map.of(), Map.of(), Map.of(memory, 100_000L), 0, null));
    Map<Meter, Long> charges = Map.of(memory, 2_048_000L);
    assertThat(alone.whyNever(charges).orElseThrow()).contains("only 1 GiB; ask");
    assertThat(pooled.whyNever(charges).orElseThrow()).contains("only 100 MiB on another machine");
  }

  @Test
  void leftoversAndOtherMachinesCount() throws InputException {
    Office office = new Office("GROUP_MEMORY_QUOTA_a = 1G");
    Meter memory = new Meter(Meter.Kind.GROUP, "a", "Memory");
    office.state =
        office
            .state
            .withLeftovers(Map.of(memory, 300_000L))
            .beside(new RemoteUsage(Map.of(memory, 256_000L), Map.of(), Map.of(), 0, null));
    assertThat(office.reason(office.waits("ana", "group=a", "memory=512M")))
        .contains(
            "556 MiB of 1 GiB", "256 MiB of it on other machines", "300 MiB of that is files");
  }

  @Test
  void aGroupsSmallJobsPassItsLargeOneForADayOnly() throws InputException {
    Office office = new Office("GROUP_QUOTA_a = 4");
    Job small = office.starts("ana", "group=a");
    Job large = office.waits("bo", "group=a", "cpus=4");
    Job passing = office.starts("ana", "group=a");
    office.after(86_400);
    assertThat(office.reason(office.waits("ana", "group=a")))
        .contains("kept for job " + large.number());
    office.starts("cy");
    office.end(small, passing);
    assertThat(office.runs(large)).isTrue();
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
    Office office = new Office("NUM_CPUS = 1", "GROUP_MEMBERS_a = ana");
    Job running = office.starts("cy");
    Job reserved = office.waits("cy");
    Job nice = office.waits(user, "append=nice_user = true");
    Job ordinary = office.waits(user);
    office.end(running, reserved);
    assertThat(office.runs(ordinary)).isTrue();
    assertThat(office.runs(nice)).isFalse();
  }

  @Test
  void anUnderscoreInAKnobStandsForAHyphen() throws InputException {
    Office office =
        new Office(
            "GROUP_NAMES = high-energy",
            "GROUP_QUOTA_high_energy = 2",
            "GROUP_MEMBERS_high_energy = ana",
            "USER_CPUS_QUOTA_www_data = 3");
    assertThat(office.refused("ana", "cpus=3")).contains("group high-energy", "only 2");
    assertThat(office.refused("bo", "group=high-energy")).contains("GROUP_MEMBERS_high_energy");
    assertThat(office.refused("www-data", "cpus=4")).contains("user www-data", "only 3");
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
    Office office = new Office("USER_CPUS_QUOTA = 2", "GROUP_QUOTA_a = 4", "MATLAB_LIMIT = 1");
    String matlab = "append=concurrency_limits = matlab";
    Job first = office.starts("ana", "cpus=2");
    Job overdue = office.waits("ana", "cpus=2", "group=a", matlab);
    office.after(86_400);
    office.starts("cy", "cpus=2", "group=a");
    Job licensed = office.starts("bo", "group=a", matlab);

    office.end(first);
    Job later = office.waits("bo", matlab);
    office.waits("ana");
    office.end(licensed);
    assertThat(office.runs(overdue)).isTrue();
    assertThat(office.runs(later)).isFalse();
  }

  @Test
  void aLimitThatIsNoNumberAdmitsNobody() throws InputException {
    assertThat(Setups.of("X_LIMIT = two").warnings())
        .singleElement()
        .asString()
        .contains("X_LIMIT");
    assertThat(new Office("X_LIMIT = two").refused("ana", "append=concurrency_limits = x"))
        .contains("only 0");
  }
}
