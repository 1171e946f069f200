package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What {@code allot agent -- SCRIPT} does about the jobs that SCRIPT leaves. */
class CommandAgentIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private Running serve(String script) {
    Path config = sandbox.file("allot.conf", "NUM_CPUS = 1\nMEMORY = 1024\n");
    return sandbox
        .allot("agent", "--config", config.toString(), "--", "sh", "-ec", script)
        .env("CONF", config.toString())
        .in(sandbox.work())
        .start();
  }

  @Test
  void anEmptyCommandStartsNoAgent() {
    sandbox.allot("agent", "--").run().exited(125).said("no command");
  }

  @Test
  void itWaitsForSubmittedJobsAndFailsForOneThatCanNeverRun() {
    Running agent =
        serve(
            """
            allot run --detach -m 128M -- sh -c 'until [ -e go ]; do sleep 0.1; done'
            printf 'executable = /bin/touch\\narguments = ran\\nrequest_memory = 128\\nqueue\\n' >sub
            allot submit sub
            allot run --detach -m 1G -- true
            echo 'MEMORY = 512' >>"$CONF"
            allot reload
            """);
    agent.awaitErr("waiting for");
    sandbox.shell("touch go").in(sandbox.work()).run().succeeded();

    agent.awaitEnd().exited(125).said("stopping job 3", "Memory");
    assertThat(sandbox.work().resolve("ran")).exists();
  }

  @Test
  void aSignalDuringTheWaitStopsTheJobsWithTheirGrace() {
    Running agent =
        serve(
            """
            allot run --detach -- sh -c 'trap "sleep 0.3; touch saved; exit" TERM; touch up; while :; do sleep 0.1; done'
            allot run --detach -- touch ran
            until [ -e up ]; do sleep 0.1; done
            """);

    agent.awaitErr("waiting for 2").signal("TERM").awaitEnd().exited(143).said("jobs 1, 2");
    assertThat(sandbox.work().resolve("saved")).exists();
    assertThat(sandbox.work().resolve("ran")).doesNotExist();
  }

  @Test
  void neitherItNorSubmitKeepsAValueInItsCommandLine() {
    String script =
        """
        mkfifo sub; allot submit sub b=$A & exec 3>sub
        cat /proc/$PPID/cmdline /proc/$!/cmdline | tr -s '\\0' ' '
        printf 'executable = /bin/touch\\narguments = $(b)\\nqueue\\n' >&3; exec 3>&-; wait
        """;
    Path file = sandbox.file("script", script);

    String shown =
        sandbox
            .allot("agent", "--", "env", "A=hush", "sh", file.toString())
            .in(sandbox.work())
            .run()
            .succeeded()
            .out();

    assertThat(shown).contains("env A= sh " + file, "submit sub b= ").doesNotContain("hush");
    assertThat(sandbox.work().resolve("hush")).exists();
  }
}
