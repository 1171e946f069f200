package allot.e2e.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@NeedsRoot
class FairShareIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void runTimesOutliveTheAgentAndADistantReservationGivesWayToALighterUser() {
    // With this weight, a second counts as over two CPU-hours.
    Agent agent = sandbox.agent("NUM_CPUS = 2", "SLOT_WEIGHT = Cpus * 10000").start();
    agent.job("-t 1h", "sleep 1").run().succeeded();
    agent.process().signal("TERM").awaitEnd();
    agent.start();

    agent.hold("-t", "1h");
    Job wide = agent.enqueue("-c", "2", "-t", "1h");
    agent.job("--no-wait -t 2h", "true").run().exited(75).said("could delay job");
    agent.job("--no-wait -t 2h", "true").as(User.ORDINARY).run().succeeded();
    assertThat(wide.hasStarted()).isFalse();
    assertThat(agent.waiting().get(0).text("WaitReason")).contains("less recent use");

    // No job of root's has ended under this agent, so it has these from the first.
    agent.process().signal("TERM").awaitEnd();
    assertThat(Machine.read(agent.state().resolve("recent-use")))
        .containsPattern("\"root\"\n.*\n.*\nLastRun\\.\\d = [1-9]");
  }
}
