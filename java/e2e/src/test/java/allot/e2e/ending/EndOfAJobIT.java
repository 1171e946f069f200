package allot.e2e.ending;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.History;
import allot.e2e.harness.Job;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What outlasts a job: its status, its events, and a scratch directory that will not go. */
class EndOfAJobIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void anExitStatusOutlivesTheAgentThoughDeadlinesPassMeanwhile() {
    Agent agent = sandbox.agent().start();
    Running job = agent.job("-t 4", "echo $ALLOT_JOB; cat; exit 3").as(User.ORDINARY).start();
    long number = Long.parseLong(job.awaitLines(1).get(0));
    agent.allot("drain", "--by", "+3s").run().succeeded();

    agent.kill();
    job.finish().exited(3);
    agent.start();

    Ad record = History.await(agent, number);
    assertThat(record.number("ExitCode")).isEqualTo(3);
    assertThat(record.text("EndCause")).isEqualTo("exited");
    Await.until("the file to go", () -> agent.state().resolve("exits").toFile().list().length == 0);
  }

  @Test
  void explainGivesAJobsEventsThroughARestartAndAfterItsEnd() {
    Agent agent = sandbox.agent("NUM_CPUS = 1").start();
    Job first = agent.hold();
    Job second = agent.enqueue();
    first.release();
    String number = Long.toString(second.number());
    agent.kill();
    agent.start();
    String time = "\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d +";
    String start = "(?s).*Tqueued.*Twaited: needs 1 CPU.*Tstarted in slot1_".replace("T", time);

    assertThat(agent.allot("explain", number).run().succeeded().out()).matches(start + ".*");

    agent.allot("cancel", number).run().succeeded();
    second.wrapper().awaitEnd();
    assertThat(agent.allot("explain", number).run().succeeded().out())
        .matches(start + ".*Tstopped: .*cancelled by.*Tended: .*signal 15.*".replace("T", time));
  }

  @Test
  @NeedsRoot
  void cpusAreFreeWhileAScratchDirectoryStaysAndItsRemovalIsTriedAgain() {
    Agent agent = sandbox.agent("NUM_CPUS = 1", "DISK = 102400").as(User.ORDINARY).start();
    Running job = agent.job("-d 80M", "cd -P $TMPDIR; pwd; cat").start();
    Path scratch = Path.of(job.awaitLines(1).get(0));
    sandbox.shell("mkdir roots; touch roots/file").in(scratch).run().succeeded();

    job.finish().succeeded();

    agent.job("--no-wait -c 1 -d 10M", "true").run().succeeded();
    agent.job("--no-wait -d 80M", "true").run().exited(75).said("scratch");
    agent.kill();
    agent.start();
    Running next = agent.job("-d 80M", "true").start().awaitErr("scratch");

    sandbox.shell("chmod 777 roots").in(scratch).run().succeeded();

    next.finish().succeeded();
    assertThat(Files.exists(scratch)).isFalse();
  }
}
