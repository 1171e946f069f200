package allot.e2e.pool;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An etcd of three members, of which one is lost. */
@Tag("pool")
class ThreeMembersIT {
  private static final String GUARD = "/allot/live/guards/limit/solver/count";
  private static final String SOLVER = "-a concurrency_limits=solver";

  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private List<Etcd> members = List.of();

  @AfterEach
  void stop() {
    members.forEach(Etcd::kill);
  }

  private Agent agent(String name) {
    String endpoints =
        members.stream().map(one -> "127.0.0.1:" + one.port()).collect(Collectors.joining(","));
    return sandbox
        .agent(
            "NUM_CPUS = 4",
            "STARTD_NAME = " + name,
            "POOL_ETCD = " + endpoints,
            "POOL_SILENT_AFTER = 4",
            "SOLVER_LIMIT = 3")
        .start();
  }

  private Etcd leader() throws IOException {
    for (Etcd member : members) {
      if (member.isLeader()) {
        return member;
      }
    }
    throw new AssertionError("etcd has no leader");
  }

  private Etcd inUseBy(Agent agent) {
    String connections = sandbox.command("ss", "-Htnp").run().succeeded().out();
    String process = "pid=" + agent.process().pid() + ",";
    List<Etcd> used = new ArrayList<>(members);
    used.removeIf(
        member ->
            connections
                .lines()
                .noneMatch(line -> line.contains(process) && line.contains(":" + member.port())));
    return used.get(0);
  }

  private void signal(Etcd member, String name) {
    sandbox.shell("kill -" + name + " " + member.pid()).run().succeeded();
  }

  @Test
  void aCapHoldsAndJobsGoOnWhenTheMemberInUseHangsOrTheLeaderDies() throws IOException {
    members = Etcd.cluster(sandbox.directory(), 3);
    List<Agent> agents = List.of(agent("a"), agent("b"));
    agents.forEach(ThreeAgents::awaitJoined);
    Job running = agents.get(0).hold(SOLVER.split(" "));

    Etcd hung = inUseBy(agents.get(0));
    Race first = new Race(sandbox).add(agents, 12, SOLVER, "1");
    first.awaitEnds(2);
    signal(hung, "STOP");
    assertThat(first.peak()).isEqualTo(2);
    signal(hung, "CONT");

    Race second = new Race(sandbox).add(agents, 12, SOLVER, "1");
    second.awaitEnds(2);
    Etcd dead = leader();
    dead.kill();
    assertThat(second.peak()).isEqualTo(2);

    Etcd survivor = members.get((members.indexOf(dead) + 1) % members.size());
    assertThat(survivor.valueOf(GUARD)).isNotEmpty();
    running.release();
    Await.until("the guard to be deleted", () -> survivor.valueOf(GUARD).isEmpty());
  }
}
