package allot.e2e.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@DisabledIf("machineHasASystemAgent")
class PersonalAgentIT {
  private static final String NOTICE = "does not coordinate with other users";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  /** The wrapper would then use that one, and start none. */
  static boolean machineHasASystemAgent() {
    return Path.of("/etc/allot").toFile().exists() || Path.of("/run/allot").toFile().exists();
  }

  @Test
  void callersThatArriveTogetherStartOneAgentWhichOutlivesThem() {
    // The pipeline ends only if the agent holds none of its descriptors.
    Result first =
        shell("for i in 1 2 3 4; do allot run sh -c 'echo $ALLOT_JOB' 3>&1 7>&1 & done | cat")
            .run()
            .succeeded();
    assertThat(first.lines()).hasSize(4).doesNotHaveDuplicates();
    assertThat(first.err()).containsOnlyOnce(NOTICE);
    List<ProcessHandle> agents = agents();
    assertThat(agents).hasSize(1);

    Result nested = shell("allot run -m 256M allot run -m 128M sh -c 'echo $ALLOT_SLOT'").run();
    assertThat(nested.succeeded().out()).matches("slot1_\\d+_\\d+\\b.*\n");
    Result later = shell("allot status").run().succeeded();
    assertThat(nested.err() + later.err()).doesNotContain(NOTICE);
    shell("ALLOT_CONFIG=/dev/null allot run true").run().succeeded().said("has no effect");
    assertThat(agents()).isEqualTo(agents);
  }

  @Test
  void aWaitingWrapperRestartsItsAgentButDoesNotAdoptIt() {
    Job holder = new Job(shell("exec allot run -c 1 sh -c '" + Job.HOLD + "'").start());
    holder.awaitStart();
    Job waiter = new Job(shell("exec allot run -c 1 sh -c '" + Job.HOLD + "'").start());
    waiter.wrapper().awaitErr("allot:");
    ProcessHandle old = agents().get(0);
    assertThat(descendants(holder)).doesNotContain(old);

    old.destroyForcibly();
    waiter.wrapper().awaitErr("lost the agent").awaitErr(NOTICE);
    assertThat(agents()).hasSize(1).doesNotContain(old);
    assertThat(descendants(waiter)).doesNotContainAnyElementsOf(agents());
    holder.release();
    waiter.awaitStart().release();
  }

  @Test
  void anAgentThatHasLeftIsReplacedAndAnotherAllocationHasItsOwn() {
    shell("allot status").run().succeeded().said(NOTICE);
    ProcessHandle leaving = agents().get(0);
    leaving.destroy();
    Await.until("the agent to leave", () -> !Machine.isAlive(leaving.pid()));
    shell("allot exec true").run().succeeded().said(NOTICE);
    shell("SLURM_JOB_ID=17 allot run true").run().succeeded().said(NOTICE);
    assertThat(agents()).hasSize(2);
  }

  @Test
  void aCallerIsNeverGivenTheGpuThatAnEarlierCallerNamed() {
    Command job = shell("for g in 0 1; do CUDA_VISIBLE_DEVICES=$g allot run -g 1 env; done");

    assertThat(job.run().succeeded().lines())
        .filteredOn(line -> line.startsWith("CUDA_VISIBLE_DEVICES="))
        .containsExactly("CUDA_VISIBLE_DEVICES=0", "CUDA_VISIBLE_DEVICES=1");
  }

  @Test
  void aFailureToStartIsShownToTheCaller() {
    sandbox.file("bad.conf", "\nSTART = (1 +\n");
    Result result = shell("ALLOT_CONFIG=../bad.conf allot run echo ran").run().exited(125);
    assertThat(result.said("bad.conf", "START", "did not start").out()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "mkdir -m 770 \"$ALLOT_RUNTIME_DIR\", open to other users",
    "ln -s \"$HOME\" \"$ALLOT_RUNTIME_DIR\", is a link",
    "ALLOT_RUNTIME_DIR=$PWD/.., belongs to user|open to other users",
  })
  void aDirectoryThatIsNotPrivateIsRefused(String preparation, String cause) {
    Result result = shell(preparation + "; allot run true").run().exited(125);
    assertThat(result.said("ALLOT_RUNTIME_DIR").err()).containsPattern(cause);
    assertThat(agents()).isEmpty();
  }

  private Command shell(String script) {
    return sandbox
        .shell(script)
        .as(User.ORDINARY)
        .unset("ALLOT_SOCKET")
        .env("ALLOT_RUNTIME_DIR", sandbox.home(User.ORDINARY).resolve("agents").toString())
        .env("CORES", "1");
  }

  private List<ProcessHandle> agents() {
    return sandbox.processes().stream()
        .filter(process -> process.info().commandLine().orElse("").contains("agent --personal"))
        .toList();
  }

  private static List<ProcessHandle> descendants(Job job) {
    return ProcessHandle.of(job.wrapper().pid()).get().descendants().toList();
  }
}
