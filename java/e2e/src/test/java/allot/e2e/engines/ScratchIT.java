package allot.e2e.engines;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Result;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Scratch directories where disk is watched. An ordinary user's agent never has quotas. */
class ScratchIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();

  private static Agent agent;
  private static Path execute;

  @BeforeAll
  static void start() {
    execute = SANDBOX.work().resolve("execute");
    agent = SANDBOX.agent("NUM_CPUS = 4", "EXECUTE = " + execute).as(User.ORDINARY).start();
    agent.job("-d 1M", "true").run().succeeded();
  }

  @AfterEach
  void nothingIsLeft() {
    agent.awaitIdle();
    Await.value("EXECUTE to be empty", () -> List.of(execute.toFile().list()), List::isEmpty);
  }

  private static String write(int mib) {
    return "head -c " + mib + "M /dev/zero >\"$TMPDIR/data\"; ";
  }

  @Test
  void theLevelIsLoggedAndShownWithItsReason() {
    assertThat(agent.log()).contains("disk watched", "only root can set quotas");
    assertThat(agent.allot("status").run().out()).contains("disk watched");
    assertThat(agent.allot("doctor").run().out()).contains("disk: watched", "only root can set");
  }

  @Test
  void aJobOverItsDiskIsKilledAndOneWithinItIsNot() {
    Running within = agent.job("-d 8M", write(6) + "cat").start();
    Await.until(
        "its count", () -> agent.jobs().stream().anyMatch(job -> job.number("DiskUsage") >= 6144));

    agent.job("-d 4M", write(6) + "cat").start().awaitEnd().exited(137).said("4 MiB", "-d");

    within.finish().succeeded();
  }

  @Test
  void aJobMayWriteAllThatItAskedFor() {
    agent.job("-d 1M", write(1) + "sleep 2.5").run().succeeded();
  }

  @Test
  void aDeletedFileCountsWhileItIsOpen() {
    String script = "cd $TMPDIR; exec 3>data; rm data; head -c 6M /dev/zero >&3; cat";

    agent.job("-d 4M", script).start().awaitEnd().exited(137).said("writing more than");
  }

  @Test
  void aSubSlotCountsAgainstItsParentAndDiesBeforeIt() {
    String child = "allot run -d 8M -- sh -c '" + write(6) + "cat'; echo $?";

    Result pilot = agent.job("-d 8M", write(6) + child).start().awaitEnd();

    assertThat(pilot.succeeded().said("the enclosing slot1_", "8 MiB").lines()).endsWith("137");
  }

  @Test
  void aSubSlotOverItsOwnDiskDiesAlone() {
    String child = "allot run -d 4M -- sh -c '" + write(12) + "cat'; echo $?";

    Result pilot = agent.job("-d 8M", child).start().awaitEnd();

    assertThat(pilot.succeeded().said("more than its 4 MiB").lines()).endsWith("137");
  }

  @Test
  void removalTakesDeepClosedTreesAndFollowsNoLink() {
    Path kept = SANDBOX.work().resolve("kept");
    String script =
        """
        set -e; mkdir "$KEPT"; echo precious >"$KEPT/file"; cd "$TMPDIR"
        ln -s "$KEPT" link; ln "$KEPT/file" hard; mkfifo fifo; touch "$(printf 'odd\\n\\377')"
        mkdir -p "$(seq -s / 3000)"; chmod 0 1/2/3 1 .
        """;

    agent.job("-d 100M", script).env("KEPT", kept.toString()).run().succeeded();
    agent.job("-d 1M", "rmdir $TMPDIR && ln -s " + kept + " $TMPDIR").run().succeeded();

    assertThat(kept.resolve("file")).hasContent("precious");
  }

  /** Anywhere else they would be neither counted against that job nor removed with it. */
  @Test
  void anAgentInsideAJobPutsScratchDirectoriesInThatJobs() {
    String script = "echo $TMPDIR; allot agent -- allot run -d 1M printenv TMPDIR";

    List<String> lines = agent.job("-m 512M -d 10M", script).run().succeeded().lines();

    assertThat(lines).hasSize(2);
    assertThat(lines.get(1)).startsWith(lines.get(0) + "/");
  }

  @Test
  @NeedsRoot
  void aRootAgentRefusesAnExecuteThatAnotherUserCouldSwap() {
    Path theirs = SANDBOX.home(User.ORDINARY).resolve("execute");
    Path open = SANDBOX.work().resolve("open");

    SANDBOX.agent("EXECUTE = " + theirs).command().run().exited(125).said("EXECUTE", "uid 65534");
    SANDBOX.agent("EXECUTE = " + open).command().run().exited(125).said("other users can write");

    assertThat(theirs).doesNotExist();
  }
}
