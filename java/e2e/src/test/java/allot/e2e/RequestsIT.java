package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.Job;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A request runs, waits for a stated reason, or is refused with its cause. */
class RequestsIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void startAgent() {
    agent = SANDBOX.agent("NUM_CPUS = 4", "MEMORY = 4096", "MACHINE_RESOURCE_Spindle = 4").start();
  }

  private static Command sizes(String options) {
    return agent.job(options, "echo $CORES $MEMORY");
  }

  @ParameterizedTest
  @CsvSource({
    "Memory >= 1024, Memory, 1024",
    "TARGET.Memory > 1024, Memory, 1152",
    "Cpus >= 3 && Memory >= 256, Cpus, 3",
    "2 <= Spindle, Spindle, 2",
    "Disk >= 2048, Disk, 2048"
  })
  void aLowerBoundSizesTheSlot(String requirements, String resource, long amount) {
    Job job = Job.start(agent.allot("run").env("CONDOR_REQUIREMENTS", requirements));

    assertThat(agent.slot(job.slot()).number(resource)).isEqualTo(amount);
  }

  @Test
  void aSizeThatTheJobAskedForIsNotRaised() {
    sizes("-m 256M").env("CONDOR_REQUIREMENTS", "Memory >= 1024").run().exited(125).said("Memory");
  }

  @Test
  void aLaterSourceWins() {
    Path file = SANDBOX.file("job.sub", "request_cpus = 2\nrequest_memory = 256\nqueue\n");
    String specs = "RequestMemory = 512";

    assertThat(sizes("-f " + file).run().lines()).containsExactly("2 256");
    assertThat(sizes("-f " + file).env("CONDOR_SUBMIT_SPECS", specs).run().lines())
        .containsExactly("2 512");
    assertThat(sizes("-m 1G -f " + file).env("CONDOR_SUBMIT_SPECS", specs).run().lines())
        .containsExactly("2 1024");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "-c 5 | Cpus",
        "-m 5G | Memory",
        "-r Spindle=5 | Spindle",
        "-r Telescope=1 | Telescope",
        "-g 1 | GPU",
        "-G nosuchgroup | nosuchgroup",
        "--requirements OpSys==\"WINDOWS\" | OpSys",
        "--requirements Memory>= | Memory>=",
        "-c -1 | -1",
        "-m lots | lots",
        "-m 1,024 | 1,024",
        "-t 1:30 | 1:30",
        "--wait soon | soon",
        "-f /no/such/file | /no/such/file",
        "--bogus | --bogus"
      })
  void aBadRequestRunsNothingAndBooksNothing(String options, String cause) {
    assertThat(sizes(options).run().exited(125).said("allot:", cause).out()).isEmpty();
    assertThat(agent.jobs()).isEmpty();
    assertThat(agent.slots()).hasSize(1);
  }

  @Test
  void aJobWaitsWithItsReasonAndStartsWhenThereIsRoom() {
    Job holder = agent.hold("-r", "Spindle=4");
    Job waiter = agent.enqueue("-r", "Spindle=1");

    assertThat(agent.waiting().get(0).text("WaitReason")).containsIgnoringCase("spindle");
    waiter.wrapper().awaitErr("Spindle");
    holder.release();
    waiter.awaitStart().release();
  }

  @Test
  void aJobThatWillNotWaitIsToldNotNow() {
    agent.hold("-c", "4");

    assertThat(sizes("--no-wait").run().exited(75).said("1 CPU", "0 free").out()).isEmpty();
    long began = System.nanoTime();
    assertThat(sizes("--wait 1s").run().exited(75).said("1 CPU", "0 free").out()).isEmpty();
    assertThat((System.nanoTime() - began) / 1e9).as("seconds waited").isGreaterThanOrEqualTo(1);
    assertThat(agent.waiting()).isEmpty();
  }

  @Test
  void aLimitedWaitEndsWithTheJobIfRoomComesInTime() {
    Job holder = agent.hold("-c", "4");
    Job waiter = agent.enqueue("--wait", "1h");

    holder.release();
    waiter.awaitStart().release();
  }

  @Test
  void aWaitingJobLeavesTheQueueWhenItsWrapperDies() {
    Job holder = agent.hold("-c", "4");
    Job waiter = agent.enqueue();

    waiter.wrapper().signal("KILL");
    Await.value("an empty queue", agent::waiting, List::isEmpty);
    holder.release();
    agent.awaitIdle();
    assertThat(waiter.hasStarted()).isFalse();
  }

  @Test
  void execKeepsItsPidAndFreesItsSlotWhenItEnds() {
    Job job = Job.start(agent.allot("exec", "-c", "3"));

    assertThat(job.pid()).isEqualTo(job.wrapper().pid());
    assertThat(agent.slot("slot1").number("Cpus")).isOne();
    job.release();
    agent.awaitIdle();
    assertThat(agent.slot("slot1").number("Cpus")).isEqualTo(4);
  }

  @Test
  void theTimeLimitsStatusHoldsEvenIfTheJobEndsCleanly() {
    Result result = agent.job("-t 3", "trap 'echo saved; exit 0' TERM; sleep 600 & wait").run();

    assertThat(result.exited(124).lines()).containsExactly("saved");
  }

  @Test
  void cancelEndsRunningAndWaitingJobs() {
    Job running = agent.hold("-c", "4");
    Job waiting = agent.enqueue();
    long queued = agent.waiting().get(0).number("ClusterId");

    agent.allot("cancel", "" + queued, "" + running.number()).run().succeeded();
    assertThat(waiting.wrapper().awaitEnd().exited(125).said("cancel").out()).isEmpty();
    running.wrapper().awaitEnd().exited(143).said("cancel");
    agent.allot("cancel", "987654").run().exited(125).said("987654");
  }

  @Test
  void statusAndQueueShowTheBooksAsJson() throws IOException {
    Job job = agent.hold("-c", "3", "-m", "1G", "--name", "it's \"mine\"");

    JsonNode slots = new ObjectMapper().readTree(agent.allot("status", "--json").run().out());
    assertThat(slots.findValuesAsText("SlotType")).containsExactly("Partitionable", "Dynamic");
    assertThat(slots.findValuesAsText("Memory")).containsExactly("3072", "1024");
    assertThat(slots.get(1).get("Name").asText()).startsWith(job.slot() + "@");
    JsonNode jobs = new ObjectMapper().readTree(agent.allot("queue", "--json").run().out());
    assertThat(jobs.findValuesAsText("JobBatchName")).containsExactly("it's \"mine\"");
  }
}
