package allot.core.batch;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.batch.Segment.Status;
import allot.core.job.EndCause;
import allot.core.job.JobSelector;
import allot.core.job.JobSelector.Range;
import allot.core.job.Privacy;
import allot.core.lifecycle.Exit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pcollections.TreePSet;

class BatchTableTest {
  /** The model has a value for each job, and a disk that is given only the changed keys. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void itAgreesWithAValueForEachJobAndItsChangesRebuildIt(long seed) {
    Random random = new Random(seed);
    Segment array = Batches.array(10, 60, 4);
    BatchTable table = Batches.table(array);
    Map<Long, Status> model = new HashMap<>();
    LongStream.range(10, 70).forEach(job -> model.put(job, array.status()));
    Map<Long, Segment> disk = new HashMap<>();
    List<Status> statuses =
        List.of(
            new Status.Waiting(),
            new Status.Held(),
            Status.Ended.CANCELLED,
            new Status.Ended(EndCause.EXITED, new Exit(false, 0)));
    for (int step = 0; step < 300; step++) {
      long first = 10 + random.nextInt(60);
      long last = Math.min(69, first + random.nextInt(8));
      Status status = statuses.get(random.nextInt(statuses.size()));
      table = table.with(array.part(first, last).in(status));
      LongStream.rangeClosed(first, last).forEach(job -> model.put(job, status));
      if (random.nextBoolean()) {
        for (long key : table.changed()) {
          disk.remove(key);
          Optional.ofNullable(table.all().get(key)).ifPresent(segment -> disk.put(key, segment));
        }
        table = table.withChanged(TreePSet.empty());
        assertThat(disk).isEqualTo(table.all());
      }
      int runs = 0;
      for (long job = 10; job < 70; job++) {
        assertThat(table.find(job).orElseThrow().status()).isEqualTo(model.get(job));
        runs += model.get(job).equals(model.get(job - 1)) ? 0 : 1;
      }
      assertThat(table.all()).as("like neighbours are one segment").hasSize(runs);
      long pending =
          model.values().stream().filter(each -> !(each instanceof Status.Ended)).count();
      assertThat(table.footprintOf(1).pendingJobs()).isEqualTo(pending);
      assertThat(table.open().values().stream().mapToLong(Segment::count).sum()).isEqualTo(pending);
    }
    assertThat(table.without(array.numbers()).footprintOf(1)).isEqualTo(Footprint.NONE);
  }

  @Test
  void eachDistinctRequestCostsItsUserOnce() {
    Segment array = Batches.array(1, 10, 1);
    BatchTable table = Batches.table(array);
    long before = table.footprintOf(1).heapBytes();
    for (int job : new int[] {3, 5, 7}) {
      table = table.with(array.part(job, job).asking((job == 3 ? "a" : "b").repeat(100_000), 0));
    }

    assertThat(table.footprintOf(1).heapBytes() - before).isBetween(200_000L, 210_000L);
    assertThat(table.with(array).footprintOf(1).heapBytes()).isEqualTo(before);
  }

  @Test
  void oneUsersManySubmissionsHideNobodyElses() {
    List<Segment> jobs =
        LongStream.rangeClosed(1, 100)
            .mapToObj(job -> Batches.single(job > 98 ? 2 : 1, job))
            .toList();
    BatchAds ads = new BatchAds();

    PendingListing listing = PendingListing.of(jobs, job -> ads.of(job).build(), ad -> 1, 10);

    assertThat(listing.ads()).hasSize(10);
    assertThat(listing.leftOut()).isEqualTo(Map.of("user1", 90L));
  }

  @Test
  void aConstraintCanCutAnArray() throws Exception {
    JobSelector selector =
        JobSelector.read(
            key ->
                key.equals("constraint")
                    ? List.of("ArrayIndex > 2 && ArrayIndex != 5")
                    : List.of());
    List<Segment> found =
        Selection.of(
            Batches.table(Batches.array(11, 6, 1)).all(),
            selector,
            new Privacy.Viewer("user1", false),
            0);
    assertThat(BatchTable.format(BatchTable.rangesOf(found))).isEqualTo("13-14 16");
  }

  @Test
  void anOldBatchIsForgottenUnlessAJobStillDependsOnIt() {
    BatchTable table =
        Batches.table(
            Batches.exited(Batches.single(1, 1), 0),
            Batches.exited(Batches.single(1, 2), 1),
            Batches.after(3, List.of(new Range(2, 2)), List.of()));

    assertThat(Retention.expired(table, Retention.KEPT_SECONDS)).isEmpty();
    assertThat(Retention.expired(table, Retention.KEPT_SECONDS + 101))
        .map(Batch::id)
        .containsExactly(1L);
  }
}
