package allot.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.History;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Product;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * From the released version, built from its commit, to this one, under running and waiting jobs.
 */
@Tag("upgrade")
class UpgradeIT {
  private static final String RELEASE = "12427c8";

  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private final Agent agent =
      sandbox.agent(
          "NUM_CPUS = 3",
          "MEMORY = 2048",
          "MACHINE_RESOURCE_Port = a, b",
          "SETTABLE_ATTRS_CONFIG = KILLING_TIMEOUT");
  private Path released;

  private void buildTheRelease() {
    Path tree = sandbox.directory().resolve("release");
    Command build =
        sandbox
            .shell("mkdir $0 && git archive $1 | tar -xC $0 && $0/bin/allot --version")
            .with(tree.toString(), RELEASE)
            .in(Product.SOURCE)
            .env("PATH", System.getenv("PATH"));
    for (String name : List.of("HOME", "MAVEN_OPTS", "MAVEN_ARGS", "JAVA_TOOL_OPTIONS")) {
      Optional.ofNullable(System.getenv(name)).ifPresent(value -> build.env(name, value));
    }
    build.start().closeInput().awaitEnd(Await.DEADLINE.multipliedBy(5)).succeeded();
    released = tree.resolve("target/allot/bin");
  }

  /** A script in which {@code allot} is the released one. */
  private Command old(String script) {
    return agent.shell("PATH=" + released + ":$PATH; exec " + script).env("HOLD", Job.HOLD);
  }

  private Job oldJob(String request) {
    return new Job(old("allot " + request + " -- sh -c \"$HOLD\"").as(User.ORDINARY).start());
  }

  @Test
  void theNewAgentTakesOverEveryJobAndAllThatWasStored() {
    buildTheRelease();
    agent.command(); // writes the configuration
    Running first =
        old("allot agent --config $0 --socket $ALLOT_SOCKET --state $1")
            .with(agent.configFile().toString(), agent.state().toString())
            .start()
            .awaitErr("serving");
    old("allot run -- sh -c 'exit 4'").run().exited(4);
    old("allot set KILLING_TIMEOUT=7").run().succeeded();
    Job plain = oldJob("exec -m 128M -r Port=1").awaitStart();
    Job nested = oldJob("run -m 256M -d 10M -- allot run -m 64M").awaitStart();
    Job cancelled = oldJob("run -m 128M").awaitStart();
    Job waiting = oldJob("run -c 3");
    waiting.wrapper().awaitErr("waiting");
    List<String> before = holdings();

    first.signal("TERM").awaitEnd();
    agent.start();

    assertThat(holdings()).hasSize(5).isEqualTo(before);
    assertThat(History.await(agent, 1).number("ExitCode")).isEqualTo(4);
    assertThat(agent.job("-c 3 --no-wait", "true").run().status()).isEqualTo(75);
    agent.allot("cancel", Long.toString(cancelled.number())).run().succeeded();
    cancelled.wrapper().awaitEnd().exited(143).said("cancelled");
    plain.release();
    nested.release();
    assertThat(waiting.number()).isEqualTo(cancelled.number() + 1);
    waiting.release();
    agent.awaitIdle();
    assertThat(History.await(agent, nested.number()).number("ExitCode")).isZero();
    assertThat(Machine.isAlive(nested.pid())).isFalse();
    assertThat(agent.state().resolve("execute")).isEmptyDirectory();
    assertThat(agent.job("", "cat $JOBFEATURES/grace_secs_job").run().out()).isEqualTo("7\n");
  }

  private List<String> holdings() {
    List<String> names = List.of("ClusterId", "JobStatus", "Owner", "RemoteHost", "RequestMemory");
    return agent.jobs().stream()
        .map((Ad job) -> names.stream().map(job::value).toList().toString())
        .toList();
  }
}
