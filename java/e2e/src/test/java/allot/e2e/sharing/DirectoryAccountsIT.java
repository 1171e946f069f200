package allot.e2e.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.Job;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Product;
import allot.e2e.harness.Sandbox;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The users of native/faults/directory.c. */
@NeedsRoot
class DirectoryAccountsIT {
  private static final long FIRST_LAST = 3001;
  private static final long ANA = 3002;
  private static final long OTHER_ANA = 3003;
  private static final long BO = 3_000_000_000L;
  private static final long CY = 3005;
  private static final long CONTAINER = 3_999_999_999L;

  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private Agent agent;

  @BeforeEach
  void start() {
    String library = Product.SOURCE.resolve("java/e2e/target/faults/directory.so").toString();
    String state = sandbox.file("directory", "up").toString();
    agent =
        sandbox
            .agent(
                "NUM_CPUS = 4",
                "USER_CPUS_QUOTA_First.Last = 1",
                "USER_CPUS_QUOTA_CORP_ana = 1",
                "USER_CPUS_QUOTA_bo_corp.example = 1",
                "USER_CPUS_QUOTA_cy_de_wit = 1",
                "GROUP_MEMBERS_staff = @domain users",
                "ADMINISTRATORS = CORP\\ana, cy de wit")
            .startedWith(command -> command.env("LD_PRELOAD", library).env("FAKE_DIRECTORY", state))
            .start();
  }

  private Command as(long uid, String... arguments) {
    return sandbox
        .command("setpriv", "--reuid=" + uid, "--regid=" + uid, "--clear-groups", "allot")
        .with(arguments)
        .env("ALLOT_SOCKET", agent.socket().toString());
  }

  private void restartWithDirectory(String state) {
    agent.kill();
    sandbox.file("directory", state);
    agent.start();
  }

  private void awaitStored(String name) {
    Await.until(
        name + " to be stored",
        () ->
            Files.exists(agent.state().resolve("accounts"))
                && Files.readString(agent.state().resolve("accounts")).contains(name));
  }

  @Test
  void quotasAndListsHoldForADirectorysNamesAndIds() {
    for (long uid : new long[] {FIRST_LAST, ANA, OTHER_ANA, BO, CY}) {
      as(uid, "run", "-G", "staff", "true").run().succeeded();
      as(uid, "run", "-c", "2", "true").run().exited(125).said("quota");
    }
    as(CONTAINER, "run", "-c", "2", "true").run().succeeded();
    as(CONTAINER, "run", "-G", "staff", "true").run().exited(125).said("3999999999 is not");
    as(CY, "reload").run().succeeded();
    as(OTHER_ANA, "reload").run().exited(125);
    assertThat(agent.self().value("Faults").toString()).contains("ana and corp_ana");
    assertThat(
            as(BO, "run", "--disk", "1M", "sh", "-c", "stat -c %u:%g $_CONDOR_SCRATCH_DIR")
                .run()
                .succeeded()
                .out())
        .isEqualTo("3000000000:3000000100\n");

    Job large = Job.start(as(BO, "run")).awaitStart();
    Job slashed = Job.start(as(ANA, "run")).awaitStart();
    restartWithDirectory("up");
    as(BO, "run", "--no-wait", "true").run().exited(75).said("user bo@corp.example");
    as(ANA, "run", "--no-wait", "true").run().exited(75).said("user CORP\\ana");
    large.release();
    slashed.release();
    assertThat(agent.allot("history", "--json").run().succeeded().out())
        .contains("3000000000", "CORP\\\\ana", "cy de wit");
  }

  @Test
  void quotasHoldForOldUsersAndNewOnesThroughAnOutageAndARestart() {
    as(BO, "run", "true").run().succeeded();
    awaitStored("bo@corp.example");

    for (String outage : new String[] {"failing", "hung", "empty"}) {
      restartWithDirectory(outage);
      as(BO, "run", "-c", "2", "true").run().exited(125).said("user bo@corp.example");
      as(BO, "run", "-G", "staff", "true").run().succeeded();
      if (!outage.equals("hung")) {
        as(OTHER_ANA, "run", "--no-wait", "-c", "2", "true").run().exited(75).said("go by user");
      }
    }

    Job waiting = Job.start(as(OTHER_ANA, "run", "-G", "staff"));
    waiting.wrapper().await("the reason", () -> waiting.wrapper().err().contains("directory"));
    sandbox.file("directory", "up");
    waiting.awaitStart().release();
  }

  @Test
  void anOutageDoesNotCountAsTheEndOfASubmittersAccount() {
    String number = as(BO, "submit", "--hold", "-o", "ran", "--", "id", "-u").run().out().strip();
    awaitStored("bo@corp.example");
    restartWithDirectory("empty");

    agent.shell("allot release %1$s && allot wait %1$s".formatted(number)).run().succeeded();
    assertThat(sandbox.work().resolve("ran")).hasContent(Long.toString(BO));
  }
}
