package allot.agent.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import allot.agent.state.StateDirectory;
import allot.core.batch.Batch;
import allot.core.batch.BatchAds;
import allot.core.batch.BatchTable;
import allot.core.batch.Indices;
import allot.core.batch.Segment;
import allot.core.batch.Segment.Status;
import allot.core.job.JobSelector.Range;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sample is what an agent wrote. It is never edited. */
class QueueFormatTest {
  @TempDir Path state;

  private static String stateOf(Segment jobs) {
    return jobs.status() instanceof Status.Ended end
        ? end.phrase()
        : jobs.status().getClass().getSimpleName();
  }

  @Test
  void aQueueOfVersion1OpensWhole() throws IOException {
    Path directory = Files.createDirectory(state.resolve(StateDirectory.QUEUE));
    try (InputStream sample = getClass().getResourceAsStream("/formats/queue-1.db")) {
      Files.copy(sample, directory.resolve("queue.db"));
    }
    try (BatchStore store = new BatchStore(state)) {
      BatchStore.Contents contents = store.read();
      BatchTable table = contents.table();
      assertThat(contents.lastNumber()).isEqualTo(14);
      assertThat(table.all().values())
          .extracting(jobs -> jobs.numbers().toString(), QueueFormatTest::stateOf, Segment::starts)
          .containsExactly(
              tuple("1", "succeeded", 1),
              tuple("2", "exit 1", 1),
              tuple("3", "Waiting", 0),
              tuple("4-12", "Held", 0),
              tuple("13", "cancelled", 0),
              tuple("14", "Running", 1));

      Segment later = table.find(3).orElseThrow();
      assertThat(later.batch().after()).containsExactly(new Range(1, 2));
      assertThat(later.batch().rerun()).isFalse();
      assertThat(later.priority()).isEqualTo(5);
      assertThat(later.retries()).isEqualTo(2);
      assertThat(Instant.ofEpochSecond(later.date())).isEqualTo("2030-01-31T18:00:00Z");

      Segment held = table.find(4).orElseThrow();
      Batch array = held.batch();
      assertThat(array.array()).contains(new Indices(0, 10, 10, 3));
      assertThat(array.afterAny()).containsExactly(new Range(3, 3));
      assertThat(store.launchesFrom(held).require(held.first()).command().files())
          .containsEntry("error", "allot-%A/%a.log");
      assertThat(store.launchesFrom(held).require(held.first()).command().newDirectory())
          .contains("allot-%A");

      Segment failed = table.find(2).orElseThrow();
      assertThat(new BatchAds().of(failed).build().toString())
          .contains("RequestMemory = 200", "\"pair\"");
      Launches.Launch launch = store.launchesFrom(failed).require(failed.first());
      assertThat(launch.item()).contains("no good");
      assertThat(launch.command().arguments()).containsExactly("/bin/test", "{}", "=", "ok");
      assertThat(store.contextOf(failed).account().name()).isEqualTo("root");
      assertThat(store.contextOf(failed).environment()).contains("GREETING=hello");
    }
  }
}
