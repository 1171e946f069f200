package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.htcondor.JobFacts;
import allot.core.htcondor.StartdAttributes;
import allot.core.htcondor.StarterAds;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.resource.Amounts;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

/** {@code AllotAdmits}, read back as a startd reads it, against what the scheduler does. */
class StartdAttributesTest {
  private static final int STARTD = 4711;
  private static final String NODE = "NUM_CPUS = 4\nMEMORY = 4096";
  private static final String WHOLE = "PartitionableSlot = true; TotalSlotCpus = 4; Cpus = 4";
  private static final String STATIC = "Cpus = 1; Memory = 1024; TotalCpus = 4.0; TotalSlots = 4;";

  private static ClassAd published(Simulation node, String... refused) throws Exception {
    ClassAd ad =
        new StartdAttributes(node.state, Origin.ANYWHERE, STARTD, node.now)
            .describe(Optional.empty(), List.of(refused));
    return ClassAd.parseLong(ad.toLong());
  }

  private static boolean admits(Simulation node, String slot, String job, String... refused)
      throws Exception {
    ClassAd my =
        ClassAd.parse("[Name = \"slot@node\"; " + slot + "]").toBuilder()
            .putAll(published(node, refused))
            .build();
    ClassAd target =
        ClassAd.parse("[Owner = \"zoe\"; RequestCpus = 1; RequestMemory = 128; " + job + "]");
    return Evaluator.attribute("AllotAdmits", my, target, node.now).isTrue();
  }

  private static void startInSlot(Simulation node, String slot) throws Exception {
    Job job = node.job("zoe", Origin.ANYWHERE, "memory=1024");
    ClassAd.Builder ad = job.ad().toBuilder().put(JobFacts.STARTD, STARTD).put(JobFacts.SLOT, slot);
    assertThat(node.submit(job.withAd(ad.build()))).isInstanceOf(Decision.Start.class);
  }

  @Test
  void behindAReservationOnlyAJobThatEndsInTimeIsAdmitted() throws Exception {
    Simulation node = new Simulation(NODE);
    node.starts("ana", "time=1h");
    assertThat(admits(node, WHOLE, "RequestCpus = 3")).isTrue();
    assertThat(admits(node, WHOLE, "RequestCpus = 4")).isFalse();

    node.waits("bo", "cpus=4");

    assertThat(admits(node, WHOLE, "")).isFalse();
    assertThat(admits(node, WHOLE, "MaxRuntime = 3000; RequestCpus = 3")).isTrue();
    assertThat(admits(node, WHOLE, "MaxRuntime = 3601")).isFalse();
    assertThat(published(node).lookup("AllotFreeCpus")).hasToString("0");
  }

  @Test
  void aDrainAdmitsNothingAndABookingOnlyItsHolder() throws Exception {
    Simulation node = new Simulation(NODE);
    Drain drain = new Drain(OptionalLong.empty(), OptionalLong.empty(), "", node.now);
    node.follow(Calendar.EMPTY.with(Optional.of(drain)));
    assertThat(admits(node, WHOLE, "MaxRuntime = 5")).isFalse();

    Booking all = new Booking(1, "ana", false, Amounts.of(4, 0, 0), node.now, node.now + 3600);
    node.follow(new Calendar(Optional.empty(), List.of(all), 1));
    assertThat(admits(node, WHOLE, "")).isFalse();
    assertThat(admits(node, WHOLE, "Owner = \"ana\"")).isTrue();
  }

  @Test
  void quotasHoldBackOnlyThoseWhomTheyCover() throws Exception {
    Simulation node =
        new Simulation(
            NODE, "GROUP_NAMES = b, bc", "GROUP_MEMORY_QUOTA_b = 1G", "USER_CPUS_QUOTA_ana = 1");
    node.starts("ana", "group=b", "memory=768");

    assertThat(admits(node, WHOLE, "AccountingGroup = \"B.x.zoe\"; RequestMemory = 256")).isTrue();
    assertThat(admits(node, WHOLE, "AccountingGroup = \"B.x.zoe\"; RequestMemory = 257")).isFalse();
    assertThat(admits(node, WHOLE, "AccountingGroup = \"bc.zoe\"; RequestMemory = 2048")).isTrue();
    assertThat(admits(node, WHOLE, "Owner = \"ana\"")).isFalse();
  }

