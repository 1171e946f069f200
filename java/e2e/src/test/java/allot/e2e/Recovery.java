package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.topology.CpuSet;
import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Jobs outlive an agent that is killed, and the next one adopts them. */
abstract class Recovery {
  private static final List<String> BOOKS =
      List.of("Name", "State", "Cpus", "Memory", "AssignedCpus", "AssignedPort", "JobId");

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  /** Whose agent it is. */
  abstract User user();

  private Agent start(String cpus) {
    return sandbox
        .agent(cpus, "MEMORY = 2048", "MACHINE_RESOURCE_Port = a, b", "POLLING_INTERVAL = 1")
        .as(user())
        .start();
  }

  private static List<String> allocations(Agent agent) {
    List<String> books = new ArrayList<>();
    for (Ad slot : agent.slots()) {
      books.add(BOOKS.stream().map(slot::value).toList().toString());
    }
    for (Ad job : agent.jobs()) {
      books.add(Stream.of("ClusterId", "JobStatus", "Owner").map(job::value).toList().toString());
    }
    return books;
  }

  @Test
  void theNextAgentHasTheSameAllocationsAndTheSameQueue() {
    Agent agent = start("NUM_CPUS = 2");
    Job first = agent.hold("-m", "256M", "-r", "Port=1");
    Job second = agent.hold("-m", "512M", "-r", "Port=1");
    List<Job> waiting = Stream.generate(() -> agent.enqueue("-c", "2")).limit(3).toList();
    List<String> before = allocations(agent);
    CpuSet cpus = Machine.affinity(first.pid());

    // The first in line is kept from reconnecting until the others have, and must still be first.
    List<ProcessHandle> slow =
        ProcessHandle.of(waiting.get(0).wrapper().pid()).orElseThrow().children().toList();
    slow.forEach(process -> Machine.signal(process.pid(), "STOP"));
    agent.kill();
    assertThat(Machine.affinity(first.pid())).isEqualTo(cpus);
    assertThat(Machine.isAlive(second.pid())).isTrue();
    agent.start();
    Await.value("the others to return", agent::waiting, jobs -> jobs.size() >= 2);
    slow.forEach(process -> Machine.signal(process.pid(), "CONT"));
    Await.value(
        "the allocations as they were: " + before, () -> allocations(agent), before::equals);

    first.release();
    second.release();
    long number = second.number();
    for (Job job : waiting) {
      Await.until("a job to start", () -> waiting.stream().anyMatch(Recovery::isRunning));
      assertThat(job.hasStarted()).as("the next in line has started").isTrue();
      assertThat(job.number()).isEqualTo(++number);
      job.release();
    }
    assertThat(agent.hold().number()).isGreaterThan(number);
  }

  private static boolean isRunning(Job job) {
    return job.hasStarted() && job.wrapper().isAlive();
  }

  @Test
  void theNextAgentFinishesWhatHappenedWhileThereWasNone() {
    Agent agent = start("NUM_CPUS = 8");
    boolean kernelHoldsMemory = agent.self().text("MemoryEnforcement").equals("kernel");
    Running ending = agent.job("", "echo $$; cat; exit 7").start();
    Job orphan = new Job(agent.job("", Job.HOLD.replace("cat", "sleep 600")).start()).awaitStart();
    Running hog = agent.job("-m 128M", "echo $$; read go; " + Containment.HOG).start();
    Running timed = agent.job("-t 10", "echo $$; exec sleep 600").start();
    Stream.of(ending, hog, timed).forEach(job -> job.awaitLines(1));

    agent.kill();
    orphan.wrapper().signal("KILL");
    hog.type("go\n");
    ending.finish().exited(7);
    assertThat(agent.job("", "echo ran").run().exited(125).said("agent").out()).isEmpty();
    if (kernelHoldsMemory) {
      long process = Long.parseLong(hog.awaitLines(1).get(0));
      Await.until("the kernel to kill the hog unaided", () -> !Machine.isAlive(process));
    }
    agent.start();

    hog.awaitEnd().exited(137);
    timed.awaitEnd().exited(124);
    agent.awaitIdle();
    assertThat(Machine.isAlive(orphan.pid())).isFalse();
    agent.job("--no-wait -c 8 -m 2048", "true").run().succeeded();
  }
}
