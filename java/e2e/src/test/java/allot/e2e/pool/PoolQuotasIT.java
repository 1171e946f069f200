package allot.e2e.pool;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Quotas across three agents. After each test, {@link ThreeAgents} finds no charge left in etcd.
 */
@Tag("pool")
class PoolQuotasIT {
  private static final String SIZES = "-G group_a -m $((128 * (1 + i % 3)))";

  @RegisterExtension static final ThreeAgents POOL = new ThreeAgents();

  private final Agent a = POOL.agents.get(0);
  private final Agent b = POOL.agents.get(1);
  private final Agent c = POOL.agents.get(2);

  private static void awaitReason(Agent agent, String phrase) {
    Await.value(
        "a job to wait for '" + phrase + "'",
        () -> agent.waiting().stream().map(job -> job.text("WaitReason")).distinct().toList(),
        reasons -> reasons.stream().anyMatch(reason -> reason.contains(phrase)));
  }

  private Race race(List<Agent> agents, int each) {
    return new Race(POOL.sandbox).add(agents, each, SIZES, "$MEMORY");
  }

  @Test
  void hundredsOfRacingJobsKeepWithinAMemoryQuotaAndHoldUpNobodyElse() throws IOException {
    Job whole = a.hold("-G", "group_a", "-m", "1G");
    Race race = race(POOL.agents, 80);
    for (Agent agent : POOL.agents) {
      Await.until("the requests to arrive", () -> agent.waiting().size() == 80);
      agent.job("-G group_b -m 2G", "true").run().succeeded();
    }
    awaitReason(b, "1 GiB of it on other machines");
    assertThat(c.allot("quota").run().succeeded().out()).contains("1 GiB on other machines");
    assertThat(race.ended()).isZero();

    whole.release();

    assertThat(race.peak()).isBetween(640L, 1024L);
  }

  @Test
  void aResizeCountsOnEveryMachine() {
    Job here = a.hold("-G", "group_a", "-m", "256");
    Job there = b.hold("-G", "group_a", "-m", "256");
    String job = Long.toString(here.number());

    a.allot("update", job, "-m", "768").run().succeeded();
    b.allot("update", Long.toString(there.number()), "-m", "384").run().exited(125).said("quota");
    Job next = c.enqueue("-G", "group_a", "-m", "512");
    a.allot("update", job, "-m", "256").run().succeeded();

    next.awaitStart().release();
    here.release();
    there.release();
  }

  @Test
  void racingJobsKeepWithinAConcurrencyLimit() throws IOException {
    Race race = new Race(POOL.sandbox).add(POOL.agents, 70, "-a concurrency_limits=solver", "1");

    assertThat(race.peak()).isEqualTo(2);
  }

  @Test
  void theCapHoldsWhileEtcdIsKilledAndRestarted() throws IOException {
    Job running = b.hold("-G", "group_a", "-m", "256");
    Race race = race(POOL.agents, 15);
    race.awaitEnds(5);

    POOL.etcd.kill();
    Job limited = Job.start(a.allot("run", "-a", "concurrency_limits=solver"));
    awaitReason(a, "cannot be reached");
    a.job("-G group_b", "true").run().succeeded();
    assertThat(limited.hasStarted()).isFalse();
    POOL.etcd.start();

    assertThat(race.peak()).isBetween(384L, 768L);
    limited.awaitStart().release();
    running.release();
  }

  @Test
  void theMachinesReportAgainIfEtcdLosesItsData() throws IOException {
    Job running = b.hold("-G", "group_a", "-m", "1G");
    Job next = a.enqueue("-G", "group_a", "-m", "1G");

    POOL.etcd.kill();
    POOL.sandbox.command("rm", "-r", POOL.etcd.data().toString()).run().succeeded();
    POOL.etcd.start();
    Await.until("a to notice", () -> a.log().contains("etcd had lost"));
    awaitReason(a, "1 GiB of it on other machines");

    assertThat(next.hasStarted()).isFalse();
    running.release();
    next.awaitStart().release();
  }

  @Test
  void anotherMachinesDefaultHoldsThroughARestartWhileEtcdIsDownOrEmptied() throws IOException {
    POOL.reload(b, "USER_CPUS_QUOTA = 1");
    Job running = b.hold();
    Await.until(
        "a to store the cap",
        () -> Files.readString(a.state().resolve("pool-caps")).contains("user/*/cpus"));
    Await.until("c to see the job", () -> c.allot("quota").run().out().contains("1 on other"));
    POOL.relayOf(b).cut();
    POOL.etcd.kill();
    a.kill();
    a.start();
    Job next = a.enqueue();
    awaitReason(a, "cannot be reached");

    a.kill();
    POOL.sandbox.command("rm", "-r", POOL.etcd.data().toString()).run().succeeded();
    POOL.etcd.start();
    a.start();

    // b is still cut off, so only c can have put its charge back.
    awaitReason(a, "1 of it on other machines");
    assertThat(next.hasStarted()).isFalse();
    POOL.relayOf(b).heal();
    running.release();
    next.awaitStart().release();
  }

