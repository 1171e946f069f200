package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** START, PREEMPT and the attributes that feed them. */
class PolicyIT {
  private static final String MACHINE = "NUM_CPUS = 16\nMEMORY = 16384\nPOLLING_INTERVAL = 1";
  private static final String CLAUSE = "TARGET.RequestCpus >= 8";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private static void assertAdmitsWideJobsAlone(Agent agent) {
    Job narrow = agent.enqueue("-c", "4");

    narrow.wrapper().awaitErr(CLAUSE);
    assertThat(agent.waiting().get(0).text("WaitReason")).contains("START", CLAUSE);
    agent.job("--no-wait -c 7", "true").run().exited(75).said(CLAUSE);
    agent.hold("-c", "8").release();
    assertThat(narrow.hasStarted()).isFalse();
  }

  @Test
  void startTagsANodeForWideJobs() {
    assertAdmitsWideJobsAlone(sandbox.agent(MACHINE, "START = $(START) && " + CLAUSE).start());
  }

  @Test
  void soDoesTheSpellingThatPeopleTypeWithAWarning() {
    Agent agent = sandbox.agent(MACHINE, "START=$START && " + CLAUSE).start();

    assertAdmitsWideJobsAlone(agent);
    assertThat(agent.log()).contains("$(START)");
  }

  @Test
  void preemptEndsJobsByMeasuredMemoryAndByRunTime() {
    Agent agent =
        sandbox
            .agent(
                MACHINE,
                "PREEMPT = MemoryUsage > 200 || (TARGET.Brief =?= true && time() - JobStart > 2)")
            .start();
    Job modest = agent.hold("-m", "1G");

    Running large = agent.job("-m 1G", Containment.HOG).start();
    Running slow = agent.job("-a +Brief=true", "sleep 600").start();
    assertThat(large.awaitEnd().said("PREEMPT", "MemoryUsage").status()).isNotZero();
    assertThat(slow.awaitEnd().said("PREEMPT").status()).isNotZero();
    modest.release();
  }

  @Test
  void aCronScriptFeedsStart() {
    Path health = sandbox.file("health", "Healthy = false\n");
    Agent agent =
        sandbox
            .agent(
                MACHINE,
                "STARTD_CRON_JOBLIST = probe",
                "STARTD_CRON_probe_EXECUTABLE = " + sandbox.script("probe", "cat " + health),
                "STARTD_CRON_probe_PERIOD = 1s",
                "STARTD_CRON_probe_PREFIX = Node",
                "START = MY.NodeHealthy")
            .start();
    Await.until("the script's attribute", () -> agent.slot("slot1").has("NodeHealthy"));
    Job job = agent.enqueue();
    assertThat(agent.waiting().get(0).text("WaitReason")).contains("NodeHealthy");

    Machine.write(health, "Healthy = true\n");
    job.awaitStart().release();
  }

  @Test
  void requestsTakeTheConfiguredDefaultsAndRounding() {
    Agent agent =
        sandbox
            .agent(
                MACHINE,
                "JOB_DEFAULT_REQUESTMEMORY = 300",
                "MODIFY_REQUEST_EXPR_REQUESTCPUS = quantize(RequestCpus, {4})",
                "JOB_DEFAULT_MAXRUNTIME = 2",
                "SUSPEND = LoadAvg > 100")
            .start();

    Result result = agent.job("", "echo $CORES $MEMORY; sleep 600").run();
    assertThat(result.exited(124).lines()).containsExactly("4 384");
    assertThat(agent.log()).as("the warning for a knob that has no effect").contains("SUSPEND");
  }

  @Test
  void explainShowsEachClauseEachResourceAndTheWayOut() {
    Agent agent =
        sandbox
            .agent(
                MACHINE,
                "threshold = 6",
                "STARTD_ATTRS = threshold",
                "START = OpSys == \"LINUX\" && TARGET.RequestCpus >= threshold")
            .start();

    Result narrow = agent.allot("explain", "-c", "4", "--requirements", "Arch != \"VAX\"").run();
    assertThat(narrow.out())
        .containsPattern("(?i)true.*OpSys == \"LINUX\"|OpSys == \"LINUX\".*true")
        .containsPattern("(?i)false.*RequestCpus >= threshold|RequestCpus >= threshold.*false")
        .contains("Arch != \"VAX\"", "threshold = 6", "RequestCpus = 4", "-c 6");
    assertThat(agent.jobs()).isEmpty();

    agent.hold("-c", "9");
    agent.enqueue("-c", "11");
    String number = Long.toString(agent.waiting().get(0).number("ClusterId"));
    assertThat(agent.allot("explain", number).run().out())
        .containsPattern("Cpus\\D+11\\D+7\\D+16")
        .contains("-c 7");
  }
}
