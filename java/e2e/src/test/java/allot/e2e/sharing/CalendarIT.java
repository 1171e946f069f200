package allot.e2e.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class CalendarIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void aDrainSurvivesARestartUntilItIsCancelled() {
    Agent agent = sandbox.agent().start();
    agent.allot("drain", "--reason", "new fans").run().succeeded();
    agent.kill();
    agent.start();

    Job held = agent.enqueue();
    held.wrapper().awaitErr("draining (new fans)");
    assertThat(agent.slot("slot1").text("DrainReason")).isEqualTo("new fans");
    agent.allot("drain", "--cancel").run().succeeded();
    held.awaitStart();
  }

  @Test
  void jobsAreToldOfADeadlineAndStoppedAtIt() {
    Agent agent = sandbox.agent("NUM_CPUS = 2").start();
    Job endless = agent.hold();
    Path own = agent.state().resolve("jobs/" + endless.number() + "/shutdowntime_job");
    Path machines = agent.state().resolve("machinefeatures/shutdowntime");

    assertThat(agent.allot("drain", "--by", "2090-01-01T00:00Z").run().out())
        .contains("1 job will be stopped");
    Await.until("the features", () -> Files.exists(own) && Files.exists(machines));
    assertThat(Machine.read(own)).isEqualTo("3786912000");
    assertThat(agent.job("-t 1h", "cat $MACHINEFEATURES/shutdowntime").run().lines())
        .containsExactly("3786912000");
    agent.job("--no-wait", "true").run().exited(75).said("draining", "-t");
    agent.allot("drain", "--cancel").run().succeeded();
    Await.until("the features to go", () -> !Files.exists(own) && !Files.exists(machines));

    agent.allot("drain", "--by", "+2s").run().succeeded();
    endless.wrapper().awaitEnd().said("stopped at the deadline");
    assertThat(Machine.isAlive(endless.pid())).isFalse();
  }

  @Test
  void aDrainOfSomeCpusEndsForGood() {
    Agent agent = sandbox.agent("NUM_CPUS = 4").start();
    Job first = agent.hold("-c", "2");
    agent.hold();
    agent.allot("drain", "--cpus", "3").run().succeeded();
    Job held = agent.enqueue();
    first.release();
    held.awaitStart();
    Await.until("the end to be stored", () -> agent.log().contains("freed its CPUs"));
    agent.kill();
    agent.start().job("--no-wait", "true").run().succeeded();
  }

  @Test
  @NeedsRoot
  void aReservationSurvivesARestartAndServesOnlyItsHolder() {
    Agent agent = sandbox.agent("NUM_CPUS = 4").start();
    String[] reserve = {"reserve", "-c", "3", "-m", "1G", "--for", "nobody", "--to", "+2h"};
    agent.allot(reserve).as(User.OTHER).run().exited(125).said("administrator");
    agent.allot("drain").as(User.OTHER).run().exited(125).said("administrator");
    agent.allot(reserve).run().succeeded();
    agent.allot(reserve).run().exited(125).said("only 1");
    agent.kill();
    agent.start();

    assertThat(agent.allot("reserve", "--list").as(User.OTHER).run().out())
        .containsPattern("1 +nobody .* 3 CPUs, 1 GiB");
    Job other = agent.enqueue("-c", "2");
    other.wrapper().awaitErr("reservation 1 for user nobody");
    agent.job("--no-wait -c 3", "true").as(User.ORDINARY).run().succeeded();
    agent.allot("reserve", "--cancel", "1").run().succeeded();
    other.awaitStart();
  }
}
