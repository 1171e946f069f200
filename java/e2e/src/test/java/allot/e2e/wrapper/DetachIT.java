package allot.e2e.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DetachIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void startAgent() {
    agent = SANDBOX.agent("NUM_CPUS = 1", "MEMORY = 1024").start();
  }

  @Test
  void returnsWhileTheJobWaitsAndHoldsNoneOfTheCallersPipes() {
    Job holder = agent.hold();
    Result result =
        agent
            .shell("allot run --detach --output late sh -c 'echo $ALLOT_JOB' 3>&1 5>&1 | cat")
            .run()
            .succeeded()
            .said("allot: ");
    String number = Long.toString(agent.waiting().get(0).number("ClusterId"));
    assertThat(result.lines()).containsExactly(number);
    holder.release();
    assertThat(outcome("late")).isEqualTo(number);
  }

  @Test
  void oneFileUnderTwoNamesTakesBothStreamsInOrder() {
    Machine.write(SANDBOX.work().resolve("in"), "one\n");
    Machine.write(SANDBOX.work().resolve("both"), "an older and much longer output\n");
    agent
        .job("--detach --input in --output both --error ./both", "cat; echo two >&2; echo three")
        .run()
        .succeeded();
    assertThat(outcome("both")).isEqualTo("one\ntwo\nthree");
  }

  @Test
  void theJobHasASessionOfItsOwnAndOnlyItsThreeStreams() {
    String script = "[ $(cut -d ' ' -f 6 /proc/$$/stat) = $PPID ] && ls /proc/$$/fd; exit";
    agent.job("--detach --output facts", script).run().succeeded();
    assertThat(outcome("facts")).isEqualTo("0\n1\n2");
  }

  @Test
  void theEnvironmentCanBeReplacedButNotTheSlotsVariables() {
    agent
        .job(
            "--detach --output env --env-clear --env A=b=c --env CORES=64 --env KEPT",
            "echo $A $KEPT ${GONE-unset} $CORES $ALLOT_SOCKET")
        .env("GONE", "yes")
        .env("KEPT", "secret")
        .run()
        .succeeded();
    assertThat(outcome("env")).isEqualTo("b=c secret unset 1 " + agent.socket());
  }

  @Test
  void aRefusalReachesTheCallerAndSparesTheOldOutput() {
    Machine.write(SANDBOX.work().resolve("kept"), "results");
    Result result = agent.job("--detach --output kept -c 99", "true").run().exited(125).said("99");
    assertThat(result.out()).isEmpty();
    Job holder = agent.hold();
    agent.job("--detach --output kept --no-wait", "true").run().exited(75);
    holder.release();
    assertThat(outcome("kept")).isEqualTo("results");
  }

  @Test
  void aFileThatCannotBeOpenedBooksNothing() {
    agent.job("--detach --input absent", "true").run().exited(125).said("cannot read absent");
    assertThat(agent.jobs()).isEmpty();
  }

  private static String outcome(String file) {
    agent.awaitIdle();
    return Machine.read(SANDBOX.work().resolve(file));
  }
}
