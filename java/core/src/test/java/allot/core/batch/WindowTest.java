package allot.core.batch;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.job.EndCause;
import allot.core.job.JobSelector.Range;
import allot.core.lifecycle.Exit;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class WindowTest {
  private static final Set<BatchTable.Line> NO_LINES = Set.of();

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
  void aStepMovesOneLineAndLeavesWhatAFreshWindowWouldShow() {
    int stepped = 0;
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      BatchTable table = randomTable(random);
      Window window = Window.of(table, 3, 1000);
      while (!window.entries().isEmpty() || !table.running().isEmpty()) {
        List<Segment> steps = new ArrayList<>();
        window.entries().forEach(entry -> steps.add(Attempts.started(entry.job(), "t", "b")));
        for (Segment job : table.running().values()) {
          Exit exit = new Exit(false, random.nextInt(30) == 0 ? 1 : 0);
          steps.add(Attempts.ended(job, EndCause.EXITED, exit, false, 1000));
        }
        Segment step = steps.get(random.nextInt(steps.size()));
        table = table.with(step);
        Window fresh = Window.of(table, 3, 1000);
        Optional<Window> after = window.after(step, table, 1000);
        stepped += after.isPresent() ? 1 : 0;
        Window before = window;
        window = after.orElse(fresh);
        assertThat(window.entries()).as("seed " + seed).isEqualTo(fresh.entries());
        for (BatchTable.Line line : after.isPresent() ? table.waiting().keySet() : NO_LINES) {
          if (!line.equals(before.lineMovedBy(step))) {
            assertThat(window.entriesOf(line)).isEqualTo(before.entriesOf(line));
          }
        }
      }
    }
    assertThat(stepped).isGreaterThan(3000);
  }

  private static BatchTable randomTable(Random random) {
    BatchTable table = BatchTable.EMPTY;
    for (long next = 1; next < 20; ) {
      long earlier = 1 + random.nextLong(next);
      List<Range> some = List.of(new Range(earlier, Math.min(next - 1, earlier + 4)));
      Segment jobs =
          switch (earlier == next ? 0 : random.nextInt(6)) {
            case 0 -> Batches.array(next, 1 + random.nextInt(6), Indices.UNLIMITED);
            case 1 -> Batches.array(next, 2 + random.nextInt(6), 1 + random.nextInt(2));
            case 2 -> Batches.after(next, some, List.of());
            case 3 -> Batches.after(next, List.of(), some);
            default -> Batches.single(1 + random.nextInt(2), next);
          };
      int priority = random.nextInt(5) == 0 ? random.nextInt(3) : 0;
      table = table.with(jobs.asking("[Kind = " + random.nextInt(3) + "]", priority));
      if (random.nextInt(8) == 0) {
        table = table.with(jobs.part(jobs.last(), jobs.last()).asking("[Kind = 9]", 0));
      }
      next = jobs.last() + 1;
    }
    return table;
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
