package allot.e2e.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Job;
import allot.e2e.harness.Sandbox;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class BackfillIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void aWideJobStartsAmidAStreamOfNarrowOnes() {
    Agent agent = sandbox.agent("NUM_CPUS = 8").start();
    List<Job> met = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      met.add(agent.hold());
    }
    Job wide = agent.enqueue("-c", "8");
    assertThat(agent.waiting().get(0).text("WaitReason")).contains("reservation", "no time limit");
    List<Job> stream = new ArrayList<>();
    for (Job job : met) {
      stream.add(agent.enqueue());
      agent.job("--no-wait -t 10m", "true").run().succeeded();
      job.release();
    }
    wide.awaitStart();
    assertThat(stream).noneMatch(Job::hasStarted);
  }

  @Test
  void theQueueShowsExpectedStarts() {
    Agent agent = sandbox.agent("NUM_CPUS = 8").start();
    agent.hold("-c", "4", "-t", "1h");
    agent.enqueue("-c", "8", "-t", "2h");
    agent.enqueue("-c", "8");
    agent.enqueue("-c", "8");
    long began = agent.jobs().get(0).number("JobStartDate");

    List<Ad> waiting = agent.waiting();
    assertThat(waiting.get(0).number("ExpectedStart")).isEqualTo(began + 3600);
    assertThat(waiting.get(1).number("ExpectedStart")).isEqualTo(began + 3 * 3600);
    assertThat(waiting.get(2).has("ExpectedStart")).isFalse();
    assertThat(agent.allot("queue").run().out()).containsPattern("expected within (1h|5\\dm)");
  }

  /** Scenario: small jobs must not wait for nothing. */
  @Test
  void jobsThatWaitForCardsHoldUpNoOthers() {
    Agent agent =
        sandbox.agent("NUM_CPUS = 64", "MEMORY = 65536", "MACHINE_RESOURCE_GPUs = a b c d").start();
    for (int i = 0; i < 4; i++) {
      agent.hold("-g", "1", "-c", "4");
    }
    agent.enqueue("-g", "1", "-c", "4");
    agent.enqueue("-g", "1", "-c", "4");
    for (int i = 0; i < 3; i++) {
      agent.hold("--no-wait", "-c", "16");
    }
    assertThat(agent.waiting()).hasSize(2);
  }
}
