package allot.e2e.engines;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Cgroups;
import allot.e2e.harness.Machine;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Product;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A shell stands in for a root starter, with the cgroups that 23.9.6 and 25.14.1 make. */
@NeedsRoot
class DelegatedCgroupIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @ParameterizedTest
  @ValueSource(strings = {"condor_slot1_1@node", "_slot1_1@node.slice/_slot1_1@node.scope"})
  void aPilotsTasksGetCgroupsBelowItsOwnAndKeepThemThroughARestart(String layout)
      throws IOException {
    Agent agent =
        sandbox
            .agent(
                "NUM_CPUS = 2",
                "MACHINE_RESOURCE_Port = 1",
                "MACHINE_RESOURCE_DEVICES_Port = /dev/full")
            .start();
    Path base = Cgroups.makeWithControllers(sandbox.cgroup().resolve("htcondor"));
    Path delegated = Cgroups.make(base.resolve(Path.of(layout).getName(0)));
    Files.setAttribute(delegated, "unix:uid", User.ORDINARY.uid());
    String pilot =
        """
        (: </dev/full) 2>/dev/null && echo open || echo denied
        allot run -q -m 64 -d 1M -- sh -c 'echo $$; echo $TMPDIR; read -r _
          allot run -q -m 32 printenv ALLOT_CGROUP; exec sleep 600'
        """;

    Running starter = start(agent, Files.createDirectories(base.resolve(layout)), pilot);

    List<String> lines = starter.awaitLines(3);
    long task = Long.parseLong(lines.get(1));
    assertThat(lines.get(0)).isEqualTo("denied");
    assertThat(Machine.cgroupOf(task)).isEqualTo(delegated.resolve("slot1_1_1/job"));
    assertThat(Path.of(lines.get(2))).isDirectory().hasParent(sandbox.home(User.ORDINARY));

    agent.kill();
    agent.start();
    assertThat(starter.type("\n").awaitLines(4).get(3))
        .isEqualTo(delegated.resolve("slot1_1_1/slot1_1_1_1").toString());

    Machine.write(delegated.resolve("cgroup.kill"), "1");
    Await.until("the task to die", () -> !Machine.isAlive(task));
    agent.awaitIdle();
  }

  private Running start(Agent agent, Path cgroup, String job) throws IOException {
    Path starter = Files.copy(Path.of("/bin/sh"), sandbox.directory().resolve("condor_starter"));
    String user = String.join(" ", User.ORDINARY.prefix());
    String script =
        """
        %1$s "$1/lib/allot-htcondor-hook" </dev/null
        sh -c 'echo $$ >"$0/cgroup.procs"; exec "$@"' "$2" %1$s "$1/bin/allot-htcondor-wrapper" /bin/sh -c "$3"
        exec sleep 600
        """
            .formatted(user);
    String slot =
        "Cpus = 2\nMemory = 256\nDisk = 10240\nAllotSocket = \"" + agent.socket() + "\"\n";
    return sandbox
        .command(starter.toString(), "-c", script, "-", Product.HOME.toString())
        .with(cgroup.toString(), job)
        .in(sandbox.home(User.ORDINARY))
        .unset("ALLOT_SOCKET")
        .env("_CONDOR_MACHINE_AD", sandbox.file(".machine.ad", slot).toString())
        .env("_CONDOR_JOB_AD", sandbox.file(".job.ad", "ClusterId = 1\nProcId = 0\n").toString())
        .start();
  }
}
