package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Product;
import allot.e2e.harness.Sandbox;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changing policy under running jobs: set, unset, reload and SIGHUP. */
@Tag("slow")
class LiveTuningIT {
  private static final String MACHINE = "NUM_CPUS = 16\nMEMORY = 16384";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private Agent multicoreNode() {
    Path example = Product.SOURCE.resolve("cgroups/examples/multicore/allot.conf");
    return sandbox.agent(Machine.read(example)).start();
  }

  private static long threshold(Agent agent) {
    return agent.slot("slot1").number("multicorerequest");
  }

  @Test
  void aSettingStartsAWaitingJobAndSurvivesARestart() {
    Agent agent = multicoreNode();
    Job narrow = agent.enqueue("-c", "4");

    agent.allot("set", "multicorerequest=4").run().succeeded();
    narrow.awaitStart().release();
    agent.kill();
    assertThat(threshold(agent.start())).isEqualTo(4);

    agent.allot("unset", "multicorerequest").run().succeeded();
    assertThat(threshold(agent)).isEqualTo(8);
    agent.job("--no-wait -c 4", "true").run().exited(75);
    agent.kill();
    assertThat(threshold(agent.start())).isEqualTo(8);
  }

  @Test
  void nothingElseMovesTheThreshold() {
    Agent agent = multicoreNode();

    agent.allot("set", "START=true").run().exited(125).said("SETTABLE_ATTRS");
    agent.allot("set", "multicorerequest=4 +").run().exited(125).said("multicorerequest");
    agent.allot("set", "multicorerequest=4\nSTART = true").run().exited(125);
    agent.job("--no-wait -c 4 -a +multicorerequest=1", "true").run().exited(75);
    assertThat(threshold(agent)).isEqualTo(8);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReloadAppliesAGoodFileAndKeepsTheOldOneForABad(boolean bySignal) {
    Agent agent = sandbox.agent(MACHINE, "START = TARGET.RequestCpus >= 8").start();
    Job running = agent.hold("-c", "8");
    Job waiting = agent.enqueue("-c", "4");

    agent.configure(MACHINE, "START = true &&");
    String file = agent.configFile().toString();
    if (bySignal) {
      int logged = agent.log().length();
      agent.process().signal("HUP");
      agent.process().await("the complaint", () -> agent.log().indexOf(file, logged) >= 0);
    } else {
      agent.allot("reload").run().exited(125).said(file, "START");
    }
    agent.job("--no-wait -c 4", "true").run().exited(75).said("RequestCpus >= 8");

    agent.configure(MACHINE, "START = TARGET.RequestCpus >= 4");
    if (bySignal) {
      agent.process().signal("HUP");
    } else {
      agent.allot("reload").run().succeeded();
    }
    waiting.awaitStart();
    assertThat(agent.slot("slot1").number("Cpus")).isEqualTo(4);
    running.release();
  }
}
