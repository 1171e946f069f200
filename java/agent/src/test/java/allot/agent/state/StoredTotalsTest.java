package allot.agent.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import allot.classad.ClassAd;
import allot.core.job.UsageTotals;
import allot.core.job.UsageTotals.Grouping;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoredTotalsTest {
  private static final String JOB =
      "[ ClusterId = %1$d; Owner = \"ana\"; CompletionDate = %1$d; EndCause = \"exited\";"
          + " ExitCode = 0; RemoteWallClockTime = 7200; RemoteUserCpu = 5400; CpusProvisioned = 4;"
          + " MemoryProvisioned = 2048; MemoryUsage = 512; GPUsProvisioned = 0.5;"
          + " GPUsAverageUsage = 0.1; WaitTime = 1800; %2$s ]";

  @TempDir Path state;

  private void write(String file, String... lines) throws IOException {
    Path path = Files.createDirectories(state.resolve("history")).resolve(file);
    String start = Files.exists(path) ? "" : HistoryFiles.HEADER;
    Files.writeString(
        path,
        start + String.join("\n", lines),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  /** As a new agent would give it. */
  private List<ClassAd> report(Grouping key, long since, long until) throws IOException {
    try (StoredTotals totals = new StoredTotals(state)) {
      return totals.report(key, since, until);
    }
  }

  private double jobs() throws IOException {
    return report(Grouping.USER, 0, Long.MAX_VALUE).stream()
        .mapToDouble(row -> UsageTotals.number(row, "Jobs"))
        .sum();
  }

  @Test
  void aSubJobCountsButItsHoursAreItsParents() throws IOException {
    String failed = "EnclosingSlot = \"slot1_1\"; ExitCode = 2; WaitTime = 3600";
    write("1", JOB.formatted(1, ""), "[ damaged", JOB.formatted(1, failed), "");

    ClassAd row = report(Grouping.USER, 0, 9).get(0);
    assertThat(row.names().stream().skip(1).mapToDouble(n -> UsageTotals.number(row, n)).toArray())
        .containsExactly(new double[] {2, 1, 8, 1.5, 4, 1, 1, 0.2, 1.5, 3600}, within(1e-9));
  }

  @Test
  void theWindowHoldsItsStartAndNotItsEnd() throws IOException {
    for (int ended = 1; ended <= 4; ended++) {
      write("1", JOB.formatted(ended, "AcctGroup = \"g" + ended + "\""), "");
    }
    assertThat(report(Grouping.GROUP, 2, 4))
        .extracting(row -> String.valueOf(row.lookup("Group")))
        .containsExactly("\"g2\"", "\"g3\"");
  }

  @Test
  void eachRecordCountsOnceWhateverBecomesOfItsFile() throws IOException {
    String second = JOB.formatted(2, "");
    write("1", JOB.formatted(1, ""), second.substring(0, 20));
    assertThat(jobs()).isEqualTo(1);
    write("1", second.substring(20), "");
    assertThat(jobs()).isEqualTo(2);
    assertThat(jobs()).isEqualTo(2);

    Files.delete(state.resolve("history/1"));
    assertThat(jobs()).isEqualTo(2);
    write("1", JOB.formatted(3, ""), "");
    assertThat(jobs()).isEqualTo(3);
  }

  @Test
  void aHistoryOfVersion1Counts() throws IOException {
    try (InputStream in = getClass().getResourceAsStream("/formats/history-1")) {
      Files.copy(in, Files.createDirectories(state.resolve("history")).resolve("1"));
    }
    assertThat(jobs()).isEqualTo(2);
  }
}
