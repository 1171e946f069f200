package allot.e2e.queue;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Changes to submitted jobs, and the mistakes that people make with them. */
class QueueChangesIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void start() {
    agent = SANDBOX.agent("NUM_CPUS = 4", "MEMORY = 4096", "MAX_JOBS_PER_OWNER = 20").start();
  }

  private static Result allot(String words) {
    return agent.allot(words.split(" +")).run();
  }

  private static String submit(String words) {
    return allot("submit " + words).succeeded().out().strip();
  }

  private static List<Ad> adsOf(String job) {
    return agent.jobs().stream()
        .filter(ad -> ad.number("ClusterId") == Long.parseLong(job))
        .toList();
  }

  private static Ad awaitAttempt(String job, int attempt) {
    return Await.value(
            "attempt " + attempt,
            () -> adsOf(job),
            ads ->
                ads.stream()
                    .anyMatch(
                        ad -> ad.number("NumJobStarts") == attempt && ad.number("JobStatus") == 2))
        .get(0);
  }

  @Test
  void aRunningJobsUpdateHoldsForItsNextAttempt() {
    Path script =
        SANDBOX.file(
            "once", "touch began; until test -e fail; do sleep 0.1; done; rm fail; exit 1");
    String job = submit("-t 1h --retries 1 -- sh " + script);
    Await.value(
        "it to begin", () -> SANDBOX.work().resolve("began").toFile().exists(), began -> began);
    allot("update -t 2h -m 256M " + job).succeeded();
    SANDBOX.shell("touch fail").run().succeeded();

    Ad next = awaitAttempt(job, 2);
    assertThat(next.number("MaxRuntime")).isEqualTo(7200);
    assertThat(next.number("RequestMemory")).isEqualTo(256);
    allot("cancel " + job).succeeded();
  }

  @Test
  void anUpdateTakesAnyRequestAndKeepsAJobOutOfTheArrayBeforeIt() {
    String array = submit("--hold --name like --array 1-2 -- true");
    String single = submit("--hold --name like -- true");
    allot("update --name like --signal USR1@60s").exited(125).said("no time limit");
    allot("update --name like -t 1h --signal USR1@60s").succeeded();

    assertThat(allot("queue --name like --af ArrayIndex WarningSignal").lines())
        .containsExactly("1 USR1", "undefined USR1");
    allot("cancel " + array + " " + single).succeeded();
  }

  @Test
  void anUpdateThatLetsAJobStartSucceeds() {
    Job other = agent.hold("-c", "3");
    String job = submit("-c 2 -- true");

    assertThat(allot("update -c 1 " + job).succeeded().err()).isEmpty();
    allot("wait " + job).succeeded();
    other.release();
  }

  @Test
  void waitAllowsGapsButNoNameOrNumberThatNeverWas() {
    String held = submit("--hold -- true");
    allot("wait " + held + " 999999").exited(125).said("no job 999999");
    allot("release " + held).succeeded();
    allot("wait " + held + "-999999").succeeded();

    allot("wait --name mistyped").exited(125).said("no job named");
    agent.job("--name earlier", "exit 4").run().exited(4);
    assertThat(allot("wait --name earlier").exited(1).out()).contains("exit 4");
  }

  @Test
  void aDependencyThatWouldNotBeKeptIsRefused() {
    String first = submit("-- true");
    Job between = agent.hold();
    String last = submit("-- true");
    allot("submit --after " + first + "-" + last + " -- true")
        .exited(125)
        .said("only jobs of `allot submit`");
    between.release();
  }

  @Test
  void theCommandAtTheEndHasASubmitFilesTimeLimit() {
    Path file =
        SANDBOX.file("timed.sub", "shell = true\nhold = true\n+MaxRuntime = 60 * 60\nqueue\n");
    String job = submit("--on-end true " + file);
    String end = Long.toString(Long.parseLong(job) + 1);
    assertThat(adsOf(end)).singleElement().matches(ad -> ad.number("MaxRuntime") == 3600);
    allot("cancel " + job + " " + end).succeeded();
  }

  @Test
  void retryKeepsToTheLimitOnWaitingJobs() {
    String first = submit("--hold --array 1-12 -- true");
    allot("cancel " + first).succeeded();
    String second = submit("--hold --array 1-12 -- true");
    allot("retry " + first).exited(125).said("MAX_JOBS_PER_OWNER");
    allot("cancel " + second).succeeded();
  }

  @Test
  void runSaysThatItHoldsNothing() {
    agent
        .job("-a hold=true", "true")
        .run()
        .succeeded()
        .said("only the queue of `allot submit` holds");
  }

  @Test
  void aCommandWithoutItsDashesGetsTheCure() {
    Path script = SANDBOX.file("sweep.sh", "#!/bin/sh\nset -e\n");
    allot("submit " + script).exited(125).said("allot submit -- " + script);
    allot("submit hostname").exited(125).said("allot submit -- hostname");
    allot("submit python3 fit.py --lr 3").exited(125).said("a command goes after --");
    allot("submit --each " + script + " -o {}.log -- true").exited(125).said("%a");
  }
}
