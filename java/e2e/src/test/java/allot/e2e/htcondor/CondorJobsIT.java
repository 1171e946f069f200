package allot.e2e.htcondor;

import static allot.e2e.htcondor.CondorPool.CondorJob.FINISHED;
import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Sandbox;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("htcondor")
class CondorJobsIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void aJobIsToldItsSlot() {
    var agent = sandbox.agent("NUM_CPUS = 4", "MEMORY = 4096").start();
    String socket = "STARTER_JOB_ENVIRONMENT = \"ALLOT_SOCKET=" + agent.socket() + "\"";
    String cron = "STARTD_CRON_ALLOT_ENV = ALLOT_SOCKET=" + agent.socket();
    try (CondorPool pool = new CondorPool(sandbox).machine(agent, socket, cron).start()) {
      assertThat(pool.submit("echo $MEMORY").await(FINISHED).out()).isEqualTo("128");
    }
  }
}
