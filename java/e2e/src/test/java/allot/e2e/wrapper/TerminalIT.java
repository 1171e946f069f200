package allot.e2e.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Job control on a real pseudo-terminal, which script(1) provides. */
class TerminalIT {
  private static final String CTRL_C = "\003";
  private static final String CTRL_D = "\004";
  private static final String CTRL_Z = "\032";
  private static final String OUTER_PROMPT = "outer> ";
  private static final String INNER_PROMPT = "inner> ";

  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  private Running terminal;
  private int seen;

  @BeforeAll
  static void startAgent() {
    agent = SANDBOX.agent("NUM_CPUS = 1", "MEMORY = 1024").start();
    // Files keep the words that a test waits for out of the terminal's echo.
    SANDBOX.script("shout", "echo listening; exec sed -u 's/.*/heard &/'");
    SANDBOX.script("inner", "PS1='" + INNER_PROMPT + "' exec bash --norc -i");
  }

  @Test
  void ctrlCInterruptsTheJobAndTheLoopAroundIt() {
    logIn();
    type("for i in 1 2; do allot run ../shout; done\n", "listening");
    type(CTRL_C, OUTER_PROMPT);
    type("echo status $?\n", "status 130");
  }

  @Test
  void ctrlCArrivesOnce() {
    SANDBOX.script(
        "count",
        "n=0; trap 'n=$((n + 1)); echo caught' INT; echo counting;"
            + " until read -r _; do :; done; echo total $n");
    open("trap : INT; allot run ../count; cat");
    expect("counting");
    // Held back, a copy from the wrapper would come too late to merge with the job's own.
    long job = agent.jobs().get(0).number("JobPid");
    long wrapper = ProcessHandle.of(job).get().parent().get().pid();
    Machine.signal(wrapper, "STOP");
    type(CTRL_C, "caught");
    Machine.signal(wrapper, "CONT");
    Await.pause(200);
    type("\n", "total 1");
  }

  @Test
  void ctrlZStopsTheJobAndFgResumesIt() {
    logIn();
    type("allot run ../shout\n", "listening");
    for (String word : List.of("one", "two")) {
      type(CTRL_Z, "Stopped");
      type("fg\n", "shout");
      type(word + "\n", "heard " + word);
    }
    type(CTRL_D, OUTER_PROMPT);
    type("echo status $?\n", "status 0");
  }

  @Test
  void aJobThatIgnoresCtrlZKeepsTheTerminal() {
    logIn();
    type("allot run env --ignore-signal=TSTP ../shout\n", "listening");
    type(CTRL_Z, "^Z");
    Await.pause(200);
    type("still\n", "heard still");
    assertThat(terminal.out()).doesNotContain("Stopped");
  }

  @Test
  void aJobThatSuspendsItselfReturnsThePrompt() {
    logIn();
    type("allot run sh -c 'kill -TSTP $$; exec ../shout'\n", "Stopped");
    type("fg\n", "listening");
  }

  @Test
  void aBackgroundJobStopsToReadTheTerminal() {
    logIn();
    type("set -b; allot run ../shout &\n", "Stopped");
    type("fg\n", "shout");
    type("now\n", "heard now");
  }

  @Test
  void ctrlCReachesAJobThatMadeItsOwnProcessGroup() {
    logIn();
    type("allot run timeout 1000 sh -c 'echo up$CORES; exec sleep 1000'\n", "up1");
    type(CTRL_C, OUTER_PROMPT);
  }

  @Test
  void ctrlCEndsAWait() {
    Job holder = agent.hold();
    logIn();
    type("allot run ../shout\n", "allot:");
    type(CTRL_C, OUTER_PROMPT);
    type("echo status $?\n", "status 130");
    Await.value("the queue to empty", agent::waiting, List::isEmpty);
    holder.release();
  }

  @Test
  void theDefaultCommandIsAShellWithJobControlOfItsOwn() {
    logIn();
    type("SHELL=../inner allot run -m 256M\n", INNER_PROMPT);
    type("echo memory $MEMORY\n", "memory 256");
    type("../shout\n", "listening");
    type(CTRL_Z, "Stopped");
    expect(INNER_PROMPT);
    type("fg\n", "shout");
    type("again\n", "heard again");
    type(CTRL_C, INNER_PROMPT);
    type("suspend\n", OUTER_PROMPT);
    type("fg\n", INNER_PROMPT);
    type("exit 5\n", OUTER_PROMPT);
    type("echo status $?\n", "status 5");
  }

  @Test
  void aKilledShellLeavesTheTerminalToItsCaller() {
    open("allot run ../inner; ../shout");
    expect(INNER_PROMPT);
    type("kill -KILL $$\n", "listening");
    type("back\n", "heard back");
  }

  @Test
  void aHangUpReachesTheJobOfASessionLeader() {
    Path mark = SANDBOX.work().resolve("hung-up");
    open("exec allot run sh -c 'trap \"touch hung-up; exit\" HUP; echo up; sleep 1000 & wait'");
    expect("up");
    terminal.signal("KILL");
    Await.until("the job's trap to run", () -> Files.exists(mark));
  }

  private void logIn() {
    open("PS1='" + OUTER_PROMPT + "' exec bash --norc -i");
    expect(OUTER_PROMPT);
  }

  private void open(String script) {
    terminal =
        agent
            .shell("exec env --default-signal script -qc \"$SCRIPT_TEXT\" /dev/null")
            .env("SCRIPT_TEXT", script)
            .env("TERM", "dumb")
            .start();
  }

  private void type(String keys, String answer) {
    seen = terminal.out().length();
    terminal.type(keys);
    expect(answer);
  }

  private void expect(String text) {
    terminal.await(text, () -> terminal.out().indexOf(text, seen) >= 0);
    seen = terminal.out().indexOf(text, seen) + text.length();
  }
}