  @Test
  void aDynamicQuotaIsAFractionOfTheWholePool() {
    POOL.agents.forEach(agent -> POOL.reload(agent, "GROUP_QUOTA_DYNAMIC_group_b = 0.5"));

    a.hold("-G", "group_b", "-c", "4");
    b.hold("-G", "group_b", "-c", "2");

    c.enqueue("-G", "group_b");
    awaitReason(c, "6 of 6 in use");
  }

  @Test
  void anAgentKilledBetweenChargingAndStartingKeepsTheChargeUntilItReturns() throws Exception {
    POOL.relayOf(a).cutAfterNextGrant();
    Job charged = Job.start(a.allot("run", "-G", "group_a", "-m", "768"));
    Await.until("the charge to be made", () -> POOL.etcd.chargesOf("a") > 0);
    a.kill();
    assertThat(charged.hasStarted()).isFalse();
    charged.wrapper().signal("KILL").awaitEnd();

    Race race = new Race(POOL.sandbox).add(List.of(b, c), 5, "-G group_a -m 128", "$MEMORY");
    assertThat(race.peak()).isBetween(128L, 256L);
    Job large = b.enqueue("-G", "group_a", "-m", "1G");
    POOL.relayOf(a).heal();
    a.start();

    large.awaitStart().release();
  }

  @Test
  void aMachineThatIsCutOffKeepsItsChargesAndReconcilesThemOnItsReturn() throws Exception {
    Job running = c.hold("-G", "group_a", "-m", "512");
    POOL.relayOf(c).cut();
    Job limited = Job.start(c.allot("run", "-G", "group_a", "-m", "128"));
    Await.until("c to be missed", () -> ThreeAgents.notesOf(a).contains("c is silent"));

    assertThat(race(List.of(a, b), 8).peak()).isBetween(384L, 512L);
    awaitReason(c, "cannot be reached");
    c.job("-G group_b", "true").run().succeeded();
    a.allot("set", "--machine", "c", "Multicore=true").run().exited(125).said("c is silent");
    assertThat(limited.hasStarted()).isFalse();

    running.release();
    Job large = a.enqueue("-G", "group_a", "-m", "768");
    POOL.etcd.compact();
    POOL.relayOf(c).heal();
    large.awaitStart();
    limited.awaitStart().release();
    large.release();
  }

  @Test
  void onlyASilentMachineCanBeForgotten() {
    Job orphan = c.hold("-G", "group_a", "-m", "1G");
    Job next = a.enqueue("-G", "group_a", "-m", "1G");
    Message forget = Message.fromClient("forget").add("machine", "c");
    assertThat(a.ask(forget).text("message").orElseThrow()).contains("c is not silent");

    c.kill();
    orphan.wrapper().signal("KILL").awaitEnd();
    Await.until("c to be missed", () -> ThreeAgents.notesOf(a).contains("c is silent"));
    assertThat(next.hasStarted()).isFalse();
    a.allot("forget", "c").run().succeeded();

    next.awaitStart().release();
  }

  @Test
  void aQuotaThatOneMachineAddsCountsRunningJobsAndHoldsEverywhere() throws Exception {
    Job running = a.hold("-G", "group_b", "-c", "2");
    Await.until("the job to be reported", () -> POOL.etcd.chargesOf("a") > 0);

    POOL.reload(b, "GROUP_CPUS_QUOTA_group_b = 2");
    Await.until("b to object", () -> ThreeAgents.faultsOf(b).contains("2 here and not set on a"));
    Await.until("c to object", () -> ThreeAgents.faultsOf(c).contains("not set here and 2 on b"));
    Job waiting = c.enqueue("-G", "group_b");
    running.release();

    waiting.awaitStart().release();
  }

  @Test
  void aLargeJobIsNotStarvedByAnotherMachinesSmallOnes() {
    Job first = a.hold("-G", "group_a", "-m", "512");
    Job large = b.enqueue("-G", "group_a", "-m", "1G");
    Await.until(
        "a to leave the rest of the quota",
        () -> a.job("--no-wait -G group_a -m 128", "true").run().err().contains("in line"));
    Job small = a.enqueue("-G", "group_a", "-m", "128");

    first.release();

    large.awaitStart();
    assertThat(small.hasStarted()).isFalse();
    large.release();
    small.awaitStart().release();
  }
}