  @Test
  void aClaimsOwnJobDoesNotCountButAWaitingLocalJobDoes() throws Exception {
    Simulation node = new Simulation(NODE);
    node.starts("ana", "cpus=3");
    startInSlot(node, "slot2@node");
    String own = STATIC + "SlotID = 2; Name = \"slot2@node\"";

    assertThat(admits(node, own, "")).isTrue();
    assertThat(admits(node, STATIC + "SlotID = 1", "")).isFalse();
    node.waits("bo");
    assertThat(admits(node, own, "")).isFalse();
  }

  @Test
  void aDrainForAWideJobEndsTheStartdsJobsButLiftsNoRule() throws Exception {
    Simulation node = new Simulation(NODE, "USER_CPUS_QUOTA_ana = 2");
    node.starts("bo");
    startInSlot(node, "slot1_1@node");
    startInSlot(node, "slot1_2@node");

    assertThat(hasRoomIfDrained(node, "Owner = \"zoe\"; RequestCpus = 3")).isTrue();
    assertThat(hasRoomIfDrained(node, "Owner = \"zoe\"; RequestCpus = 4")).isFalse();
    assertThat(hasRoomIfDrained(node, "Owner = \"ana\"; RequestCpus = 3")).isFalse();
    Drain drain = new Drain(OptionalLong.empty(), OptionalLong.empty(), "", node.now);
    node.follow(Calendar.EMPTY.with(Optional.of(drain)));
    assertThat(hasRoomIfDrained(node, "Owner = \"zoe\"; RequestCpus = 2")).isFalse();
  }

  private static boolean hasRoomIfDrained(Simulation node, String job) throws Exception {
    ClassAd target = ClassAd.parse("[" + job + "]");
    return Evaluator.attribute("AllotHasRoomIfDrained", published(node), target, node.now).isTrue();
  }

  @Test
  void anInteractiveJobKeepsTheIdsThatHtcondorTellsItOf() {
    String slot = "AllotSocket = \"/run/allot/socket\"";
    assertThat(StarterAds.parse(slot, "").mayBeReassigned()).isTrue();
    assertThat(StarterAds.parse(slot, "InteractiveJob = true").mayBeReassigned()).isFalse();
  }

  @Test
  void oneUpdateOpensNoMoreSlotsThanThereIsRoomFor() throws Exception {
    Simulation node = new Simulation(NODE);
    node.starts("ana", "cpus=2");
    startInSlot(node, "slot1@node");

    assertThat(admits(node, STATIC + "SlotID = 2", "")).isTrue();
    assertThat(admits(node, STATIC + "SlotID = 3", "")).isFalse();
    assertThat(admits(node, WHOLE + "; Cpus = 3", "")).isTrue();
    assertThat(admits(node, WHOLE + "; Cpus = 2", "")).isFalse();
  }

  @Test
  void aStartThatPicksItsJobsLeavesItToTheHookWhichIsNotAskedTwice() throws Exception {
    Simulation node = new Simulation(NODE, "START = TARGET.Owner == \"ana\"");
    String zoe =
        StarterAds.parse("", "Owner = \"zoe\"\nRequestCpus = 1\n) odd\nRequestMemory = 64 * 2")
            .likeJobs(List.of());

    assertThat(admits(node, WHOLE, "")).isTrue();
    assertThat(admits(node, WHOLE, "", zoe)).isFalse();
    assertThat(admits(node, WHOLE, "Owner = \"ana\"", zoe)).isTrue();
    node.reconfigure(NODE, "START = false");
    assertThat(published(node).lookup("AllotReady")).hasToString("false");
  }
}
