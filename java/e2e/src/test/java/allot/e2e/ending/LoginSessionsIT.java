package allot.e2e.ending;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Product;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Jobs of a user who logs in through PAM, under a real logind and the user's own systemd. */
@Tag("systemd")
class LoginSessionsIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();

  private static final String SCOPE = "systemd-run -q --user --scope ";
  private static final Path LINGER = Path.of("/var/lib/systemd/linger/lena");
  private static Agent agent;

  @BeforeAll
  static void start() {
    assertThat(Path.of("/run/guest")).as("the guest, since this adds a user").isDirectory();
    SANDBOX
        .shell(
            """
            set -e
            useradd -m -u 3100 lena
            printf '[Login]\\nKillUserProcesses=yes\\nUserStopDelaySec=8\\n' >/etc/systemd/logind.conf
            systemctl restart systemd-logind
            """)
        .run()
        .succeeded();
    agent = SANDBOX.agent("NUM_CPUS = 2", "KILLING_TIMEOUT = 5").start();
  }

  private static Command login(String script) {
    String path = "PATH=" + Product.HOME + "/bin:$PATH; ";
    return SANDBOX
        .command("su", "lena", "-c", path + script)
        .env("ALLOT_SOCKET", agent.socket().toString());
  }

  @Test
  void aProcessInAScopeOfItsOwnSharesTheJobsLimitsSignalsAndEnd() {
    String widen =
        "taskset -pc 0,1 $$ >/dev/null; until grep -qx Cpus_allowed_list:.. /proc/$$/status;"
            + " do sleep 0.1; done; grep -o run-.*scope /proc/self/cgroup";
    String hog = "{ head -c 400M /dev/zero && sleep 600; } | tail";
    String script =
        """
        allot run -c 1 -m 128M -- SCOPE sh -c "$WIDEN; $HOG"; echo $?
        allot run -t 4 -- SCOPE sleep 600; echo $?
        allot run -- sh -c '(SCOPE sh -c "echo \\$\\$; exec sleep 600 >&-" &) | head -n 1'
        """;

    Result result =
        login(script.replace("SCOPE ", SCOPE)).env("WIDEN", widen).env("HOG", hog).run();

    result.succeeded().said("out of memory", "time limit", "left");
    assertThat(result.lines().get(0)).endsWith(".scope");
    assertThat(result.lines().subList(1, 3)).containsExactly("137", "124");
    assertThat(Machine.isAlive(Long.parseLong(result.lines().get(3)))).isFalse();
  }

  @Test
  void runningAndWaitingJobsOutlastALogoutWithTheirSharedMemory() {
    String script =
        """
        echo kept >/dev/shm/lena
        nohup allot run -c 2 -- sh -c 'touch up; until [ -e go ]; do sleep 1; done' >/dev/null 2>&1 &
        until [ -e up ]; do sleep 0.2; done
        allot run -q --detach --output result -- sh -c 'cat /dev/shm/lena; ls -d $XDG_RUNTIME_DIR'
        """;
    login(script).run().succeeded();

    Await.until("the user to linger", () -> Files.exists(LINGER));
    Await.pause(10_000);
    assertThat(agent.jobs()).hasSize(2);
    Machine.write(SANDBOX.work().resolve("go"), "");
    agent.awaitIdle();

    assertThat(Machine.read(SANDBOX.work().resolve("result"))).isEqualTo("kept\n/run/user/3100");
    Await.until(
        "logind to clear up after the last job", () -> Files.notExists(Path.of("/dev/shm/lena")));
    assertThat(LINGER).doesNotExist();
  }
}
