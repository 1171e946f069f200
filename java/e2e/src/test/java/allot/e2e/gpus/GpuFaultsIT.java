package allot.e2e.gpus;

import static allot.e2e.harness.FakeGpus.id;
import static allot.e2e.harness.FakeGpus.uuid;
import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.FakeGpus;
import allot.e2e.harness.Job;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Cards and drivers that fail. */
@Tag("slow")
class GpuFaultsIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private FakeGpus gpus;

  @BeforeEach
  void install() {
    gpus = new FakeGpus(sandbox).withoutMig();
  }

  private Agent agent(String... more) {
    return gpus.agent(
            "NUM_CPUS = 16", "MEMORY = 16384", "NVML_TIMEOUT = 4", String.join("\n", more))
        .start();
  }

  private static Map<String, String> awaitOffline(Agent agent, String... ids) {
    return Await.value(
        "these to be offline: " + List.of(ids),
        () -> Cards.offline(agent),
        offline -> offline.keySet().equals(Set.of(ids)));
  }

  @Test
  void cardsThatAreDeadAtTheStartBlockNoOthersAndJoinLater() {
    gpus.tell("card1", "fail").tell("card3", "hang").tell("card4", "crash");
    Agent agent = agent("GPU_PROBE_INTERVAL = 2");
    Map<String, String> offline = Cards.offline(agent);
    assertThat(offline).hasSize(3);
    assertThat(offline.get("unknown-1")).contains("fallen off the bus");
    assertThat(offline.get("unknown-3")).contains("did not answer");
    assertThat(offline.get("unknown-4")).contains("crashed");
    gpus.tell("card3", "fail");
    agent.job("--no-wait", "true").run().succeeded();
    agent.job("--no-wait -g 5", "true").run().succeeded();

    Job all = agent.enqueue("-g", "8");
    gpus.tell("card1", "").tell("card3", "").tell("card4", "");
    assertThat(agent.slot(all.awaitStart().slot()).text("AssignedGPUs"))
        .contains(id(1), id(3), id(4));
  }

  @Test
  void heldCardsThatFailGoOfflineAndTheirJobRunsOn() {
    Agent agent = agent();
    Job job = agent.hold("-g", "6");
    Await.until("a reading", () -> agent.slot(job.slot()).has("GPUsUsage"));
    Cards.helpers(agent).forEach(ProcessHandle::destroyForcibly);
    gpus.tell("card0", "fail")
        .tell("card1", "hang")
        .tell("card2", "crash")
        .tell("card3", "")
        .tell("xid3", "48")
        .tell("xid4", "31");

    assertThat(awaitOffline(agent, id(0), id(1), id(2), id(3)).get(id(3))).contains("Xid 48");
    Await.until(
        "the program's own Xid to be heard",
        () -> Files.notExists(gpus.directory().resolve("xid4")));
    agent.job("--no-wait -g 2", "true").run().succeeded();
    assertThat(agent.self().value("Faults").toString()).contains(id(1) + " is offline");
    job.release();
    agent.job("--no-wait -g 4", "true").run().succeeded();
    agent.job("--no-wait -g 5", "true").run().exited(75).said("offline: " + id(0));

    gpus.tell("card0", "").tell("card1", "").tell("card2", "remapped");
    agent.allot("reload").run().succeeded();
    assertThat(awaitOffline(agent, id(2), id(3)).get(id(2))).contains("reset");
    agent.allot("online", "3").run().succeeded();
    agent.job("--no-wait -g 7", "true").run().succeeded();
  }

  @Test
  void theXidThatEndsAJobIsHeard() {
    Agent agent = agent();
    String script = "read go; echo 79 >" + gpus.directory().resolve("xid2");
    Running job = agent.job("-g 1 " + Cards.only(2), script).start();
    Await.until("a reading", () -> agent.slots().stream().anyMatch(ad -> ad.has("GPUsUsage")));
    job.finish().succeeded();
    assertThat(awaitOffline(agent, id(2)).get(id(2))).contains("Xid 79");
    Await.value("the helper to go", () -> Cards.helpers(agent), List::isEmpty);
  }

  @Test
  void aDriverUpgradeMakesGpuJobsWaitAndNoOthers() {
    Agent agent = agent("GPU_PROBE_INTERVAL = 1");
    gpus.tell("driver", "mismatch");
    Await.value("every card to go", () -> Cards.offline(agent), offline -> offline.size() == 8);
    Job job = agent.enqueue("-g", "1");
    agent.job("--no-wait", "true").run().succeeded();
    assertThat(agent.self().value("Faults").toString()).contains("different versions");
    gpus.tell("driver", "upgraded");
    job.awaitStart().release();
    Await.until(
        "the new driver's facts",
        () -> Cards.of(agent).get(0).text("NvidiaDriver").equals("560.28.03"));
    assertThat(Cards.of(agent).get(0).text("DeviceNumbers")).isEqualTo("c 195:3");
  }

  @Test
  void anAgentThatStartsWhileCardsDoNotAnswerStillKnowsThem() {
    Agent agent = agent("SLOT_TYPE_1 = cpus=2, gpus=1", "NUM_SLOTS_TYPE_1 = 8");
    Job holder = agent.hold("-g", "1", Cards.only(1));
    Job waiter = agent.enqueue("-g", "1", Cards.only(1));
    Await.until("the cards to be noted", () -> Files.exists(agent.state().resolve("cards")));

    agent.kill();
    gpus.tell("card1", "fail");
    assertThat(Cards.offline(agent.start())).containsOnlyKeys(id(1));
    assertThat(Cards.of(agent).get(1).number("Booked")).isEqualTo(1);

    agent.kill();
    gpus.tell("card1", "").tell("driver", "mismatch");
    assertThat(Cards.offline(agent.start())).hasSize(8);
    holder.release();
    gpus.tell("driver", "");
    agent.allot("reload").run().succeeded();
    waiter.awaitStart().release();
  }

  @Test
  void anAgentInAnAllocationOffersOnlyTheCardsThatItWasGiven() {
    // The engine's filter hides card 0, so what it calls 1 is card 2.
    gpus.tell("card0", "hidden");
    Agent agent = gpus.agent().startedWith(start -> start.env("CUDA_VISIBLE_DEVICES", "1")).start();
    assertThat(agent.job("-g 1", "echo $CUDA_VISIBLE_DEVICES").run().lines())
        .containsExactly(uuid(2));
    agent.job("-g 2", "true").run().exited(125);
  }

  @Test
  void aLibraryThatCannotBeLoadedIsAFaultAndJobsStillRun() {
    gpus.tell("libnvidia-ml.so.1", "no library");
    Agent agent = agent();
    assertThat(agent.self().value("Faults").toString())
        .contains("libnvidia-ml.so.1", "NVML_LIBRARY");
    agent.job("--no-wait", "true").run().succeeded();
  }
}
