package allot.e2e.queue;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.History;
import allot.e2e.harness.Job;
import allot.e2e.harness.Result;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Submitted jobs, from {@code submit} to {@code wait}. */
class QueueIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void start() {
    agent = SANDBOX.agent("NUM_CPUS = 4", "MEMORY = 4096", "MAX_JOBS_PER_OWNER = 150000").start();
  }

  /** Options are split at spaces. It returns what was printed. */
  private static String submit(String options, String script) {
    return agent
        .allot(("submit " + options).split(" +"))
        .with("--", "sh", "-c", script)
        .run()
        .succeeded()
        .out()
        .strip();
  }

  private static Result allot(String words) {
    return agent.allot(words.split(" +")).run();
  }

  private static List<String> linesOf(String file) throws IOException {
    return Files.readAllLines(SANDBOX.work().resolve(file));
  }

  private static List<Ad> attemptsOf(String job) {
    return History.of(agent).stream()
        .filter(ad -> ad.number("ClusterId") == Long.parseLong(job))
        .toList();
  }

  @Test
  void aLongArrayIsOneRowAndRunsOnlySoManyAtOnce() {
    String jobs = submit("--array 1-100000%2 -o /dev/null", "exec sleep 1000");
    Await.value(
        "two to run",
        agent::jobs,
        ads -> ads.stream().filter(ad -> ad.number("JobStatus") == 2).count() == 2);

    assertThat(allot("queue").succeeded().lines())
        .filteredOn(line -> line.contains("sleep"))
        .singleElement()
        .asString()
        .contains(jobs, "2 running", "99998 waiting", "only 2 at once");
    agent.job("-c 2 --no-wait", "true").run().succeeded();
    agent
        .allot("submit", "--array", "1-100000", "--", "true")
        .run()
        .exited(125)
        .said("MAX_JOBS_PER_OWNER");

    assertThat(allot("cancel " + jobs).succeeded().out()).contains(jobs);
    assertThat(allot("wait " + jobs).exited(1).out()).contains("100000 cancelled");
    agent.awaitIdle();
  }

  @Test
  void aDiamondRunsInOrderAndGoesOnOnceItsFailureIsMended() throws IOException {
    String top = submit("", "echo top >>diamond");
    String left = submit("--after " + top, "echo tried; test -e mended && echo left >>diamond");
    String right = submit("--after " + top, "echo right >>diamond");
    String bottom = submit("--after " + left + "," + right, "echo bottom >>diamond");

    assertThat(allot("wait " + top + "-" + bottom).exited(1).out())
        .contains("2 succeeded", "1 exit 1: " + left, "1 held by a failed dependency: " + bottom);
    assertThat(allot("queue " + bottom).out()).contains("held", "allot retry " + left);

    SANDBOX.shell("touch mended").run().succeeded();
    allot("retry " + left).succeeded();
    allot("wait " + bottom).succeeded();
    assertThat(linesOf("diamond")).containsExactly("top", "right", "left", "bottom");
    assertThat(allot("logs " + left).succeeded().lines()).containsExactly("tried", "tried");
  }

  @Test
  void retryRunsExactlyTheFailedJobsWithTheNewRequest() throws IOException {
    String script =
        "echo $ALLOT_INDEX $MEMORY >>sweep; test $((ALLOT_INDEX % 2)) = 1 -o $MEMORY = 512";
    String jobs =
        agent
            .allot(
                "submit",
                "--array",
                "1-4",
                "--name",
                "sweep",
                "-m",
                "128",
                "--on-end",
                "echo $ALLOT_JOBS/$ALLOT_FAILED >>ended",
                "--",
                "sh",
                "-c",
                script)
            .run()
            .succeeded()
            .out()
            .strip();
    long first = Long.parseLong(jobs.split("-")[0]);
    allot("wait " + jobs + " " + (first + 4)).exited(1);

    allot("retry --failed --name sweep -m 1T").exited(125).said("nothing was changed");
    allot("retry --failed --name sweep -m 512").succeeded();
    allot("wait --name sweep").succeeded();
    assertThat(linesOf("sweep"))
        .containsExactlyInAnyOrder("1 128", "2 128", "3 128", "4 128", "2 512", "4 512");
    assertThat(linesOf("ended")).containsExactly(jobs + "/" + (first + 1) + " " + (first + 3));
    assertThat(SANDBOX.work().resolve("allot-" + first + "/4.log")).exists();
  }

  @Test
  void twoRetriesGiveThreeAttempts() {
    String job = submit("--retries 2", "echo again; exit 3");
    assertThat(allot("logs -f " + job).succeeded().lines())
        .containsExactly("again", "again", "again");
    assertThat(allot("wait " + job).exited(1).out()).contains("exit 3");
    assertThat(attemptsOf(job)).map(ad -> ad.number("NumJobStarts")).containsExactly(3L, 2L, 1L);
  }

  @Test
  void priorityHoldsAndUpdatesDecideTheOrder() throws IOException {
    Job blocker = agent.hold("-c", "4");
    String low = submit("-c 4", "echo low >>order");
    String held = submit("-c 4 --hold --priority 9", "echo held $CORES >>order");
    String raised = submit("-c 4", "echo raised >>order");
    String high = submit("-c 4 --priority 1", "echo high >>order");
    String later = submit("--begin +1h", "echo later >>order");
    allot("update --priority 2 " + raised).succeeded();
    allot("update -c 3 " + held).succeeded();
    blocker.release();

    allot("wait " + low + " " + raised + " " + high).succeeded();
    assertThat(allot("explain " + later).succeeded().out()).contains("it begins at");
    allot("cancel " + later).succeeded();
    allot("release " + held).succeeded();
    allot("wait " + held).succeeded();
    assertThat(linesOf("order")).containsExactly("raised", "high", "low", "held 3");
    assertThat(attemptsOf(later))
        .singleElement()
        .matches(ad -> ad.text("EndCause").equals("cancelled"));
    allot("hold " + held).exited(125).said("has ended");
  }

  @Test
  void itemsStayText() throws IOException {
    Path items = SANDBOX.file("items", "\ufeffa  b\r\n\r\n\"q\" 'r'\r\n$(touch made) {}\r\n");
    String jobs =
        agent
            .allot(
                "submit",
                "--each",
                items.toString(),
                "--array",
                "%1",
                "-o",
                "each.log",
                "--",
                "sh",
                "-c",
                "printf '%s|%s\\n' \"$1\" \"$ALLOT_ITEM\"",
                "sh",
                "<{}>")
            .run()
            .succeeded()
            .out()
            .strip();
    allot("wait " + jobs).succeeded();
    assertThat(linesOf("each.log"))
        .containsExactly(
            "<a  b>|a  b", "<\"q\" 'r'>|\"q\" 'r'", "<$(touch made) {}>|$(touch made) {}");
  }

  @Test
  void aSubmitFileUsesTheSameQueue() throws IOException {
    Path file =
        SANDBOX.file(
            "held.sub",
            "shell = echo ran $(Process); exit 1\noutput = 100%j.$(Process)\nhold = true\npriority = 7\nmax_retries = 1\nqueue 2\n");
    List<String> jobs = agent.allot("submit", file.toString()).run().succeeded().lines();

    assertThat(agent.jobs())
        .filteredOn(ad -> jobs.contains(Long.toString(ad.number("ClusterId"))))
        .hasSize(2)
        .allMatch(ad -> ad.number("JobStatus") == 5 && ad.number("JobPrio") == 7);
    allot("release " + String.join(" ", jobs)).succeeded();
    allot("wait " + String.join(" ", jobs)).exited(1);
    assertThat(linesOf("100%j.1")).containsExactly("ran 1", "ran 1");
  }

  @Test
  void aJobSubmittedInASlotOutlivesIt() throws IOException {
    String job =
        agent
            .job("-c 4 -m 2G", "allot submit -m 3G -o outlived -- sh -c 'echo $CORES $MEMORY'")
            .run()
            .succeeded()
            .out()
            .strip();
    allot("wait " + job).succeeded();
    assertThat(linesOf("outlived")).containsExactly("1 3072");
  }

  @Test
  void waitTakesAnyJobButNoNumberThatNeverWas() {
    String job = agent.job("--detach", "exit 4").run().succeeded().out().strip();
    assertThat(allot("wait " + job).exited(1).out()).contains("exit 4");
    allot("wait 999999999").exited(125).said("no job 999999999");
    allot("submit --after 999999999 -- true").exited(125).said("--after", "no job");
  }

  @Test
  void waitAndLogsOutlastARestart() {
    String job = submit("", "echo before; until test -e go-on; do sleep 0.1; done; echo after");
    Running logs = agent.allot("logs", "-f", job).start().awaitOut("before");
    // It waits for a new agent only once it has reached one, which it shows on a terminal.
    Running wait = agent.shell("exec script -qec 'allot wait " + job + "' /dev/null").start();
    wait.awaitOut("1 running");
    agent.kill();
    logs.awaitErr("lost the agent");
    SANDBOX.shell("touch go-on").run().succeeded();
    agent.start();

    assertThat(logs.awaitEnd().succeeded().lines()).containsExactly("before", "after");
    wait.awaitEnd().succeeded();
  }

  @Test
  void aMessageThatIsSentTwiceMakesItsJobsOnce() {
    Message submit =
        Message.fromClient("submit")
            .add("token", "twice")
            .add("how", "hold=yes")
            .add("how", "array=1-3")
            .add("argument", "true")
            .add("directory", "/");
    List<String> jobs = agent.ask(submit).all("line");
    assertThat(agent.ask(submit).all("line")).hasSize(1).isEqualTo(jobs);
    allot("cancel " + jobs.get(0)).succeeded();
  }
}
