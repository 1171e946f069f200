package allot.core.batch;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.job.JobSelector.Range;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WindowTest {
  private static List<Long> jobsIn(BatchTable table, int depth) {
    return Window.of(table, depth, 1000).entries().stream()
        .map(entry -> entry.job().first())
        .toList();
  }

  @Test
  void onlyTheFrontOfALongArrayIsShown() {
    assertThat(jobsIn(Batches.table(Batches.array(1, 1_000_000, Indices.UNLIMITED)), 3))
        .containsExactly(1L, 2L, 3L);
  }

  @Test
  void anArraysLimitCountsItsRunningJobsAndHoldsUpNoOtherJob() {
    Segment array = Batches.array(1, 100, 2);
    BatchTable table =
        Batches.table(array, Attempts.started(array.part(1, 1), "t", "b"), Batches.single(1, 101));
    assertThat(jobsIn(table, 8)).containsExactly(2L, 101L);
  }

  @Test
  void aLowerPriorityFallsBehindItsUsersOtherJobsAndAHigherOneGainsNothing() {
    Segment urgent = Batches.single(1, 3);
    BatchTable table =
        Batches.table(
            Batches.single(1, 1), Batches.single(2, 2), urgent.asking(urgent.request(), 5));
    Map<Long, Long> places = new HashMap<>();
    Window.of(table, 8, 0)
        .entries()
        .forEach(entry -> places.put(entry.job().first(), entry.place()));
    assertThat(places).isEqualTo(Map.of(1L, 3L, 2L, 2L, 3L, 3L));
  }

  @Test
  void aDateAheadSaysWhenToLookAgain() {
    Segment job = Batches.single(1, 1);
    Window window =
        Window.of(Batches.table(Segment.of(job.batch(), job.request(), 0, false, 50)), 8, 49);
    assertThat(window.entries()).isEmpty();
    assertThat(window.wakeAt()).hasValue(50);
  }

  @Test
  void aFailureHoldsAllThatComeAfterItUntilItIsRunAgain() {
    Segment first = Batches.single(1, 1);
    List<Range> one = List.of(new Range(1, 1));
    BatchTable table =
        Batches.table(
            first,
            Batches.after(2, one, List.of()),
            Batches.after(3, List.of(), one),
            Batches.after(4, List.of(), List.of(new Range(2, 2))));
    assertThat(jobsIn(table, 8)).containsExactly(1L);

    table = table.with(Batches.exited(first, 3));
    assertThat(jobsIn(table, 8)).containsExactly(3L);
    assertThat(Dependencies.failures(table)).containsOnlyKeys(2L, 4L);
    assertThat(
            new PendingJobs(table, 0, ZoneId.of("UTC"))
                .adOf(table.find(4).orElseThrow())
                .toString())
        .contains("JobStatus = 5", "job 1", "exit 3", "allot retry 1");

    table = table.with(Batches.exited(first, 0));
    assertThat(jobsIn(table, 8)).containsExactly(2L, 3L);
    assertThat(Dependencies.failures(table)).isEmpty();
  }

  @Test
  void theCureForAHoldCoversEveryFailure() {
    Segment array = Batches.array(1, 6, 6);
    Segment merge = Batches.after(9, List.of(array.numbers(), new Range(8, 8)), List.of());
    BatchTable table =
        Batches.table(
            array,
            merge,
            Batches.exited(array.part(2, 2), 1),
            Batches.exited(array.part(4, 4), 1),
            Batches.exited(Batches.single(1, 8), 1));

    assertThat(new PendingJobs(table, 0, ZoneId.of("UTC")).adOf(merge).toString())
        .contains("job 2,", "nor did others", "`allot retry 1-6 8`");
  }
}
