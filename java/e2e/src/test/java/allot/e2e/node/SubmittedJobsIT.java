package allot.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Await;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Product;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Submitted jobs under a real systemd and logind, and for accounts that change meanwhile. */
@Tag("systemd")
class SubmittedJobsIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static final String UNIT = "allot-under-test";

  private static Node node;

  @BeforeAll
  static void start() {
    node = new Node(SANDBOX);
    String command =
        "%1$s agent --config %2$s --socket %3$s/socket --state %3$s/state"
            .formatted(Product.ALLOT, SANDBOX.file("conf", "NUM_CPUS = 2\n"), SANDBOX.directory());
    Machine.write(
        Path.of("/run/systemd/system", UNIT + ".service"),
        Machine.read(Product.SOURCE.resolve("cgroups/allot.service"))
            .replace("/usr/bin/allot agent", command));
    node.root("systemctl daemon-reload; systemctl start " + UNIT);
  }

  @AfterAll
  static void stop() {
    node.root("systemctl stop " + UNIT);
  }

  /**
   * A script of root's, in which {@code as USER COMMAND...} has the user's groups of the moment.
   */
  private static Result root(String script) {
    return node.root(
        """
        export PATH=%s/bin:$PATH ALLOT_SOCKET=%s/socket
        as() { u=$1; shift; setpriv --reuid $u --regid $(id -g $u) --init-groups "$@"; }
        %s
        """
            .formatted(Product.HOME, SANDBOX.directory(), script));
  }

  private static String awaitText(String name) {
    Path file = SANDBOX.work().resolve(name);
    return Await.value(
        name, () -> Files.exists(file) ? Files.readString(file) : "", text -> text.endsWith("\n"));
  }

  @Test
  void aJobHasNothingOfTheUnitsAndOutlastsItsRestartAndStop() {
    SANDBOX.script(
        "job",
        """
        env | grep -E '^(INVOCATION_ID|NOTIFY_SOCKET|WATCHDOG_|JOURNAL_STREAM|LISTEN_|SYSTEMD_)'
        grep invocation_id /proc/keys
        echo $PPID >>wrapper; until [ -e end ]; do sleep 1; done; exit 7
        """);
    String number = root("as nobody allot submit -o log -- ../job").out().strip();
    long wrapper = Long.parseLong(awaitText("wrapper").strip());
    assertThat(Machine.cgroupOf(wrapper)).hasFileName("allot-wrappers");

    root("systemctl restart %1$s; systemctl stop %1$s".formatted(UNIT));
    assertThat(Machine.isAlive(wrapper)).isTrue();
    Machine.write(SANDBOX.work().resolve("end"), "");
    Await.until("the wrapper to end", () -> !Machine.isAlive(wrapper));
    root("systemctl start " + UNIT);

    String history = "allot history --af ExitCode NumJobStarts -- " + number;
    Await.value("its status", () -> root(history).out(), "7 1\n"::equals);
    assertThat(SANDBOX.work().resolve("log")).isEmptyFile();
    assertThat(awaitText("wrapper")).hasLineCount(1);
  }

  @Test
  void whatAnAccountHasLostIsNotGivenBack() {
    String reasons =
        root("""
            groupadd lost; groupadd held; useradd -G lost,held stays
            useradd -u 3201 leaves; useradd -u 3202 replaced
            jobs=$(for user in stays leaves replaced; do as $user allot submit --hold -o $user -- id -Gn; done)
            gpasswd -d stays lost >&2; userdel leaves; userdel replaced; useradd -u 3202 heir
            allot release $jobs >&2; allot wait $jobs >&2 || true
            allot history --af EndReason -- $jobs
            """)
            .out();

    assertThat(awaitText("stays")).isEqualTo("stays held\n");
    assertThat(reasons).contains("leaves no longer exists", "now belongs to heir");
    assertThat(SANDBOX.work().resolve("leaves")).doesNotExist();
    assertThat(SANDBOX.work().resolve("replaced")).doesNotExist();
  }

  @Test
  void aPersonalAgentAndItsJobsOutlastTheSessionThatStartedIt() {
    root(
        """
        useradd -m -u 3203 pia
        printf '[Login]\\nKillUserProcesses=yes\\n' >/etc/systemd/logind.conf
        systemctl restart systemd-logind
        """);
    login(
        """
        first=$(allot submit -o first -- sh -c 'until [ -e attached ]; do sleep 1; done')
        allot submit --after $first -o second -- sh -c 'echo $ALLOT_CGROUP'
        until [ -e first ] && [ -e /var/lib/systemd/linger/pia ]; do sleep 1; done
        """);
    Await.until("the session to end", () -> !root("loginctl list-sessions").out().contains("pia"));

    assertThat(login("allot attach 1 cat /proc/self/cgroup && touch attached").out())
        .contains("/user@3203.service/", "/job\n");
    assertThat(awaitText("second")).contains("/user@3203.service/", "/slot1_2");
    Await.until("lingering to end", () -> Files.notExists(Path.of("/var/lib/systemd/linger/pia")));
  }

  private static Result login(String script) {
    String path = "PATH=" + Product.HOME + "/bin:$PATH; ";
    return node.command("su", "pia", "-c", path + script)
        .unset("ALLOT_RUNTIME_DIR")
        .run()
        .succeeded();
  }
}
