package allot.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.History;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a user says never stands for who they are, and what they write is never obeyed. */
@NeedsRoot
class TrustIT {
  private static final String AWKWARD = "a\u001b[2J\u009b\r\nOwner = \"root\"\n];\\\"%s{}\u202e";
  private static final String OBEYED = "[\\x00-\\x09\\x0b-\\x1f\\x7f-\\x9f\\u202e]";

  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void startAgent() {
    agent = SANDBOX.agent("NUM_CPUS = 2", "MEMORY = 1024").start();
  }

  /** Records can be read by all, so the token is no secret. Even root is not the wrapper. */
  @Test
  void aJobsOwnTokenEndsItOnlyFromItsWrapper() {
    Job job = Job.start(agent.allot("run").as(User.OTHER)).awaitStart();
    String record = Machine.read(agent.state().resolve("records/" + job.number()));
    String token = record.split("Token = \"")[1].split("\"")[0];

    agent.ask(
        Message.fromClient("finish").add("job", job.number()).add("token", token).add("exit", 0));
    assertThat(agent.slot(job.slot()).text("Activity")).isEqualTo("Busy");
    job.release();
  }

  @Test
  void aRequestMovesItsSenderWhateverProcessItNames() {
    Job bystander = Job.start(agent.allot("run").as(User.ORDINARY)).awaitStart();
    Path home = Machine.cgroupOf(bystander.pid());
    String forged = "-a +Pid=%d -a +JobPid=%1$d -a +ClusterId=%d";

    Job job =
        new Job(
            agent
                .job(forged.formatted(bystander.pid(), bystander.number()), Job.HOLD)
                .env("ALLOT_JOB", Long.toString(bystander.number()))
                .env("ALLOT_CGROUP", bystander.cgroup().toString())
                .as(User.OTHER)
                .start());
    assertThat(job.number()).isNotEqualTo(bystander.number());
    assertThat(job.cgroup().getParent()).isEqualTo(bystander.cgroup().getParent());
    job.release();
    assertThat(Machine.cgroupOf(bystander.pid())).isEqualTo(home);
    bystander.release();
  }

  @Test
  void anotherUserCannotLeaveAnExitStatusForAJob() {
    Job job = Job.start(agent.allot("run").as(User.ORDINARY)).awaitStart();
    String token =
        Machine.read(agent.state().resolve("records/" + job.number()))
            .replaceFirst("(?s).*Token = \"(\\w+)\".*", "$1");
    Path forged = agent.state().resolve("exits/1." + job.number() + "." + token + ".exit.0");
    SANDBOX.command("touch", forged.toString()).as(User.OTHER).run().succeeded();

    agent.kill();
    job.wrapper().signal("KILL").finish();
    agent.start();

    assertThat(History.await(agent, job.number()).has("ExitCode")).isFalse();
  }

  @Test
  void anotherUserCannotWriteAJobsFilesOrCgroup() {
    Job job = Job.start(agent.allot("run").as(User.ORDINARY)).awaitStart();
    String writable = "find %s %s -writable".formatted(agent.state(), job.cgroup());

    assertThat(SANDBOX.shell(writable).run().lines()).as("by root").isNotEmpty();
    Path exits = agent.state().resolve("exits");
    assertThat(SANDBOX.shell(writable).as(User.OTHER).run().lines()).containsOnly(exits.toString());
  }

  @Test
  void onlyAnAdministratorMayDrainOrReserve() {
    for (String command :
        List.of(
            "drain",
            "drain --cancel",
            "reserve -c 2 --for nobody --from +1 --to +1h",
            "reserve --cancel 1")) {
      agent.allot(command.split(" ")).as(User.OTHER).run().exited(125).said("administrator");
    }
    agent.job("--no-wait -c 2", "true").run().succeeded();
  }

  @Test
  void aCommandLineStaysTextInAdsJsonTheLogAndTheTerminal() throws Exception {
    String name = "n\u001b[31m\u202e\"x";
    Job job =
        new Job(
            agent
                .allot("run", "--usage", "--name", name, "--", "sh", "-c", Job.HOLD, AWKWARD)
                .as(User.OTHER)
                .start());
    Path adFile = agent.state().resolve("jobs/" + job.number() + "/.job.ad");
    Ad sent = agent.jobs().get(0);
    Ad stored = new Ad(ClassAd.parseLong(Machine.read(adFile)));
    JsonNode json = new ObjectMapper().readTree(agent.allot("queue", "--json").run().out()).get(0);

    assertThat(sent.text("JobBatchName")).isEqualTo(name);
    assertThat(json.get("JobBatchName").asText()).isEqualTo(name);
    assertThat(List.of(sent.text("Owner"), stored.text("Owner"), json.get("Owner").asText()))
        .containsOnly("65533");
    for (String command :
        List.of("queue", "queue --long", "queue --af JobBatchName Args", "status")) {
      assertIsText(command, agent.allot(command.split(" ")).run().succeeded().out());
    }

    assertIsText("--usage", job.wrapper().finish().succeeded().err());
    Await.until("the job's line", () -> agent.log().contains("job " + job.number() + " of"));
    assertIsText("history", agent.allot("history").run().succeeded().out());
    for (String option : List.of("-G", "-r", "-m", "--requirements", "-a", "--wait")) {
      assertIsText(option, agent.allot("run", option, AWKWARD, "true").run().exited(125).err());
    }
    assertIsText("the log", agent.log());
  }

  private static void assertIsText(String source, String output) {
    assertThat(output)
        .as(source)
        .doesNotContainPattern(OBEYED)
        .doesNotContain("\nOwner = \"root\"");
  }
}
