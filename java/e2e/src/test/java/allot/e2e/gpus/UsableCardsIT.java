package allot.e2e.gpus;

import static allot.e2e.harness.FakeGpus.id;
import static allot.e2e.harness.FakeGpus.uuid;
import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.core.submit.Sizes;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.FakeGpus;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * No probe comes by itself in these tests, so what they see is found as a job is about to start.
 */
class UsableCardsIT {
  private static final long OUTSIDER = ProcessHandle.current().pid();

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private static Agent start(FakeGpus gpus, String... more) {
    String knobs = "NUM_CPUS = 16\nMEMORY = 16384\nGPU_PROBE_INTERVAL = 3600\n";
    return gpus.agent(knobs + String.join("\n", more)).start();
  }

  private static List<String> cardsOf(Agent agent, String options) {
    return agent.job(options, "echo $CUDA_VISIBLE_DEVICES").run().succeeded().lines();
  }

  @Test
  void aCardThatHasBecomeUnusableIsPassedOver() {
    FakeGpus gpus = new FakeGpus(sandbox).withoutMig();
    Agent agent = start(gpus);
    gpus.tell("card0", "remap-failed").tell("card1", "retiring").tell("card2", "recovering");
    gpus.tell("card3", "prohibited").tell("card4", "no-fabric");
    gpus.use(uuid(5), OUTSIDER, 15000, 0);
    gpus.tell("drawing6", Long.toString(OUTSIDER)).use(uuid(7), OUTSIDER, 4, 0);

    agent.job("--no-wait -g 8", "true").run().exited(75).said("uses it outside allot");
    assertThat(cardsOf(agent, "--no-wait -g 2")).containsExactly(uuid(6) + "," + uuid(7));
    assertThat(Cards.offline(agent).values().toString())
        .contains("failed to remap", "retirement", "recovery action", "Prohibited", "fabric");
    assertThat(agent.allot("top").run().out())
        .containsPattern("GPU 5 +busy .* " + System.getProperty("user.name") + " .process");

    Job waiter = agent.enqueue("-g", "3");
    gpus.use(uuid(5), OUTSIDER, 4, 0);
    waiter.awaitStart().release();
  }

  @Test
  void noCardIsGrantedOnceNvmlDoesNotStart() {
    FakeGpus gpus = new FakeGpus(sandbox);
    Agent agent = start(gpus);
    gpus.tell("driver", "mismatch");

    agent.job("--no-wait -g 1", "true").run().exited(75).said("offline");
  }

  @Test
  @Tag("slow")
  void theXidThatEndsAJobKeepsTheCardFromTheNextUntilItIsReset() {
    FakeGpus gpus = new FakeGpus(sandbox).withoutMig();
    Agent agent = start(gpus);
    String xids = "read go; cd " + gpus.directory() + "; echo 79 >xid0; echo 119 >xid1";
    Running first = agent.job("-g 8", xids).start();
    Await.until("a reading", () -> agent.slots().stream().anyMatch(ad -> ad.has("GPUsUsage")));
    Job next = agent.enqueue("-g", "1", Cards.only(0));
    first.finish().succeeded();
    Await.until("the Xid", () -> Cards.offline(agent).containsKey(id(0)));
    cardsOf(agent, "-g 6");

    gpus.tell("card1", "recovering");
    agent.allot("reload").run().succeeded();
    Await.until(
        "the reset to be due",
        () -> Machine.read(agent.state().resolve("offline")).contains("AWAITING"));
    agent.kill();
    assertThat(Cards.offline(agent.start())).containsOnlyKeys(id(0), id(1));
    gpus.tell("card1", "");
    Await.until(
        "the reset to be seen",
        () -> {
          agent.allot("reload").run().succeeded();
          return !Cards.offline(agent).containsKey(id(1));
        });
    assertThat(next.hasStarted()).isFalse();
    agent.allot("online", "0").run().succeeded();
    next.awaitStart().release();
  }

