package allot.e2e.nesting;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import allot.core.topology.CpuSet;
import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Command;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Running;
import allot.e2e.harness.User;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The pilot story on a guest with 16 CPUs: a root agent, and an ordinary user's 8-core job. */
@Tag("wide")
class WideMachineIT extends Division {
  private Agent agent;

  @BeforeAll
  void startAgent() {
    assertThat(Machine.cpus().size()).as("the guest's CPUs").isEqualTo(16);
    agent = sandbox.agent("use ALLOT : Defaults", "MEMORY = 4608", "ENFORCEMENT = strict").start();
  }

  @Override
  Command user(String script) {
    return agent.shell(script).as(User.ORDINARY);
  }

  @Override
  int pilotCpus() {
    return 8;
  }

  @Override
  String wholeMachine() {
    return "-c 16 -m 4608";
  }

  private static Map<String, String> variables(Shell shell) {
    return shell.run("env").lines().stream()
        .map(line -> line.split("=", 2))
        .collect(toMap(pair -> pair[0], pair -> pair[1]));
  }

  @Test
  void everythingInATwoCoreChildSaysTwo() {
    Shell pilot = pilot();
    Shell child = pilot.start("run -c 2");

    Map<String, String> counts = variables(pilot);
    counts.values().removeIf(value -> !value.equals("8"));
    counts.remove("ALLOT_JOB");
    assertThat(counts).containsKeys("CORES", "OMP_NUM_THREADS").hasSizeGreaterThan(4);
    counts.replaceAll((name, value) -> "2");
    assertThat(variables(child)).containsAllEntriesOf(counts);
    assertThat(child.cpus().size()).isEqualTo(2);
    assertThat(JvmProbe.in(child, sandbox).cpus()).isEqualTo(2);
    assertThat(child.run("taskset -c " + pilot.cpus() + " env -i nproc").lines())
        .as("CPUs after asking for all of the pilot's")
        .containsExactly("2");
  }

  @Test
  void aWorkQueueWorkerAdvertisesItsSlotAndItsTasksDivideIt() throws IOException {
    assertThat(NetworkInterface.networkInterfaces().map(NetworkInterface::getName))
        .as("the manager listens on every interface, so there must be no other")
        .containsExactly("lo");
    // Makeflow tells a catalog nothing unless it is given a project name or --advertise.
    sandbox.file("flow", "CORES=4\nMEMORY=1024\nDISK=100\n" + rule("a") + rule("b"));
    Running manager =
        user("exec makeflow -T wq -Z port -l flow.log ../flow")
            // Debian's build starts Open MPI, which then needs no daemon, network or display.
            .env("OMPI_MCA_ess_singleton_isolated", "1")
            .env("OMPI_MCA_pml", "ob1")
            .env("OMPI_MCA_btl", "self")
            .env("HWLOC_COMPONENTS", "-gl")
            .start();
    Path port = sandbox.work().resolve("port");
    manager.await("its port", () -> port.toFile().length() > 0);
    String address = " 127.0.0.1 " + Machine.read(port);
    Running worker =
        user("exec allot run -c 8 -m 4G -d 1G -- work_queue_worker --single-shot" + address)
            .start();
    for (String task : List.of("a", "b")) {
      worker.await(
          "task " + task, () -> sandbox.work().resolve(task + ".up").toFile().length() > 0);
    }

    JsonNode workers =
        new ObjectMapper().readTree(outside.run("work_queue_status -W -l" + address).out());
    assertThat(workers).hasSize(1);
    assertThat(List.of("cores_total", "memory_total", "disk_total", "gpus_total"))
        .map(key -> workers.get(0).get(key).asInt())
        .containsExactly(8, 4096, 1024, 0);
    String[] a = Machine.read(sandbox.work().resolve("a.up")).split(" ", 2);
    String[] b = Machine.read(sandbox.work().resolve("b.up")).split(" ", 2);
    Ad pilot = agent.slot(agent.slot(a[0]).text("ParentSlot"));
    String prefix = pilot.text("Name").split("@", 2)[0];
    assertThat(List.of(a[0], b[0])).containsExactlyInAnyOrder(prefix + "_1", prefix + "_2");
    CpuSet first = Machine.affinity(Long.parseLong(a[1]));
    CpuSet second = Machine.affinity(Long.parseLong(b[1]));
    assertThat(List.of(first.size(), second.size())).containsOnly(4);
    assertThat(first.union(second).toString()).isEqualTo(pilot.text("AssignedCpus"));
    assertThat(first.intersects(second)).isFalse();

    Files.createFile(sandbox.work().resolve("go"));
    manager.awaitEnd().succeeded();
    worker.awaitEnd().succeeded();
    assertThat(sandbox.work().resolve("a")).hasContent("4 1024");
    assertThat(sandbox.work().resolve("b")).hasContent("4 1024");
  }

  /** A task that says where it is, and lasts until the test lets it go. */
  private String rule(String name) {
    Path task =
        sandbox.script(
            name,
            """
            echo $ALLOT_SLOT $$ >%s/%s.up
            until [ -e %1$s/go ]; do sleep 1; done
            echo $CORES $MEMORY
            """
                .formatted(sandbox.work(), name));
    return "%s:\n\tallot run -c 4 -m 1G -- %s > %1$s\n".formatted(name, task);
  }
}
