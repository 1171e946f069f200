package allot.e2e.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A signal reaches the job once, whether it was sent to the wrapper or to its process group. */
class GroupSignalsIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();

  /** The wrapper passes signals on in order, so the last one shows that no repeat is to come. */
  private static final String COUNTER =
      "trap 'echo got' $0; trap 'exit 0' VTALRM; echo ready; while :; do read -t 0.05; done";

  private static Agent agent;

  @BeforeAll
  static void start() {
    agent = SANDBOX.agent().as(User.ORDINARY).start();
  }

  @ParameterizedTest
  @CsvSource({"TERM, group", "USR1, group", "TERM, wrapper"})
  void aSignalArrivesOnce(String signal, String target) {
    Running job =
        agent
            .shell("exec setsid allot run -- bash -c \"$1\" $0")
            .with(signal, COUNTER)
            .start()
            .awaitOut("ready");
    ProcessHandle wrapper = ProcessHandle.of(job.pid()).orElseThrow();
    Await.until("the probe", () -> wrapper.children().count() == 2);

    // With the wrapper stopped, a repeat cannot merge with the signal that the job has had.
    job.signal("STOP");
    SANDBOX
        .command("kill", "-" + signal, "--", (target.equals("group") ? "-" : "") + job.pid())
        .run()
        .succeeded();
    if (target.equals("group")) {
      job.awaitOut("got");
    }
    job.signal("CONT").awaitOut("got").signal("VTALRM");

    assertThat(job.awaitEnd().succeeded().lines()).containsExactly("ready", "got");
  }
}
