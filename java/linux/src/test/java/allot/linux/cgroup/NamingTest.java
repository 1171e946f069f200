package allot.linux.cgroup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamingTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          /system.slice/n1_slurmstepd.scope/job_7/step_0/user/task_0, /allot, a Slurm job
          /slurm/uid_1000/job_7/step_batch, /, a Slurm job
          /slurm_n1/uid_1000/job_8, /slurm_n1/uid_1000/job_7, a Slurm job
          /slurm/uid_1000/job_7, /slurm/uid_1000/job_7,
          /system.slice/slurmd.service, /allot,
          /htcondor/condor_var_lib_condor_execute_slot1_1@n1, /allot, an HTCondor job
          /system.slice/htcondor/_execute_slot1_2@n1.slice/_execute_slot1_2@n1.scope, /allot, an HTCondor job
          /htcondor/_e_slot1@n1.slice/_e_slot1@n1.scope, /htcondor/_e_slot1@n1.slice/allot, an HTCondor job
          /system.slice/condor.service, /allot,
          /docker/0a1b2c, /, a Docker container
          /system.slice/docker-0a1b2c.scope/init, /system.slice/allot.scope, a Docker container
          /docker/0a1b2c/shell, /docker/0a1b2c/allot,
          /docker/0a1b2c, /docker/ffffff/allot, a Docker container
          /system.slice/docker.service, /allot,
          /machine.slice/libpod-0a1b2c.scope/container, /allot, a Podman container
          /kubepods/burstable/pod12/0a1b2c, /allot, a Kubernetes container
          /kubepods/burstable/pod12/0a1b2c, /kubepods/burstable/pod34/ffffff, a Kubernetes container
          /kubepods.slice/kubepods-pod12.slice/cri-containerd-0a.scope, /allot, a Kubernetes container
          /lxc.payload.box/init.scope, /allot, an LXC container
          /lxc/box, /, an LXC container
          /allot-x/ungrouped/slot1_7/job, /allot, another allot agent's slot
          /allot/ungrouped/slot1_7/job/allot-outside, /allot/ungrouped/slot1_7/job/allot-x,
          /user.slice/user-1000.slice/session-3.scope, /system.slice/allot.scope,
          /, /allot,
          """)
  void enginesAreKnownByWhatIsNotShared(String caller, String ours, String engine) {
    String holder = Engines.holding(caller, ours);
    assertThat(holder == null ? null : holder.substring(0, holder.indexOf(" ("))).isEqualTo(engine);
  }

  @Test
  void aHolderIsNamedByTheJobOrContainerAlone() {
    assertThat(Engines.holding("/slurm/uid_0/job_7/step_1", "/"))
        .isEqualTo("a Slurm job (/slurm/uid_0/job_7)");
    assertThat(Engines.holding("/kubepods/burstable/pod1/0a/init", "/"))
        .isEqualTo("a Kubernetes container (/kubepods/burstable/pod1/0a)");
  }

  @Test
  void onAHybridHostOnlyTheV1LinesMayShowSlurm() {
    ProcessCgroups hybrid =
        ProcessCgroups.parse("3:cpu,cpuacct:/a:b\n2:freezer:/slurm/uid_0/job_7/step_0\n0::/\n");
    assertThat(hybrid.unified()).isEqualTo("/");
    assertThat(hybrid.legacyPath("cpu")).isEqualTo("/a:b");
    assertThat(hybrid.legacyPath("cpuset")).isNull();
    assertThat(Engines.showSlurm(hybrid)).isTrue();
    assertThat(Engines.showSlurm(ProcessCgroups.parse("2:freezer:/docker/0a\n0::/\n"))).isFalse();
  }

  @Test
  void aMountShowsOnlyItsOwnPart() {
    String mounts =
        """
        37 36 0:33 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct
        46 36 0:42 /box /sys/fs/cgroup/my\\040v2 rw shared:4 - cgroup2 cgroup2 rw
        """;
    Hierarchy unified = Hierarchy.find(mounts, null);
    assertThat(unified.resolve("/box/a")).hasToString("/sys/fs/cgroup/my v2/a");
    assertThat(unified.pathOf(unified.resolve("/box/a"))).isEqualTo("/box/a");
    assertThat(unified.resolve("/boxer")).isNull();
    assertThat(Hierarchy.find(mounts, "cpuacct").resolve("/../other")).isNull();
    assertThat(Hierarchy.find(mounts, "cpuset")).isNull();
  }

  @Test
  void noPathLeadsOutOfACgroup() {
    for (String path : List.of("", "/a", "..", "a/../../b", "a//b")) {
      assertThatIllegalArgumentException().isThrownBy(() -> new Cgroup("/root").child(path));
    }
  }

  @Test
  void eachStateDirectoryHasARootOfItsOwn() {
    assertThat(Names.root(Path.of("/var/lib/allot/"))).isEqualTo("allot");
    assertThat(Names.root(Path.of("/srv/my state")))
        .matches("allot-srv_my_state-[0-9a-f]+")
        .isNotEqualTo(Names.root(Path.of("/srv/my/state")));
    assertThat(Names.root(Path.of("/" + "long/".repeat(100)))).hasSizeLessThan(50);
  }
}
