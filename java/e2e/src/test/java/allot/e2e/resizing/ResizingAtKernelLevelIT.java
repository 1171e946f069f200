package allot.e2e.resizing;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.topology.CpuSet;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.User;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("kernel")
class ResizingAtKernelLevelIT extends Resizing {
  @Override
  Agent start(Agent configured) {
    return configured.start();
  }

  @Test
  void anUpdateIsInTheCgroupFiles() {
    Job job = hog("-c", "1", "-m", "128");
    tell("update", job, "-c", "2", "-m", "512").succeeded();
    for (Path cgroup : List.of(job.cgroup(), Machine.cgroupOf(job.pid()))) {
      assertThat(Machine.read(cgroup.resolve("memory.max"))).isEqualTo(Long.toString(512 << 20));
      assertThat(CpuSet.parse(Machine.read(cgroup.resolve("cpuset.cpus"))).size()).isEqualTo(2);
    }
    job.release();
  }

  @Test
  void fileCacheAloneMakesNoJobGrow() {
    String read = "cat /usr/bin/* /usr/lib/*/*.so* 2>/dev/null | head -c 200M >/dev/null; ";
    Job job = new Job(agent.job("-m 32..384", read + Job.HOLD).start()).awaitStart();

    assertThat(Machine.read(job.cgroup().resolve("memory.events"))).doesNotContain("high 0");
    assertThat(ad(job).number("MemoryProvisioned")).isLessThanOrEqualTo(128);
    job.release();
  }

  @Test
  void aUserCannotUndoAnAdministratorsSuspensionOrTouchAnothersJob() {
    Job own = Job.start(agent.allot("run").as(User.ORDINARY)).awaitStart();
    Job roots = agent.hold();
    tell("suspend", own).succeeded();

    agent.allot("resume", "--all").as(User.ORDINARY).run().exited(125).said("an administrator");
    agent
        .allot("suspend", Long.toString(roots.number()))
        .as(User.ORDINARY)
        .run()
        .exited(125)
        .said("belongs to");
    assertThat(Machine.read(own.cgroup().resolve("cgroup.events"))).contains("frozen 1");
    roots.release();
  }
}
