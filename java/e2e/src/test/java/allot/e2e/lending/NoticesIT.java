package allot.e2e.lending;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Job;
import allot.e2e.harness.Sandbox;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What reaches a job, and its owner, before and when it is stopped. */
class NoticesIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void start() {
    agent = SANDBOX.agent("NUM_CPUS = 1").start();
  }

  @Test
  void theReasonForACancellationReachesRunningAndWaitingJobs() {
    Job running = agent.hold();
    Job waiting = agent.enqueue();
    String first = Long.toString(running.number());
    String second = Long.toString(running.number() + 1);

    agent.allot("cancel", "--reason", "two\nlines", first).run().exited(125).said("one line");
    agent.allot("cancel", "--reason", "new disks at 5", second, first).run().succeeded();

    running.wrapper().awaitEnd().said("cancelled by", ": new disks at 5");
    waiting.wrapper().awaitEnd().said("cancelled by", ": new disks at 5");
    assertThat(agent.allot("explain", first).run().out()).contains("new disks at 5");
  }
}
