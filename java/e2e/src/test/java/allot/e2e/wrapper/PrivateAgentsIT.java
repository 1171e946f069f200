package allot.e2e.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What personal agents, and agents with a command, keep in /tmp and take from their caller. */
@DisabledIf("allot.e2e.wrapper.PersonalAgentIT#machineHasASystemAgent")
class PrivateAgentsIT {
  /** What Ray's deepest socket leaves of 107 bytes. */
  private static final int LONGEST_TMPDIR = 39;

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void aPersonalAgentsFilesAreLockedAgainstAgeingEvenWhileItIsDown() {
    Path directory = runtimeDirectory();
    String scratch = shell("allot run -d 1M printenv TMPDIR").run().succeeded().out().strip();
    assertThat(scratch.replace(directory.toString(), "/tmp/allot-4000000000"))
        .hasSizeLessThanOrEqualTo(LONGEST_TMPDIR);
    assertThat(isLocked(directory)).as("locked by the agent").isTrue();

    Job job = Job.start(shell("exec allot run \"$@\"").with("sh")).awaitStart();
    killAgent();
    Await.until("the wrapper's lock", () -> isLocked(directory));

    // An idle agent's state can be aged in part.
    Command queue = shell("rm $ALLOT_RUNTIME_DIR/*/state/last-job; allot queue");
    assertThat(queue.run().succeeded().out()).contains(job.slot());
    job.release();
    killAgent();
    Await.until("the locks to go", () -> !isLocked(directory));
  }

  @Test
  void anAgentWithACommandLocksItsDirectoryAndGivesAShortTmpdir() {
    String script = "echo $TMPDIR; flock -n ${TMPDIR%/*/tmp} true || echo locked";

    List<String> lines =
        shell("allot agent -- allot exec -d 1M sh -c '" + script + "'").run().succeeded().lines();

    assertThat(lines.get(0)).hasSizeLessThanOrEqualTo(LONGEST_TMPDIR);
    assertThat(lines).endsWith("locked");
  }

  @Test
  void theFirstCallersAffinityAndSoftLimitsDoNotBindLaterCallers() {
    int cpu = Machine.cpus().stream().findFirst().getAsInt();
    shell("ulimit -St 1000; taskset -c " + cpu + " allot run true").run().succeeded();

    assertThat(shell("allot run -c 2 env -i nproc").run().succeeded().lines()).containsExactly("2");
    assertThat(Machine.read(Path.of("/proc/" + agent().pid() + "/limits")))
        .doesNotContainPattern("Max cpu time +1000 ");
    shell("CORES=2 taskset -c " + cpu + " allot run -c 2 true").run().exited(125).said("only 1");
  }

  private boolean isLocked(Path directory) {
    return sandbox.command("flock", "-n", directory.toString(), "true").run().status() == 1;
  }

  private void killAgent() {
    ProcessHandle agent = agent();
    agent.destroyForcibly();
    Await.until("the agent's end", () -> !Machine.isAlive(agent.pid()));
  }

  private ProcessHandle agent() {
    return sandbox.processes().stream()
        .filter(process -> process.info().commandLine().orElse("").contains("agent --personal"))
        .findFirst()
        .orElseThrow();
  }

  private Path runtimeDirectory() {
    return sandbox.home(User.ORDINARY).resolve("agents");
  }

  private Command shell(String script) {
    return sandbox
        .shell(script)
        .as(User.ORDINARY)
        .unset("ALLOT_SOCKET")
        .env("ALLOT_RUNTIME_DIR", runtimeDirectory().toString());
  }
}
