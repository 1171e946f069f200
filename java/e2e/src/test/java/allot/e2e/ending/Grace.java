package allot.e2e.ending;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.History;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each process of a job gets one SIGTERM and the time to save, whatever ends the job. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Grace {
  /** Reports each signal, and takes a while to save after the first. */
  private static final String TRAINER =
      """
      trap 'echo term; n=8' TERM
      echo ready $ALLOT_JOB; n=-1
      while [ $n != 0 ]; do sleep 0.05; n=$((n > 0 ? n - 1 : n)); done 2>/dev/null
      echo saved
      """;

  private static final String BEHIND_A_SCRIPT = "sh -c \"$TRAINER\"; echo never";

  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private Agent agent;

  /** Starts an agent that finds processes in this class's way. */
  abstract Agent start(Agent configured);

  @BeforeAll
  void startAgent() {
    agent = start(sandbox.agent("NUM_CPUS = 2", "MEMORY = 2048", "KILLING_TIMEOUT = 60"));
  }

  /** The wrapper leads a process group, as under an interactive shell. */
  private Command job(String verb, String script) {
    return agent
        .shell("exec setsid allot " + verb + " -c 2 -m 512M -- sh -c \"$0\"")
        .with(script)
        .env("TRAINER", TRAINER)
        .as(User.ORDINARY);
  }

  private static String numberOf(Running job) {
    return job.awaitLines(1).get(0).split(" ")[1];
  }

  private static void savedOnce(Running job) {
    Await.value("the work to be saved", job::out, out -> out.contains("saved"));
    assertThat(job.out().lines().skip(1)).containsExactly("term", "saved");
  }

  @Test
  void aCancelReachesAProgramBehindAScript() {
    Running job = job("run", BEHIND_A_SCRIPT).start();

    agent.allot("cancel", numberOf(job)).run().succeeded();

    assertThat(job.awaitEnd().said("cancelled").out()).contains("saved");
    savedOnce(job);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-"})
  void soDoesASignalToTheWrapperOrItsGroup(String group) {
    Running job = job("run", BEHIND_A_SCRIPT).start().awaitOut("ready");
    ProcessHandle wrapper = ProcessHandle.of(job.pid()).orElseThrow();
    Await.until("the signal probe", () -> wrapper.children().count() == 2);

    sandbox.command("kill", "--", group + job.pid()).run().succeeded();

    job.awaitEnd().exited(143);
    savedOnce(job);
  }

  @Test
  void underExecToo() {
    Running job = job("exec", BEHIND_A_SCRIPT).start().awaitOut("ready");

    sandbox.command("kill", "--", "-" + job.pid()).run().succeeded();

    savedOnce(job);
  }

  @Test
  void aSubJobGetsOneSignalWhenItsParentIsCancelled() {
    String pilot = "echo pilot $ALLOT_JOB; allot run -m 64M -- sh -c \"$TRAINER\"";
    Running job = job("run", pilot).start().awaitOut("ready");

    agent.allot("cancel", numberOf(job)).run().succeeded();

    Result result = job.awaitEnd().said("enclosing");
    assertThat(result.lines().stream().skip(2)).containsExactly("term", "saved");
  }

  @Test
  void aWriterThatIsJustFinishingIsLeftAloneAndADaemonIsNamed() {
    String script =
        "(setsid sleep 600 >/dev/null 2>&1 & echo $!);"
            + " exec bash -c 'echo whole > >(sleep 0.3; cat)'";

    Result result = job("run -q", script).run().succeeded().said("left", "sleep");

    assertThat(result.lines()).endsWith("whole");
    assertThat(result.err()).doesNotContain("cat");
    assertThat(Machine.isAlive(Long.parseLong(result.lines().get(0)))).isFalse();
    assertThat(History.newest(agent).text("EndCause")).isEqualTo("exited");
    assertThat(History.newest(agent).text("EndReason")).contains("sleep");
  }

  @Test
  void processesThatAreForkedDuringTheStopGetTheSignalToo() {
    String script = "echo ready $ALLOT_JOB; while :; do sleep 600 & /bin/true; kill $!; done";
    Running job = job("run", script).start();

    agent.allot("cancel", numberOf(job)).run().succeeded();

    assertThat(job.awaitEnd().said("cancelled").err()).doesNotContain("still running");
  }

  @Test
  void aHangUpUnderNohupCostsAWriterNothing() {
    String script = "echo ready; cat; echo whole > >(sleep 0.3; cat)";
    Running job = agent.shell("exec nohup allot run -- bash -c \"$0\"").with(script).start();

    job.awaitOut("ready").signal("HUP");

    assertThat(job.finish().succeeded().lines()).endsWith("whole");
  }

  @Test
  void aJobThatDoesNotWaitForItsSubJobsIsToldWhichWereStopped() {
    String script = "allot run -q --detach -c 2 -m 64M -- sleep 600; ";

    Result result = job("run -q", script.repeat(2)).run().succeeded();

    result.said("before its sub-jobs (" + String.join(", ", result.lines()) + ")");
  }

  @Test
  void underExecTheOlderChildrenOfTheShellAreNotTheJobs() {
    String script = "sleep 600 >/dev/null & echo $!; exec allot exec -- sleep 0.3";

    long older = Long.parseLong(agent.shell(script).as(User.ORDINARY).run().lines().get(0));
    agent.awaitIdle();

    assertThat(Machine.isAlive(older)).isTrue();
    Machine.signal(older, "KILL");
  }
}