  @Test
  @Tag("slow")
  void whatIsTakenOfflineStaysSoThroughARestart() {
    FakeGpus gpus = new FakeGpus(sandbox);
    Agent agent = start(gpus, "MACHINE_RESOURCE_Port = 1", "MACHINE_RESOURCE_Spindle = a, b");
    Job holder = agent.hold("-g", "1", Cards.only(2));
    assertThat(agent.allot("offline", "2", "--reason", "noisy fan").run().succeeded().out())
        .contains("still held by job 1");
    for (String name : List.of("7", "Port", "Spindle=a")) {
      agent.allot("offline", name, "--reason", "repair").run().succeeded();
    }
    agent.allot("offline", "9", "--reason", "repair").run().exited(125).said("is no card");
    Job waiter = agent.enqueue("-r", "Port=1");

    agent.kill();
    assertThat(Cards.offline(agent.start()))
        .containsOnlyKeys(id(2), FakeGpus.migUuid(1), FakeGpus.migUuid(2));
    holder.release();
    agent.job("--no-wait -g 1 " + Cards.only(2), "true").run().exited(75).said("noisy fan");
    assertThat(agent.job("-r Spindle=1", "echo $_CONDOR_AssignedSpindle").run().lines())
        .containsExactly("b");
    assertThat(waiter.hasStarted()).isFalse();
    agent.allot("online", "port").run().succeeded();
    waiter.awaitStart().release();
    agent.allot("online", id(2)).run().succeeded();
    assertThat(cardsOf(agent, "-g 1 " + Cards.only(2))).containsExactly(uuid(2));
  }

  @Test
  @Tag("slow")
  void sharesAreMeasuredWithEachSizeOfRecordAndOnAnIntegratedCard() {
    FakeGpus gpus = new FakeGpus(sandbox).tell("card0", "integrated").tell("card1", "exclusive");
    Agent agent = start(gpus);
    Job whole = agent.hold("-g", "0.25", Cards.only(1));
    assertThat(agent.slot(whole.slot()).number("GPUs")).isEqualTo(1);

    for (String size : List.of("16", "24", "32")) {
      gpus.tell("records", size);
      String use = gpus.directory().resolve("use-" + uuid(0)).toString();
      String two = "sleep 1000 & echo $! 900 0 >%1$s; echo $$ 903 0 >>%1$s; wait".formatted(use);
      agent
          .job("--gpu-memory 1G " + Cards.only(0), two)
          .run()
          .exited(137)
          .said("held " + Sizes.formatMib(1803));
    }
  }

  @Test
  @Tag("slow")
  void lookingAtTheCardsFindsAnOutsiderBeforeTheNextProbeIsDue() {
    FakeGpus gpus = new FakeGpus(sandbox);
    Agent agent = start(gpus, "GPU_PROBE_INTERVAL = 180");
    gpus.use(uuid(3), OUTSIDER, 15000, 100);
    Message question = Message.fromClient("query").add("what", "agent").add("fresh", "yes");

    Await.until("it to be shown", () -> agent.ask(question).all("ad").get(0).contains("outsider"));
  }

  @Test
  void aShareTellsFrameworksItsLimitAndKeepsTheUsersOwnSettings() {
    Agent agent = start(new FakeGpus(sandbox));
    String show =
        "echo $ALLOT_GPU_MEMORY $XLA_PYTHON_CLIENT_MEM_FRACTION$XLA_CLIENT_MEM_FRACTION"
            + " $PYTORCH_ALLOC_CONF $TF_PER_DEVICE_MEMORY_LIMIT_MB";
    Result larger =
        agent
            .job("--gpu-memory 10G", show + "; allot run -q -- sh -c '" + show + " none'")
            .env("XLA_PYTHON_CLIENT_MEM_FRACTION", "0.9")
            .env("XLA_CLIENT_MEM_FRACTION", "0.9")
            .run();
    assertThat(larger.lines())
        .containsExactly("10240 0.112500 per_process_memory_fraction:0.112500 9216", "none");
    Result smaller =
        agent
            .job("--gpu-memory 10G", show)
            .env("XLA_PYTHON_CLIENT_MEM_FRACTION", ".05")
            .env("PYTORCH_ALLOC_CONF", "backend:native")
            .run();
    assertThat(smaller.lines())
        .containsExactly("10240 .05 per_process_memory_fraction:0.112500,backend:native 9216");

    String torch = "echo ${PYTORCH_CUDA_ALLOC_CONF-unset} $PYTORCH_ALLOC_CONF";
    Result oldName =
        agent
            .job("--gpu-memory 10G", torch + "; allot run -q -- sh -c '" + torch + "'")
            .env("PYTORCH_CUDA_ALLOC_CONF", "expandable_segments:True")
            .run();
    assertThat(oldName.lines())
        .containsExactly(
            "unset per_process_memory_fraction:0.112500,expandable_segments:True",
            "unset expandable_segments:True");
    Result tooLarge =
        agent
            .job("--gpu-memory 10G", torch)
            .env("PYTORCH_ALLOC_CONF", "per_process_memory_fraction:0.9")
            .run();
    assertThat(tooLarge.out().strip()).endsWith(",per_process_memory_fraction:0.112500");
  }
}
