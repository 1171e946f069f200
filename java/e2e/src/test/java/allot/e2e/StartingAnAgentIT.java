package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Command;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways in which an agent starts, refuses to start and stops. */
@Tag("slow")
class StartingAnAgentIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void anAgentForOneCommandEndsWithItAndLeavesNothing() {
    String script =
        """
        echo "$ALLOT_SOCKET"
        allot run -- sh -c 'echo "$$"; echo "${ALLOT_CGROUP:-/none/a/b}"; touch up; exec sleep 600' &
        until [ -e up ]; do kill -0 $! || exit; sleep 0.1; done
        exit 9
        """;
    Path config = sandbox.file("allot.conf", "");

    Result result =
        sandbox.allot("agent", "--config", config.toString(), "--", "sh", "-c", script).run();
    List<String> lines = result.exited(9).lines();
    assertThat(lines).hasSize(3);
    assertThat(Path.of(lines.get(0)).getParent()).doesNotExist();
    assertThat(Machine.isAlive(Long.parseLong(lines.get(1)))).isFalse();
    assertThat(Path.of(lines.get(2)).getParent().getParent()).doesNotExist();
    assertThat(sandbox.home(User.SELF)).isEmptyDirectory();
  }

  @Test
  void someoneElsesFilesInTheStateDirectoryAreLeftAlone() {
    String script =
        """
        cd && mkdir -p project/jobs/1 && chmod 700 project && cd project && echo mine >jobs/1/file && : >conf
        allot agent --config conf --state . -- true
        echo "$? $(cat jobs/1/file)"
        mv jobs other && allot agent --config conf --state . -- true && stat -c %a .
        """;
    Result result = sandbox.shell(script).run().exited(0).said("jobs is in the way");
    assertThat(result.lines()).containsExactly("125 mine", "700");
  }

  @Test
  void itsCommandCanBeSentSigquit() {
    String agent = "allot agent --config " + sandbox.file("allot.conf", "");
    // The JVM of these tests passes it on blocked.
    sandbox
        .shell("env --default-signal=QUIT " + agent + " -- grep -x 'SigBlk:.0*' /proc/self/status")
        .run()
        .exited(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "START = Memory >= | START",
        "MEMORY = 1,024 | 1,024",
        "use FEATURE : Telepathy | Telepathy",
        "SLOT_TYPE_1 = cpus=3 | cpus"
      })
  void aBadConfigurationNamesItsFileLineAndCause(String line, String cause) {
    Agent agent = sandbox.agent("NUM_CPUS = 2", "# a comment", line, "NUM_SLOTS_TYPE_1 = 1");

    Result result = agent.command().with("--", "echo", "ran").run().exited(125).said(cause);
    assertThat(result.err()).containsPattern(agent.configFile() + "(:|, line )3\\b");
    assertThat(result.out()).isEmpty();
    assertThat(agent.socket()).doesNotExist();
  }

  @Test
  void strictEnforcementRefusesToStartAtTheWatchedLevel() {
    Agent agent = sandbox.agent("ENFORCEMENT = strict").withoutControllers();

    agent.command().run().exited(125).said("ENFORCEMENT", "strict", "cgroup");
    assertThat(agent.socket()).doesNotExist();
  }

  @Test
  void twoAgentsNeverShareAStateDirectory() {
    Agent agent = sandbox.agent().start();
    Job job = agent.hold();

    agent.command().run().exited(125).said("agent");
    assertThat(agent.jobs()).hasSize(1);
    job.release();
  }

  @Test
  void aStateDirectoryThatOthersCanWriteIsRefused() {
    String open = sandbox.work().toString();
    Path config = sandbox.file("allot.conf", "");

    Command agent = sandbox.allot("agent", "--config", config.toString(), "--state", open);
    assertThat(agent.with("--", "echo", "ran").run().exited(125).said(open).out()).isEmpty();
  }

  @Test
  void jobsOutliveAnAgentThatIsAskedToStop() {
    Agent agent = sandbox.agent().start();
    Job job = agent.hold();

    agent.process().signal("TERM").awaitEnd();
    assertThat(agent.socket()).doesNotExist();
    assertThat(agent.start().slot(job.slot()).number("JobId")).isEqualTo(job.number());
    job.release();
  }

  @Test
  void doctorShowsTheLevel() {
    Agent agent = sandbox.agent().as(User.ORDINARY).start();

    assertThat(agent.allot("doctor").run().out()).contains("watched");
    assertThat(agent.allot("status").run().succeeded().out()).contains("watched");
  }
}
