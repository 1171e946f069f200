package allot.linux.enforce;

import static org.assertj.core.api.Assertions.assertThat;

import allot.linux.testing.Job;
import allot.linux.testing.Lab;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whose shared memory is whose, at the watched level. */
class SharedChargesTest {
  private static final long LIMIT_MIB = 32;
  private static final String FILL = "head -c 48M /dev/zero >";

  @RegisterExtension final Lab lab = new Lab();
  private String file;
  private Job job;
  private Enclosure enclosure;

  @BeforeEach
  void nameAFile() {
    file = "/dev/shm/" + lab.directory().getFileName();
    lab.afterwards(() -> new ProcessBuilder("sh", "-c", "rm -f $0*", file).start().waitFor());
  }

  private void start(String script) throws Exception {
    job = lab.run("f=" + file + "; " + script);
    enclosure = new AncestryEnclosure(job.spec(null, Lab.oneCpu(), LIMIT_MIB, 0));
    lab.afterwards(() -> enclosure.destroy(Lab.PATIENCE_MILLIS));
    enclosure.enter(job.caller().process());
    job.proceed();
    job.awaitReady();
  }

  private long usedMib() throws IOException {
    return enclosure.sample().memoryBytes() >> 20;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        FILL + "$f; echo ready; read end",
        "for n in 1 2 3 4; do head -c 12M /dev/zero >$f.$n; done; echo ready; read end",
        "exec 3>$f; rm $f; " + FILL + "&3; echo ready; read end",
        "specimen share 48 $f",
        "specimen share 48 segment",
        "specimen share 48"
      })
  void whatAJobFillsCountsOnce(String script) throws Exception {
    start(script);
    assertThat(usedMib()).isBetween(47L, 52L);
  }

  @Test
  void pagesThatForkedProcessesShareCountOnceFarBelowTheLimitToo() throws Exception {
    start("specimen hold 5 shared");
    assertThat(usedMib()).isBetween(4L, 9L);
  }

  @Test
  void pagesThatForkedProcessesRewriteCountAlthoughTheyThenSleep() throws Exception {
    job =
        lab.run(
            "exec perl -e '$| = 1; $x = q(a); $x x= 64 << 20; fork or sleep; print qq(ready\\n);"
                + " <STDIN>; $x =~ tr/a/b/; print qq(ready\\n); sleep'");
    enclosure = new AncestryEnclosure(job.spec(null, Lab.oneCpu(), 1024, 0));
    lab.afterwards(() -> enclosure.destroy(Lab.PATIENCE_MILLIS));
    enclosure.enter(job.caller().process());
    job.proceed();
    job.awaitReady();
    assertThat(usedMib()).isBetween(60L, 80L);

    job.peer().write(new byte[] {'\n'}, 0, 1);
    job.awaitReady();
    Lab.await("both copies count", () -> usedMib() > 120);
  }

  @Test
  void aFileCountsUnderAnyNameUntilItIsDeleted() throws Exception {
    start(FILL + "$f; echo ready; read end");
    assertThat(usedMib()).isGreaterThan(LIMIT_MIB);
    lab.output("mv $1 $1.moved", file);
    assertThat(usedMib()).isGreaterThan(LIMIT_MIB);
    lab.output("rm $1.moved", file);
    assertThat(usedMib()).isLessThan(4);
  }

  @Test
  void aFileStopsCountingWhenAnotherDeletesItWhileTheJobIsIdle() throws Exception {
    start("head -c 16M /dev/zero >$f; echo ready; read end");
    EnclosureContract.awaitCheapSample(enclosure);
    assertThat(usedMib()).isGreaterThan(15);
    lab.output("rm $1", file);
    assertThat(usedMib()).isLessThan(4);
  }

  @Test
  void whatOthersFreeWhileAJobIsIdleDoesNotHideWhatItFillsLater() throws Exception {
    lab.output(FILL + "$1.other", file);
    start("echo ready; read go; " + FILL + "$f; echo ready; read end");
    EnclosureContract.awaitCheapSample(enclosure);
    lab.output("rm $1.other", file);
    assertThat(usedMib()).isLessThan(4);
    job.peer().write(new byte[] {'\n'}, 0, 1);
    job.awaitReady();
    assertThat(usedMib()).isBetween(47L, 52L);
  }

  @Test
  void aDataSetThatWasThereDoesNotCountEvenOnceItHasNoName() throws Exception {
    lab.output(FILL + file);
    start("specimen share 48 $f");
    assertThat(usedMib()).isLessThan(4);
    lab.output("rm " + file);
    assertThat(usedMib()).isLessThan(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {":", "exec 3<>$f", "head -c 200M /dev/zero >/dev/null"})
  void whatAnotherProcessWritesMeanwhileDoesNotCount(String step) throws Exception {
    start(step + "; echo ready; read end");
    lab.output(FILL + "$1.first", file);
    assertThat(usedMib()).isLessThan(4);
    lab.output(FILL + file);
    assertThat(usedMib()).isLessThan(4);
  }
}
