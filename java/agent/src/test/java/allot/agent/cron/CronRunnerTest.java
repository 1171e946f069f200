package allot.agent.cron;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import allot.core.machine.CronAds;
import allot.core.machine.CronJob;
import allot.core.machine.CronJob.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CronRunnerTest {
  private static final String COUNT = "echo >> runs; echo \"Runs = $(wc -l < runs)\"";
  private static final String HANG = "sleep 600 & echo $! > pid; echo 'A = 1'; echo -; wait";

  @TempDir Path dir;
  private final BlockingQueue<CronAds> changes = new LinkedBlockingQueue<>();
  private final CronRunner runner = new CronRunner(changes::add);

  @AfterEach
  void close() {
    runner.close();
  }

  /** Each has a period of a second. */
  private CronJob job(Mode mode, String script, boolean kill, boolean rerun, long timeout) {
    return new CronJob(
        "j",
        List.of("/bin/sh", "-c", script),
        Map.of("GIVEN", "7"),
        Optional.of(dir.toString()),
        mode,
        1,
        "",
        List.of(),
        kill,
        rerun,
        OptionalLong.of(timeout));
  }

  private CronJob job(Mode mode, String script) {
    return job(mode, script, false, false, 60);
  }

  private CronAds nextAds() throws InterruptedException {
    CronAds ads = changes.poll(60, SECONDS);
    assertThat(ads).isNotNull();
    return ads;
  }

  private String next() throws InterruptedException {
    return nextAds().attributesFor(ClassAd.EMPTY, 0).toLong().strip();
  }

  /** A killed orphan may stay a zombie, but it has no command line. */
  private void awaitDeathOfTheChild() throws IOException, InterruptedException {
    long pid = Long.parseLong(Files.readString(dir.resolve("pid")).strip());
    for (int i = 0; i < 600 && isSleeping(pid); i++) {
      Thread.sleep(50);
    }
    assertThat(isSleeping(pid)).isFalse();
  }

  private static boolean isSleeping(long pid) {
    return ProcessHandle.of(pid).flatMap(process -> process.info().command()).isPresent();
  }

  @ParameterizedTest
  @EnumSource(names = {"PERIODIC", "WAIT_FOR_EXIT"})
  void runsAgain(Mode mode) throws InterruptedException {
    runner.configure(List.of(job(mode, COUNT)));
    assertThat(next()).isEqualTo("Runs = 1");
    assertThat(next()).isEqualTo("Runs = 2");
  }

  @Test
  void aOneShotRunsAgainAtReloadOnlyIfToldTo() throws InterruptedException {
    List<CronJob> once = List.of(job(Mode.ONE_SHOT, COUNT));
    runner.configure(once);
    assertThat(next()).isEqualTo("Runs = 1");
    runner.configure(once);
    assertThat(changes.poll(1, SECONDS)).isNull();
    List<CronJob> again = List.of(job(Mode.ONE_SHOT, COUNT, false, true, 60));
    runner.configure(again);
    assertThat(next()).isEqualTo("Runs = 2");
    runner.configure(again);
    assertThat(next()).isEqualTo("Runs = 3");
  }

  @Test
  void onDemandWaitsForAReload() throws InterruptedException {
    List<CronJob> jobs = List.of(job(Mode.ON_DEMAND, "echo Given = $GIVEN"));
    runner.configure(jobs);
    assertThat(changes.poll(1, SECONDS)).isNull();
    runner.configure(jobs);
    assertThat(next()).isEqualTo("Given = 7");
  }

  @Test
  void anAdReplacesTheOneWithItsTag() throws Exception {
    String script =
        "printf 'A = 1\\n-a\\nB = 1\\n-b\\n'; until [ -e go ]; do sleep 0.1; done; printf 'C = 2\\n-a\\n'; sleep 600";
    runner.configure(List.of(job(Mode.WAIT_FOR_EXIT, script)));
    assertThat(next()).isEqualTo("A = 1\nB = 1");
    Files.createFile(dir.resolve("go"));
    assertThat(next()).isEqualTo("C = 2\nB = 1");
  }

  @Test
  void aScriptOverItsTimeIsKilledWithItsChildrenAndLosesItsAttributes() throws Exception {
    runner.configure(List.of(job(Mode.ONE_SHOT, HANG, false, false, 2)));
    assertThat(next()).isEqualTo("A = 1");
    assertThat(next()).isEmpty();
    awaitDeathOfTheChild();
  }

  @Test
  void killEndsARunWhenTheNextIsDue() throws InterruptedException {
    runner.configure(
        List.of(
            job(
                Mode.PERIODIC,
                "[ -e ran ] || { touch ran; sleep 600; }; echo 'A = 2'",
                true,
                false,
                600)));
    assertThat(next()).isEqualTo("A = 2");
  }

  @Test
  void removingAJobStopsItAndWithdrawsItsAttributes() throws Exception {
    runner.configure(List.of(job(Mode.WAIT_FOR_EXIT, HANG)));
    assertThat(next()).isEqualTo("A = 1");
    runner.configure(List.of());
    assertThat(next()).isEmpty();
    awaitDeathOfTheChild();
  }

  @Test
  void aLineWithoutEndIsCutOff() throws InterruptedException {
    runner.configure(
        List.of(job(Mode.ONE_SHOT, "echo 'A = 1'; echo -; yes | tr -d '\\n'", false, false, 600)));
    assertThat(next()).isEqualTo("A = 1");
    assertThat(next()).isEmpty();
  }

  @Test
  void tagsHaveALimit() throws Exception {
    String script = "seq -f -t%g 256; until [ -e go ]; do sleep 0.1; done; echo -more; sleep 600";
    runner.configure(List.of(job(Mode.ONE_SHOT, script)));
    assertThat(nextAds().reports()).hasSize(256);
    Files.createFile(dir.resolve("go"));
    assertThat(nextAds().reports()).isEmpty();
  }
}
