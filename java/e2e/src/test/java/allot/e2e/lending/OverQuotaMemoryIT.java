package allot.e2e.lending;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Sandbox;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("kernel")
class OverQuotaMemoryIT {
  private static final String QUOTA = "NUM_CPUS = 4\nGROUP_MEMORY_QUOTA_lab = 128M";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private static void awaitCap(Path group, long mib) {
    Await.value(
        "the group's cap",
        () -> Machine.read(group.resolve("memory.max")),
        Long.toString(mib << 20)::equals);
  }

  @Test
  void whatIsLentTakesNothingFromTheGroupsCap() {
    Agent agent = sandbox.agent(QUOTA).start();
    Job early = agent.hold("-G", "lab", "-m", "128M", "--preemptible");
    Path group = early.cgroup().getParent();
    awaitCap(group, 128);

    agent.configure(QUOTA, "PREEMPTIBLE_OVER_QUOTA = true").allot("reload").run().succeeded();
    awaitCap(group, 256);
    Job late = agent.hold("-G", "lab", "-m", "256M", "--preemptible");
    assertThat(late.cgroup().getParent()).isNotEqualTo(group);
    early.release();
    awaitCap(group, 128);

    agent.job("-c 4", "true").run().succeeded();
    late.wrapper().awaitEnd().exited(75);
  }
}
