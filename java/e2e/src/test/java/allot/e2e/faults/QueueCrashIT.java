package allot.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Connection;
import allot.e2e.harness.History;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * In each round a job is submitted, runs and ends. The agent is killed at another step in each
 * round, until none is left: see native/faults/crash.c.
 */
@Tag("slow")
class QueueCrashIT {
  private static final String KILLED = "killed before ";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private final List<String> steps = new ArrayList<>();
  private Agent agent;

  @Test
  void eachAcknowledgedJobRunsOnceWhereverTheAgentDies() throws IOException {
    Path plan = sandbox.file("plan", "\0".repeat(4096));
    agent =
        sandbox
            .agent("NUM_CPUS = 1")
            .startedWith(
                command ->
                    command
                        .env("LD_PRELOAD", Witnesses.HELPERS.resolve("crash.so").toString())
                        .env("CRASH_PLAN", plan.toString()))
            .start();
    List<String> expected = new ArrayList<>();
    List<String> jobs = new ArrayList<>();
    // The first round makes the store, and is not disturbed.
    for (int round = 0, whole = 0; whole < 3; round++) {
      int before = steps.size();
      Files.write(plan, new byte[] {(byte) round}, StandardOpenOption.WRITE);
      Running submit =
          agent
              .allot(
                  "submit", "-o", "/dev/null", "--", "sh", "-c", "echo " + round + " >>ran; exit 7")
              .start();
      await(() -> !submit.isAlive());
      String job = submit.awaitEnd().succeeded().out().strip();
      await(() -> isInTheHistory(job));
      Files.write(plan, new byte[] {0}, StandardOpenOption.WRITE);
      await(this::answers);
      expected.add(Integer.toString(round));
      jobs.add(job);
      whole = steps.size() == before ? whole + 1 : 0;
    }

    steps.forEach(step -> System.out.println(KILLED + step));
    assertThat(agent.allot("wait", "--all").run().exited(1).out())
        .contains(jobs.size() + " jobs: 0 succeeded", jobs.size() + " exit 7");
    assertThat(Files.readAllLines(sandbox.work().resolve("ran"))).isEqualTo(expected);
    assertThat(
            History.of(agent).stream()
                .filter(ad -> ad.has("ExitCode") && ad.number("ExitCode") == 7))
        .map(ad -> Long.toString(ad.number("ClusterId")))
        .containsExactlyInAnyOrderElementsOf(jobs);
    assertThat(String.join("\n", steps))
        .containsPattern("write .*/queue.db-wal")
        .containsPattern("sync .*/queue.db-wal")
        .containsPattern("rename .*/records/");
    agent.awaitIdle();
  }

  /** Asks the agent nothing, since its answers would count as steps. */
  private boolean isInTheHistory(String job) throws IOException {
    try (Stream<Path> files = Files.list(agent.state().resolve("history"))) {
      return files
          .flatMap(file -> Await.unchecked(() -> Files.readAllLines(file)).stream())
          .anyMatch(line -> line.contains("ClusterId = " + job + ";") && line.contains("ExitCode"));
    } catch (NoSuchFileException notYet) {
      return false;
    }
  }

  private boolean answers() {
    try (Connection connection = new Connection(agent.socket())) {
      return connection.send(Message.fromClient("query").encode()).receive().isPresent();
    } catch (IOException dying) {
      return false;
    }
  }

  private void await(Callable<Boolean> condition) {
    Await.until(
        "the round to go on, after " + steps,
        () -> {
          if (!agent.process().isAlive()) {
            String log = agent.process().awaitEnd().exited(137).said(KILLED).err();
            steps.add(
                log.substring(log.indexOf(KILLED) + KILLED.length()).lines().findFirst().get());
            agent.start();
          }
          return condition.call();
        });
  }
}
