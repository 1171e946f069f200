package allot.e2e.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Result;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code allot attach}, with cgroups and without. */
class AttachIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private final Agent agent = sandbox.agent("NUM_CPUS = 2", "MEMORY = 1024", "KILLING_TIMEOUT = 1");

  @Test
  void withoutCgroupsTheCommandSharesTheJobsCpusAndItsEnd() {
    agent.as(User.ORDINARY).start();
    sharesTheJobAndItsEnd(agent.hold("-c", "1", "-m", "128M"));
  }

  @Test
  @NeedsRoot
  void onlyTheOwnerJoinsTheJobsCgroupAndNotFromAnotherJob() {
    agent.start();
    Job job = Job.start(agent.allot("run", "-m", "128M").as(User.ORDINARY)).awaitStart();
    String attach = "allot attach " + job.number() + " -- cat /proc/self/cgroup";

    assertThat(agent.shell(attach).as(User.ORDINARY).run().succeeded().out())
        .contains(job.slot() + "/job\n");
    agent.shell(attach).as(User.OTHER).run().exited(125).said("only its owner");
    agent.job("", attach).as(User.ORDINARY).run().exited(125).said("may not leave");
    agent.allot("attach", "999", "true").run().exited(125).said("job 999 is not running");
    sharesTheJobAndItsEnd(job);
  }

  private void sharesTheJobAndItsEnd(Job job) {
    String number = Long.toString(job.number());
    Result brief =
        agent
            .allot("attach", number, "--", "sh", "-c", "echo $ALLOT_JOB $MEMORY; exit 3")
            .as(User.ORDINARY)
            .run();
    assertThat(brief.exited(3).lines()).containsExactly(number + " 128");

    Running shell =
        agent
            .allot("attach", number)
            .env("SHELL", "/bin/sh")
            .as(User.ORDINARY)
            .start()
            .type("(setsid sleep 600 >/dev/null 2>&1 & echo $!)\n");
    long orphan = Long.parseLong(shell.awaitLines(1).get(0));
    assertThat(Machine.affinity(orphan)).isEqualTo(Machine.affinity(job.pid()));

    job.release();
    shell.awaitEnd().exited(129).said("job " + number + " has ended");
    assertThat(Machine.isAlive(orphan)).isFalse();
  }
}
