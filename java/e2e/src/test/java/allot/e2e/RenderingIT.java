package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.cli.Main;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.Job;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Result;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The commands that the agent runs, so that the caller starts no JVM. */
class RenderingIT {
  private static final String MACHINE = "NUM_CPUS = 2\nMEMORY = 1024";

  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void startAgent() {
    agent = SANDBOX.agent(MACHINE).start();
  }

  private static Command withoutJava(Command command) {
    return command.env("ALLOT_JAVA_OPTIONS", "-XX:+NoSuchFlag");
  }

  private static String inThisJvm(String... arguments) {
    StringWriter text = new StringWriter();
    System.setProperty("allot.socket", agent.socket().toString());
    try {
      Main.run(new PrintWriter(text), new PrintWriter(text), arguments);
    } finally {
      System.clearProperty("allot.socket");
    }
    return text.toString();
  }

  private static Message render(String... arguments) {
    return agent.ask(Message.fromClient("render").addAll("argument", List.of(arguments)));
  }

  @Test
  void theAgentPrintsWhatTheCallersOwnJvmWould() {
    Job running = agent.hold("-c", "2", "--name", "caf\u00e9\033[2J");
    Job waiting = agent.enqueue("-c", "1");
    for (String line :
        List.of(
            "status",
            "status slot1 --json",
            "status -af:h Name Cpus*2 --constraint Cpus>0",
            "queue",
            "queue --me -long",
            "queue --json " + (running.number() + 1),
            "queue --name nothing",
            "quota")) {
      String[] words = line.split(" ");
      // Times and use move on between the two.
      Await.value(
          "the same output from " + line,
          () -> {
            Result result = withoutJava(agent.allot(words)).run();
            return List.of(
                List.of(result.status(), result.out() + result.err()),
                List.of(0, inThisJvm(words)));
          },
          both -> both.get(0).equals(both.get(1)));
    }
    assertThat(withoutJava(agent.allot("queue")).run().out())
        .contains("caf")
        .doesNotContain("\033");
    running.release();
    waiting.awaitStart().release();
  }

  @Test
  void errorsComeFromTheCallersJvmAndAFullDiskIsReported() {
    agent.allot("status", "slot9").run().exited(125).said("there is no slot", "slot9");
    withoutJava(agent.shell("allot status >/dev/full"))
        .run()
        .exited(125)
        .said("cannot write the output: No space left on device");
  }

  @Test
  void theAgentOpensNoFileAndChangesNothing() {
    String file = SANDBOX.file("arguments", "--json").toString();
    assertThat(render("queue", "--json").kind()).isEqualTo("rendered");
    for (List<String> line :
        List.of(
            List.of("queue", "@" + file),
            List.of("explain", "-f", file),
            List.of("cancel", "--all"),
            List.of("queue", "--help"),
            List.<String>of())) {
      assertThat(render(line.toArray(String[]::new)).kind()).as("%s", line).isEqualTo("refused");
    }
  }

  @Test
  void outputFarLongerThanTheAdsIsLeftToTheCaller() {
    String wide = "[a = \"" + "x".repeat(500) + "\"; b = strcat(a" + ",a".repeat(99) + ")].b";
    String[] line = {"status", "-af", wide, wide, wide, wide, wide, wide};
    assertThat(render(line).text("message").orElse("")).contains("output is too long");
    assertThat(agent.allot(line).run().succeeded().out().length()).isGreaterThan(256 << 10);
  }

  @Test
  void soIsTheIndentationOfADeepAd() {
    String deep = "[a=".repeat(100) + "{" + "[b=1],".repeat(2000) + "1}" + "]".repeat(100);
    String job =
        agent.allot("submit", "--hold", "-a", "+Deep=" + deep, "--", "true").run().out().strip();

    assertThat(render("queue", "--json", job).text("message").orElse("")).contains("too long");
    assertThat(agent.allot("queue", "--json", job).run().succeeded().out()).contains("Deep");
    agent.allot("cancel", job).run().succeeded();
  }

  @Test
  void expressionsUseTheCallersTimeZone() {
    Command hour = agent.allot("status", "slot1", "-af", "formatTime(0, \"%H:%M\")");
    assertThat(hour.env("TZ", "Asia/Kolkata").run().succeeded().lines()).containsExactly("05:30");
  }

  @Test
  @NeedsRoot
  void anotherUsersArgumentsAreThoseThatTheCallerCanRead() {
    Running job = agent.allot("run", "sh", "-c", "echo up; read -r _; :", "a-word").start();
    job.awaitOut("up");
    Command queue = withoutJava(agent.allot("queue", "-af", "Cmd", "Args")).as(User.OTHER);
    assertThat(queue.run().succeeded().out()).contains("a-word");
    job.finish().succeeded();
  }

  @Test
  void waitRemembersAcrossPausesAndARestart() {
    Agent own = SANDBOX.agent(MACHINE).start();
    Job failing = new Job(own.job("-c 1", "echo 'holding '; cat; exit 3").start()).awaitStart();
    Job lasting = own.hold("-c", "1");
    Running plain = withoutJava(own.allot("wait", "1")).start();
    Running all = own.shell("exec script -qec 'allot wait --all' /dev/null").start();
    all.awaitOut("0 of 2 done, 2 running");

    failing.wrapper().finish().exited(3);
    assertThat(plain.awaitEnd().exited(1).out()).startsWith("job 1: ").contains("3");
    own.kill();
    all.awaitOut("lost the agent");
    own.start();
    lasting.release();
    assertThat(all.awaitEnd().exited(1).out()).contains("2 jobs: 1 succeeded");
  }
}
