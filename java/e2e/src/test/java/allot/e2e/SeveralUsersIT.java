package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Command;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A root agent serves everyone, and believes only the kernel about who is calling. */
@NeedsRoot
class SeveralUsersIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void startAgent() {
    agent =
        SANDBOX
            .agent(
                "NUM_CPUS = 4",
                "MEMORY = 4096",
                "ADMINISTRATORS = nobody",
                "SETTABLE_ATTRS_ADMINISTRATOR = threshold",
                "START = TARGET.RequestCpus < 4 || TARGET.Owner == \"root\"")
            .start();
  }

  private static Job holdAs(User user) {
    return Job.start(agent.allot("run").as(user)).awaitStart();
  }

  private static Result cancel(Job job, User by) {
    return agent.allot("cancel", Long.toString(job.number())).as(by).run();
  }

  @Test
  void aJobRunsAsItsCaller() {
    assertThat(agent.job("", "id -u").as(User.OTHER).run().lines()).containsExactly("65533");

    Job job = holdAs(User.ORDINARY);
    assertThat(agent.jobs().get(0).text("Owner")).isEqualTo("nobody");
    assertThat(agent.slot(job.slot()).text("RemoteOwner")).startsWith("nobody");
  }

  @Test
  void onlyItsOwnerOrAnAdministratorMayCancelAJob() {
    Job spared = holdAs(User.ORDINARY);
    cancel(spared, User.OTHER).exited(125).said("nobody");
    spared.release();

    for (User by : List.of(User.OTHER, User.ORDINARY, User.SELF)) {
      Job job = holdAs(User.OTHER);
      cancel(job, by).succeeded();
      job.wrapper().awaitEnd().said("cancel");
      assertThat(Machine.isAlive(job.pid())).isFalse();
    }
  }

  @Test
  void onlyAnAdministratorMayTuneTheAgent() {
    for (String command : List.of("set threshold=1", "unset threshold", "reload")) {
      agent.allot(command.split(" ")).as(User.OTHER).run().exited(125).said("administrator");
    }
    assertThat(agent.slot("slot1").has("threshold")).isFalse();

    agent.allot("set", "threshold=2").as(User.ORDINARY).run().succeeded();
    assertThat(agent.slot("slot1").number("threshold")).isEqualTo(2);
    agent.allot("unset", "threshold").as(User.ORDINARY).run().succeeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"+Owner=\"root\"", "MY.owner=\"root\"", "+OWNER=strcat(\"ro\",\"ot\")"})
  void aRequestCannotForgeItsOwner(String line) {
    agent.job("--no-wait -c 4", "true").run().succeeded();

    Command forged = agent.job("--no-wait -c 4 -a " + line, "echo ran").as(User.OTHER);
    Result result = forged.env("USER", "root").env("LOGNAME", "root").run();
    assertThat(result.status()).as("%s", result).isIn(75, 125);
    assertThat(result.out()).isEmpty();
  }

  @Test
  void theAgentReadsNoFileOnACallersBehalf() {
    Path secret = SANDBOX.home(User.SELF).resolve("secret.sub");
    Machine.write(secret, "the password is swordfish\n");

    Result result = agent.job("-f " + secret, "true").as(User.OTHER).run();
    assertThat(result.exited(125).said("denied").err()).doesNotContain("swordfish");
  }

  @Test
  void anOrdinaryUsersAgentServesNoOtherUser() {
    Agent own = SANDBOX.agent().as(User.ORDINARY).start();

    own.job("", "true").run().succeeded();
    assertThat(own.job("", "echo ran").as(User.OTHER).run().exited(125).out()).isEmpty();
  }
}
