package allot.e2e.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class QuotasIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void racingRequestsNeverHoldMoreThanTheQuota() {
    Agent agent =
        sandbox.agent("NUM_CPUS = 64", "MEMORY = 65536", "GROUP_MEMORY_QUOTA_group_a = 1G").start();
    // Appends are atomic, so the log shows what the jobs held together at every moment.
    agent
        .shell(
            """
            for i in $(seq 60); do
              allot run -q -G group_a -c $((i % 8 + 1)) -m $((i % 4 * 128 + 128)) \\
                sh -c 'echo $MEMORY >>log; sleep 0.05; echo -$MEMORY >>log' &
            done; wait
            """)
        .run()
        .succeeded();
    long held = 0;
    long most = 0;
    List<String> log = Machine.read(sandbox.work().resolve("log")).lines().toList();
    for (String change : log) {
      held += Long.parseLong(change);
      most = Math.max(most, held);
    }
    assertThat(log).hasSize(120);
    assertThat(most).isBetween(513L, 1024L);
  }

  @Test
  void aQuotaIsSetAsAFileWouldGiveIt() {
    Agent agent = sandbox.agent("SETTABLE_ATTRS_ADMINISTRATOR = GROUP_*, tag*").start();
    agent.allot("set", "GROUP_MEMORY_QUOTA_a.students=256M").run().succeeded();
    agent.allot("set", "GROUP_MEMBERS_b=ana, @physics").run().succeeded();
    agent.allot("set", "GROUP_MEMORY_QUOTA_a=lots").run().exited(125).said("lots");
    agent.allot("set", "tag=256M").run().exited(125).said("not an expression");
    agent.allot("set", "tag.x=1").run().exited(125).said("not a name");
    agent.kill();
    agent.start();

    agent.job("-G a.students -m 512M", "true").run().exited(125).said("only 256 MiB");
    agent.job("-G b", "true").run().exited(125).said("not a member");
  }

  @Test
  void runningJobsAreStillChargedAfterARestart() {
    Agent agent = sandbox.agent("NUM_CPUS = 4", "MATLAB_LIMIT = 1").start();
    Job first = agent.hold("-a", "concurrency_limits = matlab");
    Job second = agent.enqueue("-a", "concurrency_limits = matlab");
    agent.kill();
    agent.start();

    assertThat(agent.allot("quota").run().succeeded().out())
        .containsPattern("limit +matlab +- +1 +1 +1");
    assertThat(second.hasStarted()).isFalse();
    first.release();
    second.awaitStart();
  }

  @Test
  @NeedsRoot
  void aMemberCannotEscapeTheirGroup() {
    Agent agent =
        sandbox
            .agent(
                "GROUP_NAMES = other",
                "GROUP_MEMORY_QUOTA_group_a = 1G",
                "GROUP_MEMBERS_group_a = nobody")
            .start();

    agent.job("-m 2G", "true").as(User.ORDINARY).run().exited(125).said("group_a", "1 GiB");
    agent.job("-G other", "true").as(User.ORDINARY).run().exited(125).said("not a member");
    agent.job("-G group_a", "true").as(User.OTHER).run().exited(125).said("GROUP_MEMBERS_group_a");
    assertThat(
            agent
                .job("", "allot run -G other printenv ALLOT_CGROUP")
                .as(User.ORDINARY)
                .run()
                .said("stays in group_a")
                .out())
        .contains("/group_a/slot1_1/slot1_1_1");
  }

  @Test
  @NeedsRoot
  void fairShareSurvivesARestart() {
    Agent agent = sandbox.agent("NUM_CPUS = 1").start();
    agent.job("", "sleep 2").as(User.ORDINARY).run().succeeded();
    agent.process().signal("TERM").awaitEnd();
    agent.start();

    Job running = agent.hold();
    Job reserved = agent.enqueue();
    Job heavy = Job.start(agent.allot("run").as(User.ORDINARY));
    heavy.wrapper().awaitErr("is waiting");
    Job light = Job.start(agent.allot("run").as(User.OTHER));
    light.wrapper().awaitErr("is waiting");
    running.release();
    reserved.awaitStart().release();
    light.awaitStart();
    assertThat(heavy.hasStarted()).isFalse();
  }
}
