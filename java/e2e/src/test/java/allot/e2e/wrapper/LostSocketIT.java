package allot.e2e.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.Job;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Jobs outlast a socket that is deleted or closed to them, and an agent that cannot start. */
class LostSocketIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void aWaitingJobOutlastsASocketThatShutsItOutAndOneThatIsDeleted() {
    Agent agent = sandbox.agent("NUM_CPUS = 1").as(User.ORDINARY).start();
    Job holder = agent.hold();
    Job waiter = agent.enqueue();
    agent.process().signal("STOP");
    agent.shell("chmod 0 \"$ALLOT_SOCKET\"").run().succeeded();
    agent.kill();
    agent.job("", "true").run().exited(125).said("Permission denied");

    agent.shell("rm \"$ALLOT_SOCKET\"").run().succeeded();
    agent.start();
    agent.shell("rm \"$ALLOT_SOCKET\"").run().succeeded();
    agent.process().awaitErr("made again");
    assertThat(agent.jobs()).hasSize(2);
    holder.release();
    waiter.awaitStart().release();
  }

  @Test
  @DisabledIf("allot.e2e.wrapper.PersonalAgentIT#machineHasASystemAgent")
  void aPersonalAgentsQueueOutlastsABadConfigurationAndTheLossOfItsDirectory() {
    sandbox.file("personal.conf", "NUM_CPUS = 1\n");
    Job holder = new Job(personal("exec allot run sh -c '" + Job.HOLD + "'").start()).awaitStart();
    Running waiter = personal("exec allot run echo ran").start().awaitErr("is waiting");
    sandbox.file("personal.conf", "START = (1 +\n");
    sandbox.processes().stream()
        .filter(process -> process.info().commandLine().orElse("").contains("agent --personal"))
        .forEach(ProcessHandle::destroyForcibly);
    waiter.awaitErr("did not start");

    sandbox.file("personal.conf", "NUM_CPUS = 1\n");
    personal("allot status").run().succeeded();
    // A wrapper that is still looking for its agent would start another.
    Await.until("the job to rejoin", () -> waiter.err().split("is waiting", -1).length > 2);
    personal("mv \"$ALLOT_RUNTIME_DIR\" \"$ALLOT_RUNTIME_DIR.gone\"").run().succeeded();
    Await.until(
        "a new socket",
        () -> personal("test -S \"$ALLOT_RUNTIME_DIR\"/*/socket").run().status() == 0);
    assertThat(personal("allot queue --af ClusterId").run().lines()).containsExactly("1", "2");
    holder.release();
    assertThat(waiter.awaitEnd().succeeded().lines()).containsExactly("ran");
    assertThat(personal("allot run sh -c 'cat $MACHINEFEATURES/total_cpu'").run().lines())
        .containsExactly("1");
  }

  private Command personal(String script) {
    Path home = sandbox.home(User.ORDINARY);
    return sandbox
        .shell(script)
        .as(User.ORDINARY)
        .unset("ALLOT_SOCKET")
        .env("ALLOT_RUNTIME_DIR", home.resolve("agents").toString())
        .env("ALLOT_CONFIG", sandbox.directory().resolve("personal.conf").toString());
  }
}
