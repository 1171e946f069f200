package allot.e2e.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import allot.agent.protocol.Message;
import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import allot.e2e.harness.User;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The pool's commands, and defragmentation. */
@Tag("pool")
class PoolCommandsIT {
  @RegisterExtension static final ThreeAgents POOL = new ThreeAgents();

  private final Agent a = POOL.agents.get(0);
  private final Agent b = POOL.agents.get(1);
  private final Agent c = POOL.agents.get(2);

  private void awaitPick(String expected, String... options) {
    Message pick = Message.fromClient("pick").addAll("option", List.of(options));
    Await.value("the pick", () -> a.ask(pick).all("line"), List.of(expected)::equals);
  }

  /** By their names, since the slots of an earlier test may still be published. */
  private void awaitPublished() {
    Set<String> live = new HashSet<>();
    for (Agent agent : POOL.agents) {
      for (Ad slot : agent.slots()) {
        live.add(slot.text("Name").split("@")[0] + "@" + POOL.nameOf(agent));
      }
    }
    Await.value(
        "the published slots",
        () -> a.query("pool").stream().map(slot -> slot.text("Name")).collect(Collectors.toSet()),
        live::equals);
  }

  private static boolean isDraining(Agent agent) {
    Ad slot = agent.slot("slot1");
    return slot.value("Draining").isTrue();
  }

  private static List<String> draining() {
    return POOL.agents.stream().filter(PoolCommandsIT::isDraining).map(POOL::nameOf).toList();
  }

  @Test
  void statusShowsEveryMachineAndPickFillsDepthFirst() {
    b.hold("-c", "2");
    c.hold("-c", "3");
    awaitPublished();

    assertThat(
            a.allot("status", "--pool", "--constraint", "PartitionableSlot", "-af", "Name", "Cpus")
                .run()
                .lines())
        .containsExactly("slot1@a 4", "slot1@b 2", "slot1@c 1");
    assertThat(a.allot("pick", "-c", "2").run().succeeded().lines()).containsExactly("b");
    assertThat(c.allot("pick", "--spread").run().succeeded().lines()).containsExactly("a");
    awaitPick("c", "cpus=1");
    a.allot("pick", "-c", "5").run().exited(125).said("no machine");
  }

  @Test
  void anAdministratorTagsAndDrainsAnotherMachine() {
    b.hold();
    assertThat(a.allot("set", "--machine", "b", "Multicore=true").run().succeeded().out())
        .contains("b: ", "@a set Multicore = true");
    b.job("--no-wait", "true").run().exited(75).said("START");
    awaitPick("a", "cpus=1");
    a.allot("set", "--machine", "b", "Other=1")
        .run()
        .exited(125)
        .said("b: ", "SETTABLE_ATTRS", "`allot reload --machine b`");
    a.allot("unset", "--machine", "b", "Multicore").run().succeeded();
    awaitPick("b", "cpus=1");

    assertThat(a.allot("drain", "--machine", "c", "--reason", "new disk").run().succeeded().out())
        .contains("`allot drain --cancel --machine c` ends");
    c.job("--no-wait", "true").run().exited(75).said("new disk");
    b.allot("drain", "--machine", "c", "--cancel").run().succeeded();
    assertThat(draining()).isEmpty();
    a.allot("reload", "--machine", "d").run().exited(125).said("no machine 'd'");
  }

  @Test
  void anOrdinaryUserMayLookButNotCommand() {
    assumeTrue(User.SELF.uid() == 0, "only root's agent serves other users");
    a.allot("pick").as(User.ORDINARY).run().succeeded();
    for (String command : List.of("drain --machine b", "drain --pool --cpus 4", "forget b")) {
      a.allot(command.split(" ")).as(User.ORDINARY).run().exited(125).said("only an administrator");
    }
  }

  @Test
  void aSecondAgentOfOneNameIsKeptOut() {
    Agent twin = POOL.sandbox.agent(POOL.configuration(a)).start();
    Await.until("the twin to object", () -> ThreeAgents.faultsOf(twin).contains("STARTD_NAME"));

    twin.job("--no-wait -G group_a", "true").run().exited(75).said("another agent is in the pool");
    twin.job("--no-wait", "true").run().succeeded();
    a.job("-G group_a", "true").run().succeeded();
    twin.kill();
  }

  @Test
  void oneMachineDrainsAtATimeAndStopsOnceItIsWhole() {
    a.hold("-c", "2", "-t", "9h");
    Job onB = b.hold("-c", "2", "-t", "1h");
    Job onC = c.hold("-c", "2", "-t", "3h");
    awaitPublished();
    String[] policy = {
      "DEFRAG_INTERVAL = 1",
      "DEFRAG_DRAINING_MACHINES_PER_HOUR = 36000",
      "DEFRAG_MAX_CONCURRENT_DRAINING = 1",
      "DEFRAG_MAX_WHOLE_MACHINES = 2"
    };
    POOL.reload(b, policy);
    Await.until("b to drain", () -> isDraining(b));
    POOL.reload(c, policy);
    POOL.reload(a, policy);

    assertDrainingForSomeRounds("b");
    b.job("--no-wait", "true").run().exited(75).said("defragmenting");
    b.job("--no-wait -t 1m", "true").run().succeeded();
    onB.release();
    Await.until("the cheaper of the others to drain", () -> isDraining(c));
    assertDrainingForSomeRounds("c");
    onC.release();
    Await.value("the drains to end", PoolCommandsIT::draining, List::isEmpty);
    assertDrainingForSomeRounds();
  }

  private static void assertDrainingForSomeRounds(String... machines) {
    for (int i = 0; i < 10; i++) {
      assertThat(draining()).containsExactly(machines);
      Await.pause(250);
    }
  }

  @Test
  void roomIsMadeOnDemandOnTheMachineThatWastesLeast() {
    POOL.agents.forEach(agent -> POOL.reload(agent, "DEFRAG_MAX_CONCURRENT_DRAINING = 1"));
    a.hold("-c", "2", "-t", "9h");
    b.hold("-c", "2", "-t", "3h");
    Job onC = c.hold("-c", "2", "-t", "1h");
    awaitPublished();

    assertThat(a.allot("drain", "--pool", "--cpus", "4").run().succeeded().out())
        .startsWith("c: the machine is draining");
    a.allot("drain", "--pool", "--cpus", "4").run().exited(75);
    assertThat(draining()).containsExactly("c");
    onC.release();

    Await.value("the drain to end", PoolCommandsIT::draining, List::isEmpty);
  }

  @Test
  void aDrainStillCountsAfterEtcdHasLostItsData() throws IOException {
    POOL.agents.forEach(agent -> POOL.reload(agent, "DEFRAG_MAX_CONCURRENT_DRAINING = 1"));
    a.hold("-c", "2", "-t", "9h");
    b.hold("-c", "2", "-t", "3h");
    c.hold("-c", "2", "-t", "1h");
    awaitPublished();
    Message makeRoom = Message.fromClient("drain-pool").add("cpus", 4);
    assertThat(a.ask(makeRoom).kind()).isEqualTo("ok");

    POOL.etcd.kill();
    POOL.sandbox.command("rm", "-r", POOL.etcd.data().toString()).run().succeeded();
    POOL.etcd.start();

    Await.until(
        "a second drain to be refused for the first",
        () -> {
          List<String> refusal = a.ask(makeRoom).all("message");
          assertThat(draining()).containsExactly("c");
          return refusal.toString().contains("(draining: c)");
        });
  }
}
