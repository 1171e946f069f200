package allot.e2e.resizing;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.History;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Suspending and updating running jobs, and memory that follows use, at any level. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Resizing {
  /** Holds as many MiB as each line of its input says, and then prints that line. */
  static final String HOG =
      """
      $| = 1; print "holding $ENV{ALLOT_JOB} $ENV{ALLOT_SLOT} $$ $ENV{ALLOT_CGROUP}\\n";
      while (<STDIN>) {
        vec($held[@held], (4 << 20) - 1, 8) = 1 while 4 * @held < $_;
        undef $held[-1], pop @held while 4 * @held > $_;
        print "has $_";
      }
      """;

  @RegisterExtension final Sandbox sandbox = new Sandbox();
  Agent agent;

  abstract Agent start(Agent configured);

  @BeforeAll
  void startAgent() {
    agent = start(sandbox.agent("NUM_CPUS = 2", "MEMORY = 768", "KILLING_TIMEOUT = 60"));
  }

  Job hog(String... options) {
    return new Job(agent.allot("run").with(options).with("--", "perl", "-e", HOG).start())
        .awaitStart();
  }

  static void grow(Job hog, int mib) {
    hog.wrapper().type(mib + "\n").awaitOut("has " + mib + "\n");
  }

  /** A watched job grows before it is booked, and until then another can be given that room. */
  void growAndBook(Job hog, int mib) {
    grow(hog, mib);
    Await.until("its booking", () -> ad(hog).number("MemoryProvisioned") >= mib);
  }

  Ad ad(Job job) {
    return agent.jobs().stream()
        .filter(ad -> ad.number("ClusterId") == job.number())
        .findFirst()
        .orElseThrow();
  }

  Result tell(String command, Job job, String... options) {
    return agent.allot(command, Long.toString(job.number())).with(options).run();
  }

  @Test
  void aSuspendedJobStandsStillPastItsLimitAndARestart() {
    Job job = hog("-m", "128");
    tell("suspend", job).succeeded();
    job.wrapper().type("8\n");
    long limit = agent.slot(job.slot()).number("TotalJobRunTime") + 4;
    Message update = Message.fromClient("update").add("job", job.number());
    assertThat(agent.ask(update.add("option", "time=" + limit)).all("message")).isEmpty();
    agent.kill();
    agent.start();
    Await.pause(4500);

    assertThat(ad(job).text("JobState")).isEqualTo("Suspended");
    assertThat(job.wrapper().out()).doesNotContain("has 8");
    tell("resume", job).succeeded();
    job.wrapper().awaitOut("has 8").awaitEnd().exited(124).said("time limit");
    Ad record = History.await(agent, job.number());
    assertThat(record.number("CumulativeSuspensionTime")).isGreaterThanOrEqualTo(4);
  }

  @Test
  void aCancelThawsASuspendedJobAndItsSubJob() {
    String payload = "trap 'echo saved; exit' TERM; echo ready; while :; do sleep 0.1; done";
    Running job =
        agent
            .job("-m 256", "echo $ALLOT_JOB; allot run -m 64 -- sh -c \"$0\"")
            .with(payload)
            .start();
    String number = job.awaitOut("ready").awaitLines(1).get(0);
    agent.allot("suspend", number).run().succeeded();
    Await.value(
        "both to stop",
        agent::jobs,
        jobs -> jobs.stream().allMatch(ad -> ad.number("JobStatus") == 7));
    agent.allot("cancel", number).run().succeeded();
    assertThat(job.awaitEnd().out()).contains("saved");
  }

  @Test
  void aSignalToItsWrapperEndsASuspendedJob() {
    String payload = "trap 'echo saved; exit' TERM; echo $ALLOT_JOB; while :; do sleep 0.1; done";
    Running job = agent.job("-m 64", payload).start();
    agent.allot("suspend", job.awaitLines(1).get(0)).run().succeeded();
    Result end = job.signal("TERM").awaitEnd().said("while suspended");
    assertThat(end.out()).contains("saved");
  }

  @Test
  void anUpdateHoldsAtOnceAndAfterARestartAndNeverKills() {
    Job job = hog("-c", "1", "-m", "128", "-t", "1h");
    tell("update", job, "-c", "2", "-m", "512M", "-t", "3h").succeeded();
    assertThat(Machine.affinity(job.pid()).size()).isEqualTo(2);
    Path files = agent.state().resolve("jobs/" + job.number());
    assertThat(Machine.read(files.resolve(".machine.ad"))).contains("\nMemory = 512");
    assertThat(Machine.read(files.resolve("wall_limit_secs"))).isEqualTo("10800");
    grow(job, 200);
    agent.kill();
    agent.start();

    assertThat(agent.slot("slot1").number("Memory")).isEqualTo(256);
    assertThat(ad(job).number("MaxRuntime")).isEqualTo(10_800);
    tell("update", job, "-c", "1", "-m", "128").exited(125).said("it uses");
    assertThat(ad(job).number("CpusProvisioned")).isEqualTo(2);
    grow(job, 0);
    tell("update", job, "-c", "1", "-m", "128").succeeded();
    assertThat(Machine.affinity(job.pid()).size()).isEqualTo(1);
    job.wrapper().type("300\n").awaitEnd().exited(137).said("128 MiB");
  }

  @Test
  void aJobWithNoRoomPausesUntilAFixedJobEnds() {
    Job fixed = hog("-m", "512");
    Job follower = hog("-m", "64..768", "--name", "pauses");
    follower.wrapper().type("300\n");
    Await.until("the pause", () -> ad(follower).has("SuspendReason"));

    assertThat(agent.allot("queue").run().out()).contains("paused until there is memory");
    grow(fixed, 480);
    fixed.release();
    grow(follower, 500);
    grow(follower, 4);
    Await.until("its booking to fall", () -> ad(follower).number("MemoryProvisioned") < 256);
    follower.release();
  }

  @Test
  void ofTwoThatCannotBothFitTheYoungerGivesWay() {
    Job older = hog("-m", "auto", "--name", "older");
    growAndBook(older, 300);
    Job younger = hog("-m", "auto", "--name", "younger");
    growAndBook(younger, 200);
    younger.wrapper().type("600\n");
    Await.until("the pause", () -> ad(younger).has("SuspendReason"));
    older.wrapper().type("600\n");

    younger.wrapper().awaitEnd().exited(75).said("least to lose");
    older.wrapper().awaitOut("has 600");
    older.release();
  }

  @Test
  void aJobThatPassesItsCeilingIsKilled() {
    hog("-m", "32..256").wrapper().type("400\n").awaitEnd().exited(137).said("256 MiB");
  }

  @Test
  void adviceCoversASpikeBetweenSamples() {
    String spike = "perl -e 'vec($x, 180 << 20, 8) = 1'";
    agent.job("--usage -m 512 --name spiky", spike).run().succeeded().said("-m 256M");
  }
}
