package allot.e2e.lending;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What reaches a job, and its owner, before and when it is stopped. */
class NoticesIT {
  /** Prints each SIGUSR1, and lasts until its input ends. */
  private static final String HANDLER =
      "trap 'echo warned' USR1; exec 3<&0; cat <&3 & echo ready $ALLOT_JOB;"
          + " while kill -0 $! 2>/dev/null; do wait; done";

  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void start() {
    agent =
        SANDBOX
            .agent(
                "NUM_CPUS = 1",
                "KILLING_TIMEOUT = 2",
                "POLLING_INTERVAL = 1",
                "JOB_WARNING_TIME = 2",
                "PREEMPT = TARGET.Unwanted =?= true",
                "MAXJOBRETIREMENTTIME = 1h",
                "SETTABLE_ATTRS_ADMINISTRATOR = MAXJOBRETIREMENTTIME")
            .start();
  }

  @AfterEach
  void empty() {
    agent.awaitIdle();
  }

  @Test
  void theReasonForACancellationReachesRunningAndWaitingJobs() {
    Job running = agent.hold();
    Job waiting = agent.enqueue();
    String first = Long.toString(running.number());
    String second = Long.toString(running.number() + 1);

    agent.allot("cancel", "--reason", "two\nlines", first).run().exited(125).said("one line");
    agent.allot("cancel", "--reason", "new disks at 5", second).run().succeeded();
    agent.allot("cancel", "--reason", "new disks at 5", first).run().succeeded();

    running.wrapper().awaitEnd().said("cancelled by", ": new disks at 5");
    waiting.wrapper().awaitEnd().said("cancelled by", ": new disks at 5");
    String held = agent.allot("submit", "--hold", "--", "true").run().succeeded().out().strip();
    agent.allot("cancel", "--reason", "wrong data", held).run().succeeded();
    assertThat(agent.allot("history", first, held).run().out())
        .contains(": new disks at 5", ": wrong data");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"run", "exec"})
  void aShellSaysWhatItHoldsAndIsWarnedBeforeItsEnd(String command) {
    Running shell = agent.allot(command, "-m", "256M", "-t", "8", "sh").start();
    shell.awaitEnd();
    Await.until("the reason", () -> shell.err().contains("reached"));
    assertThat(shell.err())
        .containsSubsequence(
            "holds 1 CPU, 256 MiB of memory until ",
            "will be stopped at",
            "its time is nearly over",
            "reached its time limit");
  }

  @Tag("slow")
  @Test
  void aShellIsWarnedOfADrainsDeadline() {
    Running shell = agent.allot("run", "sh").start().awaitErr("until it exits");
    agent.allot("drain", "--by", "+5s").run().succeeded();
    shell.awaitEnd().said("will be stopped at", "being drained", "stopped at the deadline");
    agent.allot("drain", "--cancel").run().succeeded();
  }

  @Tag("slow")
  @Test
  void theSignalGoesOnceToEachProcessThatHandlesItAndToNoOther() {
    SANDBOX.script("handler", HANDLER);
    Running job = agent.job("-t 1h --signal USR1@59m55s", "../handler; echo survived").start();
    job.awaitOut("warned");
    agent.kill();
    agent.start();
    Await.pause(1000);
    assertThat(job.finish().succeeded().out()).containsOnlyOnce("warned").contains("survived");
  }

  @Test
  void aSignalThatNothingHandlesGoesToTheFirstProcess() {
    Job job = agent.hold("-t", "1h", "--signal", "USR2@59m58s");
    job.wrapper().awaitEnd().exited(128 + 12).said("no handler", "SIGUSR2");
    agent.job("--signal USR1@5", "true").run().exited(125).said("no time limit");
  }

  @Tag("slow")
  @Test
  void aRetiringJobIsToldInItsLogAndRunsUntilItsTimeIsOver() {
    Path log = SANDBOX.work().resolve("log");
    String script =
        "echo first; until [ -e more ]; do sleep 0.1; done; echo second; exec sleep infinity";
    agent.job("--detach --output log --error log -a +Unwanted=true", script).run().succeeded();
    Await.until("the notice", () -> Machine.read(log).contains("will be stopped in"));
    SANDBOX.shell("touch more").run().succeeded();
    Await.until("more output", () -> Machine.read(log).contains("second"));

    agent.allot("set", "MAXJOBRETIREMENTTIME=0").run().succeeded();
    Await.until("the stop", () -> Machine.read(log).contains("was stopped by"));
    assertThat(Machine.read(log))
        .containsSubsequence("first", "allot: job", "PREEMPT policy", "second", "was stopped by");
    agent.allot("unset", "MAXJOBRETIREMENTTIME").run().succeeded();
  }

  @Test
  void aNoticeThatNobodyReadsDoesNotHarmTheJob() {
    String script =
        "{ allot run -a +Unwanted=true -- sh -c 'until [ -s $JOBFEATURES/notices ]; do sleep 0.1;"
            + " done; sleep 0.5; echo unharmed' 2>&1 >&3 | true; } 3>&1";
    assertThat(agent.shell(script).run().out()).contains("unharmed");
  }
}
