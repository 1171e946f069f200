package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Ad;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** What a root agent's tree of cgroups adds at any level. Jobs belong to an ordinary user. */
abstract class InCgroups extends Containment {
  @Test
  void theTreeIsThePictureOfTheBooks() {
    Job job = hold("", "");

    Path root = Path.of(agent.self().text("CgroupRoot"));
    assertThat(job.cgroup()).isEqualTo(root.resolve("ungrouped").resolve(job.slot()));
    assertThat(agent.slot(job.slot()).text("CgroupPath")).isEqualTo(job.cgroup().toString());
    assertThat(Machine.cgroupOf(job.pid())).isEqualTo(job.cgroup().resolve("job"));
    assertThat(Machine.cgroupOf(job.wrapper().pid()).startsWith(root)).isFalse();
  }

  @Test
  void aNestedJobMovesOnlyDownward() {
    Job inner = holdNested();

    Ad parent = agent.slot(agent.slot(inner.slot()).text("ParentSlot"));
    assertThat(Machine.cgroupOf(inner.pid()))
        .isEqualTo(Path.of(parent.text("CgroupPath"), inner.slot(), "job"));
  }

  @Test
  void aDaemonDiesWithItsJobUnderExecToo() {
    Result result = agent.allot("exec", "--", "sh", "-c", DAEMON).run().succeeded();

    agent.awaitIdle();
    assertThat(Machine.isAlive(Long.parseLong(result.lines().get(0)))).isFalse();
  }

  @Test
  void cgroupsThatAJobMakesGoWithIt() {
    String script =
        """
        set -e; cd "$ALLOT_CGROUP"; mkdir -p job/mine/deeper beside
        sleep 600 & echo $! >job/mine/deeper/cgroup.procs; echo $!
        """;
    Job job = new Job(agent.job("", script + Job.HOLD).start()).awaitStart();
    long hidden = Long.parseLong(job.wrapper().awaitLines(1).get(0));

    job.release();
    assertThat(Machine.isAlive(hidden)).isFalse();
    assertThat(job.cgroup()).doesNotExist();
  }

  @Test
  void nothingIsLeftByWrappersThatDieWhileAsking() {
    String script =
        "for pause in 0 0.001 0.002 0.003 0.005 0.008 0.013 0.02 0.03 0.05 0.08 0.13; do"
            + " for verb in run exec; do allot $verb -- sleep 600 & sleep $pause; kill -9 $!; done;"
            + " done; wait";
    agent.shell(script).run();

    agent.awaitIdle();
    job("-c 2 -m 2048", "true").run().succeeded();
    assertThat(agent.slotCgroups()).isEmpty();
  }

  @Test
  void aCgroupThatTheKernelRefusesRunsNothingAndBooksNothing() {
    Path limit = Path.of(agent.self().text("CgroupRoot"), "cgroup.max.depth");
    Machine.write(limit, "2");
    try {
      assertThat(job("", "echo ran").run().exited(125).said("allot:").out()).isEmpty();
      agent.awaitIdle();
    } finally {
      Machine.write(limit, "max");
    }
    job("-c 2 -m 2048", "true").run().succeeded();
  }
}
