package allot.e2e.queue;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.History;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Short jobs share wrappers, files and commits, and none may notice. */
class ShortJobsIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();

  private static Agent agent;

  @BeforeAll
  static void start() {
    agent = SANDBOX.agent("NUM_CPUS = 1", "MEMORY = 4096").start();
  }

  private static String submit(String options, String script) {
    return agent
        .allot(("submit " + options).split(" +"))
        .with("--", "sh", "-c", script)
        .run()
        .succeeded()
        .out()
        .strip();
  }

  private static void await(String jobs) {
    agent.allot("wait", jobs).run().succeeded();
  }

  private static List<String> linesOf(String file) throws IOException {
    return Files.readAllLines(SANDBOX.work().resolve(file));
  }

  private static List<String> numbers(int last) {
    return IntStream.rangeClosed(1, last).mapToObj(Integer::toString).toList();
  }

  @Test
  void eachHasItsOwnItemFilesAndStatusThoughTheyShareAWrapper() throws IOException {
    String longItem = "x".repeat(5000);
    List<String> items = numbers(150).stream().map(n -> n.equals("70") ? longItem : n).toList();
    SANDBOX.file("items", String.join("\n", items) + "\n");
    String jobs =
        submit(
            "--each " + SANDBOX.directory().resolve("items") + " -o own-%a.log",
            """
            echo $PPID >>wrappers; echo "$ALLOT_ITEM" >>seen; echo $ALLOT_INDEX
            [ $(cat $JOBFEATURES/job_id) = $ALLOT_JOB ] || exit 9
            grep -qx "ClusterId = $ALLOT_JOB" $_CONDOR_JOB_AD || exit 9
            ls /proc/$$/fd/3 2>/dev/null && exit 9
            [ "$ALLOT_ITEM" != 5 ]
            """);

    assertThat(agent.allot("wait", jobs).run().exited(1).out())
        .contains("149 succeeded", "1 exit 1");
    assertThat(linesOf("seen")).isEqualTo(items);
    assertThat(linesOf("own-77.log")).containsExactly("77");
    assertThat(Set.copyOf(linesOf("wrappers"))).hasSizeLessThan(items.size());
    Await.value("the wrappers to go", SANDBOX::processes, left -> left.size() == 1);
  }

  @Test
  void noJobGetsTheWrapperOfAnotherContext() throws IOException {
    agent
        .shell(
            """
            for i in 1 2 3 4 5 6; do
              (umask 0$((i % 2))7; WHOSE=$((i % 3)) allot submit --hold --name mixed -o /dev/null \\
                -- sh -c 'echo $WHOSE $(umask) >>contexts')
            done
            allot release --name mixed && allot wait --name mixed
            """)
        .run()
        .succeeded();
    assertThat(linesOf("contexts"))
        .containsExactly("1 0017", "2 0007", "0 0017", "1 0007", "2 0017", "0 0007");
  }

  @Test
  void whatOneDoesToItsWrapperOrLeavesBehindCostsTheNextNothing() throws IOException {
    String jobs =
        submit(
            "--array 1-12 -o /dev/null",
            """
            echo $ALLOT_INDEX >>after
            case $ALLOT_INDEX in
              3) kill -KILL $PPID; sleep 1000 ;;
              6) kill -TERM $PPID ;;
              9) sleep 1000 & ;;
            esac
            """);
    assertThat(agent.allot("wait", jobs).run().exited(1).out()).contains("11 succeeded");
    assertThat(linesOf("after").stream().distinct()).isEqualTo(numbers(12));
  }

  @Test
  void eachRunsOnceThoughTheAgentIsKilledAmongThem() throws IOException {
    String jobs = submit("--array 1-400 -o /dev/null", "echo $ALLOT_INDEX >>once");
    for (int done : List.of(100, 200, 300)) {
      Await.until(
          done + " jobs",
          () -> Files.exists(SANDBOX.work().resolve("once")) && linesOf("once").size() >= done);
      agent.kill();
      agent.start();
    }
    await(jobs);
    assertThat(linesOf("once")).containsExactlyInAnyOrderElementsOf(numbers(400));
  }

  @Test
  void aJobWhoseStartWasNotCommittedIsAdoptedAndNotRunAgain() throws IOException {
    String gate = submit("-o /dev/null", "until [ -e open ]; do sleep 0.05; done");
    String job = submit("-o /dev/null", "echo ran >>begun; until [ -e end ]; do sleep 0.05; done");
    String queue = agent.state().resolve("queue").toString();
    agent.kill();
    SANDBOX.command("cp", "-a", queue, "before").run().succeeded();
    agent.start();
    SANDBOX.shell("touch open").run().succeeded();
    await(gate);
    Await.until("its start", () -> Files.exists(SANDBOX.work().resolve("begun")));

    agent.kill();
    SANDBOX.shell("rm -r " + queue + " && cp -a before " + queue).run().succeeded();
    agent.start();
    SANDBOX.shell("touch end").run().succeeded();

    await(job);
    assertThat(linesOf("begun")).containsExactly("ran");
    assertThat(History.await(agent, Long.parseLong(job)).number("NumJobStarts")).isEqualTo(1);
  }
}
