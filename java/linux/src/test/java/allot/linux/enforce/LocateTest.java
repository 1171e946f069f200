package allot.linux.enforce;

import static org.assertj.core.api.Assertions.assertThat;

import allot.linux.cgroup.Cgroup;
import allot.linux.enforce.CallerLocation.Confined;
import allot.linux.enforce.CallerLocation.Movable;
import allot.linux.testing.Job;
import allot.linux.testing.Lab;
import allot.linux.testing.Subtree;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("kernel")
class LocateTest {
  @RegisterExtension final Lab lab = new Lab();
  private Subtree subtree;
  private Enforcer enforcer;
  private Job job;

  @BeforeEach
  void open() throws Exception {
    subtree = new Subtree(lab);
    enforcer = subtree.enforcer("root");
    job = lab.run("true");
  }

  private CallerLocation from(String path, String... movable) throws IOException {
    subtree.make(path).adopt(job.pid());
    return enforcer.locate(job.caller(), List.of(movable));
  }

  @Test
  void anEnginesJobStaysWithTheEnginesShare() throws IOException {
    Cgroup engine = subtree.make("slurmstepd.scope/job_7");
    engine.write("memory.max", "300M");
    engine.write("cpuset.cpus", Lab.oneCpu().toString());
    engine.write("cpu.max", "150000 100000");
    assertThat(from("slurmstepd.scope/job_7/step_0"))
        .isEqualTo(
            new Confined(
                "a Slurm job (/" + subtree.top().name() + "/slurmstepd.scope/job_7)",
                Lab.oneCpu(),
                OptionalLong.of(300),
                OptionalLong.of(1)));
  }

  @Test
  void anyLimitHoldsACallerExceptOnAWholeUserOrOnOurTreeToo() throws IOException {
    subtree.top().write("memory.max", "1G");
    subtree.make("user.slice").write("memory.max", "512M");
    subtree.make("user.slice/user-1000.slice").write("cpu.max", "50000");
    assertThat(from("user.slice/user-1000.slice/session-1.scope")).isEqualTo(new Movable());

    for (String file : List.of("memory.max", "memory.high", "cpu.max", "cpuset.cpus")) {
      String service = "with-" + file + ".service";
      subtree
          .make(service)
          .write(file, file.equals("cpuset.cpus") ? Lab.oneCpu().toString() : "99999744");
      assertThat(((Confined) from(service + "/below")).description())
          .contains(service + ", which has a");
    }
  }

  @Test
  void movableCgroupsLetsCallersOut() throws IOException {
    String container = "docker-0a1b.scope/init";
    assertThat(from(container, "/other/*", "")).isInstanceOf(Confined.class);
    for (String glob :
        List.of(
            "*/docker-*.scope",
            subtree.top().name() + "/docker-0a1?.scope/",
            subtree.top() + "/*")) {
      assertThat(from(container, glob)).as(glob).isEqualTo(new Movable());
    }
  }

  @Test
  void aDeeperPidNamespaceIsAContainer() throws Exception {
    Job inside = lab.launch("exec unshare --pid --fork specimen run socket $1", "true", true);
    assertThat(((Confined) enforcer.locate(inside.caller(), List.of())).description())
        .isEqualTo(
            "a container (" + lab.output("readlink /proc/$1/ns/pid", "" + inside.pid()) + ")");
  }
}
