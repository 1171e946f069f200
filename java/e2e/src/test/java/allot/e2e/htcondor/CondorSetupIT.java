package allot.e2e.htcondor;

import static allot.e2e.htcondor.CondorPool.CondorJob.FINISHED;
import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("htcondor")
class CondorSetupIT {
  private static final String NODE = "NUM_CPUS = 4\nMEMORY = 4096\nDISK = 1000000";
  private static final String CAP = "GROUP_MEMORY_QUOTA_b = 1G";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void installCompareAndRemove() {
    Agent agent = sandbox.agent(NODE, CAP, "MACHINE_RESOURCE_Port = a, b").start();
    try (CondorPool pool =
        new CondorPool(sandbox).machine(agent, NODE, "MACHINE_RESOURCE_Port = a, b").start()) {
      Path directory = pool.machineDirectory(1).resolve("config.d");
      // The pool starts with copies of the files, as an administrator may have made them.
      assertThat(allot(pool, agent, "htcondor remove").succeeded().out())
          .contains("50-allot.conf~");
      pool.ask("rm " + directory + "/99-paths*; condor_reconfig");
      assertThat(allot(pool, agent, "doctor").out()).contains("do not pass through allot");
      Machine.write(directory.resolve("50-allot.conf"), "ALLOT_HOME = /opt/allot\n");
      pool.ask("condor_reconfig");
      Await.value(
          "one fault for an outdated copy",
          () -> allot(pool, agent, "doctor").out(),
          report -> report.contains("an older 50-allot.conf") && !report.contains("without what"));

      allot(pool, agent, "htcondor install").succeeded();
      allot(pool, agent, "htcondor install").succeeded();
      Await.value(
          "a report with no difference",
          () -> allot(pool, agent, "doctor").out().replaceAll("(?s).*\nHTCondor", ""),
          report -> report.matches(" +compared with the startd [^\n]*\n\n[^\n]*\n"));
      assertThat(pool.submit("echo $MEMORY", "requirements = Memory >= 512").await(FINISHED).out())
          .isEqualTo("512");

      agent.configure(
          NODE, "NUM_CPUS = 2", "GROUP_MEMORY_QUOTA_b = 2G", "MACHINE_RESOURCE_Port = a, c");
      agent.allot("reload").run().succeeded();
      assertThat(allot(pool, agent, "doctor").exited(1).out())
          .contains(
              "the startd has 4 CPUs, and allot 2",
              "allot has no Port named b",
              "allot_memory_b_LIMIT is 1024 in the negotiator, and 2048 here");

      Machine.write(directory.resolve("zzz.conf"), "START = true\n");
      pool.ask("condor_reconfig");
      Await.value(
          "the lost START, and the new cap",
          () -> allot(pool, agent, "doctor").out(),
          report -> report.contains("the startd's START is") && !report.contains("cap differs"));

      allot(pool, agent, "htcondor remove").succeeded();
      assertThat(
              pool.ask(
                  "condor_config_val -dump | grep -v '^#' | grep -c -e ALLOT_ -e Allot || true"))
          .isEqualTo("0");
      Await.value(
          "the startd to forget allot",
          () -> pool.ask("condor_config_val -startd -dump"),
          knobs -> !knobs.contains("ALLOT_HOME"));
      assertThat(pool.submit("echo ${MEMORY:-none}").await(FINISHED).out()).isEqualTo("none");

      Machine.write(directory.resolve("zzz.conf"), "USER_JOB_WRAPPER = /bin/true\n");
      allot(pool, agent, "htcondor install").exited(125).said("USER_JOB_WRAPPER", "/bin/true");
    }
  }

  private static Result allot(CondorPool pool, Agent agent, String arguments) {
    return pool.shell("allot " + arguments).env("ALLOT_SOCKET", agent.socket().toString()).run();
  }
}
