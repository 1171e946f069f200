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
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A personal agent's state, which outlasts its runtime directory. */
@Tag("slow")
@DisabledIf("allot.e2e.wrapper.PersonalAgentIT#machineHasASystemAgent")
class PersonalQueueIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private final Path home = sandbox.home(User.ORDINARY);

  @Test
  void anyCommandResumesTheQueueAfterARebootButStartsNoIdleAgent() {
    String number = shell("allot submit --hold -- touch ran").run().succeeded().out().strip();
    endAgent(true);
    shell("rm -r $ALLOT_RUNTIME_DIR").run().succeeded();

    shell("allot release %1$s && allot wait %1$s".formatted(number)).run().succeeded();
    assertThat(sandbox.work().resolve("ran")).exists();
    assertThat(shell("ls ~/.local/state/allot").run().out())
        .startsWith(shell("uname -n").run().out().strip());

    // Its wrapper may not have had its last answer yet, and the agent would then count as busy.
    Await.value("the wrapper to end", sandbox::processes, all -> all.size() == 1);
    endAgent(false);
    shell("allot queue").run().succeeded();
    assertThat(agents()).isEmpty();
  }

  @Test
  void aStateBesideTheSocketMovesUnderItsRunningJobs() {
    String homeless = "export HOME=/nonexistent; ";
    shell(homeless + "allot submit -- true").run().succeeded().said("may not outlast a reboot");
    Job job = new Job(shell(homeless + "exec allot run sh -c '" + Job.HOLD + "'").start());
    job.awaitStart();
    endAgent(true);

    assertThat(shell("allot queue --af ClusterId").run().lines()).containsExactly("2");
    endAgent(true);
    job.release();

    shell("rm -r $ALLOT_RUNTIME_DIR").run().succeeded();
    Await.value(
        "both jobs in the history",
        () -> shell("allot history --af ClusterId ExitCode").run().lines(),
        lines -> lines.containsAll(List.of("1 0", "2 0")));
  }

  private void endAgent(boolean kill) {
    long pid = agents().get(0).pid();
    Machine.signal(pid, kill ? "KILL" : "TERM");
    Await.until("the agent to end", () -> !Machine.isAlive(pid));
  }

  private Command shell(String script) {
    return sandbox
        .shell(script)
        .as(User.ORDINARY)
        .unset("ALLOT_SOCKET")
        .env("ALLOT_RUNTIME_DIR", home.resolve("agents").toString())
        .env("CORES", "1");
  }

  private List<ProcessHandle> agents() {
    return sandbox.processes().stream()
        .filter(process -> process.info().commandLine().orElse("").contains("agent --personal"))
        .toList();
  }
}
