package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What one user can learn of another's command line. */
@NeedsRoot
class PrivacyIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private static String asked(Agent agent, User user, String... command) {
    return agent.allot(command).as(user).run().succeeded().out();
  }

  @Test
  void othersSeeArgumentsOnlyWhilePsShowsThem() {
    Agent agent =
        sandbox.agent("NUM_CPUS = 2", "MEMORY = 1024", "START = size(TARGET.Args) > 20").start();
    String script = "echo up; while sleep 0.1; do :; done";
    Running shown = agent.allot("run", "sh", "-c", script, "shown-word").as(User.ORDINARY).start();
    Await.until("the first job", () -> shown.out().contains("up"));
    Running gone =
        agent
            .allot("run", "sh", "-c", "exec sh -c '" + script + "'", "gone-word")
            .as(User.ORDINARY)
            .start();
    Await.until("the second job", () -> gone.out().contains("up"));

    assertThat(asked(agent, User.OTHER, "queue", "-l"))
        .contains("shown-word")
        .doesNotContain("gone-word");
    assertThat(asked(agent, User.ORDINARY, "queue", "-l")).contains("gone-word");

    agent.allot("run", "--no-wait", "true", "a-word").run().said("TARGET.Args is not shown");

    agent.ask(Message.fromClient("cancel").add("job", 2));
    gone.awaitEnd();

    assertThat(asked(agent, User.OTHER, "history", "-l"))
        .contains("Cmd = \"sh\"")
        .doesNotContain("gone-word");
    assertThat(asked(agent, User.ORDINARY, "history", "-l")).contains("gone-word");
    assertThat(agent.ask(Message.fromClient("history")).all("ad").toString()).contains("gone-word");
    String search = "grep -rlsE 'ClusterId|-word' " + agent.state();
    assertThat(agent.shell(search).as(User.OTHER).run().out()).contains(".job.ad");
    assertThat(agent.shell(search.replace("ClusterId|", "")).as(User.OTHER).run().out()).isEmpty();
    assertThat(agent.log()).doesNotContain("-word");
  }
}
