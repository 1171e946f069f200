package allot.e2e.lending;

import static allot.e2e.harness.FakeGpus.uuid;
import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.FakeGpus;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.nio.file.Files;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Eight cards that are lent, left idle and taken back. */
class PreemptionIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static FakeGpus gpus;
  private static Agent agent;

  @BeforeAll
  static void start() {
    gpus = new FakeGpus(SANDBOX).withoutMig();
    agent = gpus.agent().start();
  }

  private static void configure(String... lines) {
    // With so long an interval, no test can pass by the scheduler's polling.
    agent.configure(
        gpus.knob(),
        "NUM_CPUS = 32\nMEMORY = 32768\nPOLLING_INTERVAL = 1h\nKILLING_TIMEOUT = 1h",
        String.join("\n", lines));
    agent.allot("reload").run().succeeded();
  }

  @AfterEach
  void empty() {
    agent.awaitIdle();
  }

  private static Job stubborn(String options) {
    return new Job(agent.job(options, "trap '' TERM; " + Job.HOLD).start()).awaitStart();
  }

  @Test
  void theYoungestJobOverItsQuotaGivesItsCardsBack() {
    configure("USER_GPUS_QUOTA = 2", "PREEMPTIBLE_OVER_QUOTA = true");
    Job older = agent.hold("-g", "4", "--preemptible");
    Job younger = agent.hold("-g", "4", "--preemptible");
    agent.job("-g 1 --no-wait", "true").run().exited(75).said("have to be stopped");
    assertThat(agent.allot("queue").run().out()).contains("preemptible");

    Job entitled = agent.hold("-g", "1");
    younger.wrapper().awaitEnd().exited(75).said("was preempted: job " + entitled.number());
    entitled.release();
    older.release();
  }

  @Tag("slow")
  @Test
  void aVictimGetsItsOwnSignalThenSigtermAndThenIsKilled() {
    configure("KILLING_TIMEOUT = 6");
    String script =
        "trap 'echo saving' USR1; trap 'echo asked' TERM; echo ready; while :; do sleep 9 & wait; done";
    Running victim = agent.job("-g 8 --preemptible --signal USR1@1", script).start();
    victim.awaitOut("ready");
    agent.job("-g 1", "true").run().succeeded();
    assertThat(victim.awaitEnd().exited(75).said("KILLING_TIMEOUT").out())
        .containsSubsequence("saving", "asked");
  }

  @Tag("slow")
  @Test
  void aRestartInTheGraceCostsNoFurtherVictim() {
    configure();
    Job spared = agent.hold("-g", "4", "--preemptible");
    Job victim = stubborn("-g 4 --preemptible");
    Job entitled = agent.enqueue("-g", "4");
    Await.until(
        "the stop", () -> agent.log().contains("job " + victim.number() + " was preempted"));
    agent.process().signal("TERM").awaitEnd();
    agent.start();

    victim.wrapper().finish().exited(75).said("was preempted");
    entitled.awaitStart().release();
    spared.release();
  }

  @Tag("slow")
  @Test
  void aVictimInItsRetirementTimeIsToldAndReprieved() {
    configure("MAXJOBRETIREMENTTIME = 600");
    Job victim = agent.hold("-g", "8", "--preemptible");
    Job waiting = agent.enqueue("-g", "1");
    victim.wrapper().awaitErr("will be preempted in");
    waiting.wrapper().signal("TERM").awaitEnd();
    victim.wrapper().awaitErr("may go on");
    victim.release();

    Job brief = agent.hold("-g", "8", "--preemptible", "-a", "max_job_retirement_time = 3");
    agent.job("-g 1", "true").run().succeeded();
    brief.wrapper().awaitEnd().exited(75);
  }

  @Tag("slow")
  @Test
  void aJobWhoseMemoryFollowsItsUseGrowsIntoWhatWasLent() {
    configure("MEMORY = 1024");
    Job lent = agent.hold("-m", "896M", "--preemptible");
    String hog = "head -c 200M /dev/zero | sort | { sleep 3; wc -c; }";
    agent.job("-m 128M..1G", hog).run().succeeded();
    lent.wrapper().awaitEnd().exited(75).said("was preempted");
  }

  @Test
  void aSubmittedJobWaitsAgainAndRunsUnderItsNumber() {
    configure();
    String script = "echo attempt of $ALLOT_JOB; [ -e again ] || { touch again; exec sleep 999; }";
    String number =
        agent
            .allot("submit", "-g", "8", "--preemptible", "-o", "log", "--", "sh", "-c", script)
            .run()
            .succeeded()
            .out()
            .strip();
    Await.until("its start", () -> Files.exists(SANDBOX.work().resolve("again")));
    Job entitled = agent.hold("-g", "1");
    Await.until("it to wait again", () -> agent.waiting().size() == 1);
    entitled.release();

    agent.allot("wait", number).run().succeeded();
    assertThat(Machine.read(SANDBOX.work().resolve("log")))
        .containsSubsequence("attempt of " + number, "was preempted", "attempt of " + number);
  }

  @Tag("slow")
  @Test
  void anIdleHolderIsWarnedAndLosesItsCardOnlyWhenAnotherJobWaits() {
    configure("GPU_IDLE_TIME = 4");
    Job busy = agent.hold("-g", "6", "-a", "require_gpus = Id < \"" + FakeGpus.id(6) + "\"");
    IntStream.range(0, 6).forEach(card -> gpus.use(uuid(card), busy.pid(), 100, 50));
    Job idle = agent.hold("-g", "1");
    idle.wrapper().awaitErr("has left its GPUs idle");
    Await.until(
        "its idle time to be over",
        () ->
            agent.jobs().stream()
                .anyMatch(job -> job.has("GPUsIdleSeconds") && job.number("GPUsIdleSeconds") > 5));
    assertThat(agent.allot("queue").run().out()).containsOnlyOnce("GPUs idle for");
    agent.job("-g 1", "true").run().succeeded();
    assertThat(idle.wrapper().isAlive()).isTrue();

    agent.job("-g 2", "true").run().succeeded();
    idle.wrapper().awaitEnd().exited(75).said("was waiting for them");
    busy.release();
  }

  @Tag("slow")
  @Test
  void aJobWithNoWrapperIsWarnedTooAndAWaitingJobGetsItsCardsWhenTheTimeComes() {
    configure("GPU_IDLE_TIME = 4");
    Job idle = Job.start(agent.allot("exec", "-g", "8")).awaitStart();
    agent.job("-g 0.25", "true").run().succeeded();
    assertThat(idle.wrapper().err())
        .containsSubsequence("has left its GPUs idle", "was waiting for them");
  }
}
