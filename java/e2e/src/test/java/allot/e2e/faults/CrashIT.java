package allot.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Connection;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * In each round one job joins the queue, another ends, and the first is granted its slot. The agent
 * is killed at another step in each round, until none is left: see native/faults/crash.c.
 */
@Tag("slow")
class CrashIT {
  private static final String KILLED = "killed before ";

  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private final List<String> steps = new ArrayList<>();
  private Witnesses witnesses;
  private Agent agent;
  private Path plan;

  @Test
  void theAgentMayDieAtEveryStepOfGrantingAndReleasing() throws IOException {
    witnesses = new Witnesses(sandbox);
    plan = sandbox.file("plan", "\0".repeat(4096));
    agent =
        witnesses.agent.startedWith(
            command ->
                command
                    .env("LD_PRELOAD", Witnesses.HELPERS.resolve("crash.so").toString())
                    .env("CRASH_PLAN", plan.toString()));
    witnesses.start();

    Running holder = launch(0).awaitOut("running");
    int round = 0;
    int wholeRounds = 0;
    // A late step may fall into the next round, so it takes two whole rounds to show that none is
    // left.
    while (wholeRounds < 2) {
      int before = steps.size();
      holder = playRound(++round, holder);
      wholeRounds = steps.size() == before ? wholeRounds + 1 : 0;
    }
    holder.finish().succeeded();

    steps.forEach(step -> System.out.println(KILLED + step));
    witnesses.assertNoViolation();
    assertThat(witnesses.logged("ran")).hasSize(round + 1);
    witnesses.awaitNothingLeft();
    assertThat(String.join("\n", steps))
        .as("the steps reach from the record to the answer, and back")
        .containsPattern("rename .*/records/")
        .containsPattern("write .*jobs/.*job.ad")
        .containsPattern("rename .*/jobs/")
        .contains("pin a process", "write socket");
    if (witnesses.levels().contains("cgroup")) {
      assertThat(String.join("\n", steps)).contains("/cgroup.procs", "/cgroup.kill");
      assertThat(steps).anyMatch(step -> step.matches("mkdir .*/slot1_\\d+/job"));
    }
    if (witnesses.levels().contains("devices")) {
      assertThat(steps).contains("attach a filter");
    }
  }

  private Running launch(int round) {
    String words = "run -c 1 -m 384 -r Port=1 -- %s %d -1 orphan";
    return witnesses.allot(words.formatted(Witnesses.PROGRAM, round)).start();
  }

  /** Returns the job that holds the slot afterwards. */
  private Running playRound(int round, Running holder) throws IOException {
    announceRound(round);
    Running next = launch(round);
    await(next, () -> next.err().contains("is waiting"));
    holder.closeInput();
    await(holder, () -> !holder.isAlive());
    await(next, () -> next.out().contains("running "));
    Path ended = agent.state().resolve("jobs/" + numberOf(holder));
    await(next, () -> Files.notExists(ended));
    announceRound(0);
    await(next, this::answers);

    holder.awaitEnd().succeeded();
    witnesses.assertNoViolation();
    assertThat(next.err()).as("it kept its number").contains("job " + numberOf(next) + " is");
    Await.value("one job on the books", agent::jobs, jobs -> jobs.size() == 1);
    assertThat(agent.slot("slot1").number("Memory")).isEqualTo(Witnesses.MEMORY_MIB - 384);
    return next;
  }

  private boolean answers() {
    try (Connection connection = new Connection(agent.socket())) {
      return connection.send(Message.fromClient("query").encode()).receive().isPresent();
    } catch (IOException dying) {
      return false;
    }
  }

  private static String numberOf(Running job) {
    return job.out().strip().split(" ")[1];
  }

  /** Asks the agent nothing, since its answers would count as steps. */
  private void await(Running job, BooleanSupplier condition) {
    job.await(
        "the round to go on, after " + steps,
        () -> {
          if (!agent.process().isAlive()) {
            restart();
          }
          return condition.getAsBoolean();
        });
  }

  private void restart() {
    String log = agent.process().awaitEnd().exited(137).said(KILLED).err();
    steps.add(log.substring(log.indexOf(KILLED) + KILLED.length()).lines().findFirst().get());
    agent.start();
  }

  private void announceRound(int round) throws IOException {
    Files.write(plan, new byte[] {(byte) round}, StandardOpenOption.WRITE);
  }
}
