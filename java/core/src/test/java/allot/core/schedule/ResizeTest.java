package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.MemoryRange;
import allot.core.job.Origin;
import allot.core.job.Suspension;
import allot.core.resource.Amounts;
import allot.core.slot.Claim;
import allot.core.submit.RequestReader;
import allot.core.submit.RequestSources;
import allot.core.topology.CpuSet;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResizeTest {
  private Node node;
  private SchedulerState state;

  private void machine(String... more) throws InputException {
    node = new Node("NUM_CPUS = 4", "MEMORY = 4096", String.join("\n", more));
    state = SchedulerState.of(node.allocations());
  }

  private long submit(Origin origin, String... options) throws InputException {
    Job job = node.job(origin, options);
    state = Scheduler.pass(state.queued(job), Node.NOW).schedulerState();
    return job.number();
  }

  private long submit(String... options) throws InputException {
    return submit(Origin.ANYWHERE, options);
  }

  private Claim claim(long job) {
    return state.allocations().claimOf(job);
  }

  private Claim update(long job, boolean administrator, String... options) throws InputException {
    ClassAd changes =
        RequestReader.read(RequestSources.ofOptions(List.of(options)), List.of()).ad();
    return new Resize(state, claim(job), Node.NOW).to(changes, 100, administrator);
  }

  private void refused(long job, String why, String... options) {
    assertThatThrownBy(() -> update(job, false, options)).hasMessageContaining(why);
  }

  @Test
  void aJobKeepsItsCpusAndGetsFreeOnes() throws InputException {
    machine();
    long job = submit("cpus=1");
    long other = submit("cpus=1");

    CpuSet cpus = update(job, false, "cpus=3").share().cpus();

    assertThat(cpus.size()).isEqualTo(3);
    assertThat(cpus.containsAll(claim(job).share().cpus())).isTrue();
    assertThat(cpus.intersects(claim(other).share().cpus())).isFalse();
    refused(job, "has 2 free", "cpus=4");
    refused(job, "RequestDisk cannot change", "disk=1G");
  }

  @Test
  void aPilotKeepsWhatItsSubJobsHold() throws InputException {
    machine();
    long pilot = submit("cpus=4", "memory=2G");
    long payload = submit(new Origin.InsideJob(pilot), "cpus=2", "memory=1G");

    assertThat(update(pilot, false, "cpus=2").share().cpus())
        .isEqualTo(claim(payload).share().cpus());
    refused(pilot, "sub-jobs hold", "cpus=1");
    refused(pilot, "sub-jobs hold", "memory=512");
  }

  @Test
  void quotasAndPolicyHold() throws InputException {
    machine("USER_MEMORY_QUOTA = 1024", "START = MaxRuntime <= 7200");
    long job = submit("memory=512", "time=1h");

    assertThat(update(job, false, "memory=1G").memoryLimitMib()).isEqualTo(1024);
    refused(job, "quota", "memory=2G");
    refused(job, "START", "time=3h");
    assertThat(update(job, true, "time=3h").endsAt()).hasValue(Node.NOW + 10_800);
  }

  @Test
  void onlyAnAdministratorMayDelayAReservation() throws InputException {
    machine();
    submit("cpus=2", "memory=128", "time=2h");
    submit("cpus=4", "memory=2G");
    long backfilled = submit("cpus=1", "memory=128", "time=1h");

    update(backfilled, false, "time=2h", "cpus=2");
    refused(backfilled, "could delay job 2", "time=3h");
    update(backfilled, true, "time=3h");
    Claim suspended = claim(backfilled).with(Suspension.NONE.with(Suspension.Cause.OWNER, true, 0));
    assertThatThrownBy(
            () -> new Resize(state, claim(backfilled), Node.NOW).requireNoDelay(suspended))
        .hasMessageContaining("could delay job 2");
  }

  @Test
  void aBookingIsKept() throws InputException {
    machine();
    Booking booking =
        new Booking(1, "bob", false, Amounts.of(4, 0, 0), Node.NOW + 7200, Node.NOW + 9000);
    state = state.with(Calendar.EMPTY.with(booking, Amounts.of(4, 4096, 0)));
    long job = submit("time=1h");

    update(job, false, "time=2h");
    refused(job, "reservation 1", "time=3h");
  }

  @Test
  void aJobCanStartAndStopFollowingItsUse() throws InputException {
    machine();
    long job = submit("memory=2G");

    Claim following = update(job, false, "memory=256..4G");
    assertThat(following.memoryRange()).hasValue(new MemoryRange(256, 4096));
    assertThat(following.share().amounts().memoryMib()).isEqualTo(256);
    state = state.corrected(state.allocations().amended(following));
    assertThat(update(job, false, "memory=1G").memoryRange()).isEmpty();
    refused(job, "runs backwards", "memory=2G..1G");
    refused(job, "lacks one end", "memory=1G..");
  }
}
