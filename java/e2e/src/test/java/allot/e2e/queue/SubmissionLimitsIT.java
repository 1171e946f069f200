package allot.e2e.queue;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Sandbox;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Small messages that would grow far past the agent's heap. */
class SubmissionLimitsIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void start() {
    agent = SANDBOX.agent("NUM_CPUS = 2", "MEMORY = 1024").start();
  }

  @AfterEach
  void theAgentLivesOn() {
    agent.allot("run", "true").run().succeeded();
  }

  private static Message submission() {
    return Message.fromClient("submit")
        .add("token", UUID.randomUUID().toString())
        .add("directory", SANDBOX.work().toString());
  }

  private static String refusalOf(Message message) {
    Message answer = agent.ask(message);
    assertThat(answer.kind()).isEqualTo("refused");
    return answer.text("message").orElseThrow();
  }

  @Test
  void anItemCountsOnceForEachPlaceThatItFills() {
    String items = SANDBOX.file("items", "x".repeat(30_000)).toString();
    agent
        .allot("submit", "--each", items, "--", "echo", "{}".repeat(30_000))
        .run()
        .exited(125)
        .said("over 6 MiB");
  }

  @Test
  void aJobsNameCannotMultiplyInTheNameOfItsLog() {
    Message message =
        submission().add("argument", "true").add("how", "output=" + "%x".repeat(5000));
    assertThat(refusalOf(message)).contains("4096 characters");
  }

  @Test
  void whatAFilesJobsHaveInCommonCountsForEach() {
    Message message = submission().add("option", "append=+Note = \"" + "x".repeat(100_000) + "\"");
    for (int i = 0; i < 10_000; i++) {
      message.add("job", new Message("job").add("argument", "true").encode());
    }
    assertThat(refusalOf(message)).contains("divide the submission");
  }

  @Test
  void theCommandsThatACallerStartsItselfAreCountedTogether() {
    agent
        .allot(
            "run",
            "allot",
            "submit",
            "--inside",
            "--array",
            "1-1000",
            "--",
            "true",
            "x".repeat(100_000))
        .run()
        .exited(125)
        .said("16 MiB in all");
  }

  @Test
  void oneCommandCannotCutAnArrayIntoSingleJobs() {
    String jobs =
        agent
            .allot("submit", "--hold", "--array", "1-41000", "--", "true")
            .run()
            .succeeded()
            .out()
            .strip();
    Message cancel =
        Message.fromClient("cancel").add("job", jobs).add("constraint", "ArrayIndex % 2 == 0");
    assertThat(refusalOf(cancel)).contains("nothing was changed");
    assertThat(agent.jobs()).hasSize(1);
    agent.allot("cancel", jobs).run().succeeded();
  }
}
