package allot.core.batch;

import allot.core.job.EndCause;
import allot.core.job.JobSelector.Range;
import allot.core.lifecycle.Exit;
import java.util.List;
import java.util.Optional;

/** Batches for tests. */
final class Batches {
  private Batches() {}

  static Segment array(long first, long count, long atOnce) {
    return of(
        1,
        first,
        count,
        Optional.of(new Indices(1, 1, count, atOnce)),
        List.of(),
        List.of(),
        0,
        true);
  }

  static Segment single(int uid, long number) {
    return of(uid, number, 1, Optional.empty(), List.of(), List.of(), 0, true);
  }

  static Segment after(long number, List<Range> after, List<Range> afterAny) {
    return of(1, number, 1, Optional.empty(), after, afterAny, 0, true);
  }

  static Segment retrying(int retries, boolean rerun) {
    return of(1, 1, 1, Optional.empty(), List.of(), List.of(), retries, rerun);
  }

  private static Segment of(
      int uid,
      long first,
      long count,
      Optional<Indices> array,
      List<Range> after,
      List<Range> afterAny,
      int retries,
      boolean rerun) {
    Batch.Submitter submitter = new Batch.Submitter(uid, uid, "user" + uid, 0);
    Batch batch =
        new Batch(
            new Range(first, first + count - 1),
            submitter,
            "true",
            "",
            array,
            after,
            afterAny,
            retries,
            rerun,
            100);
    return Segment.of(batch, "[Owner = \"user" + uid + "\"]", 0, false, 0);
  }

  static BatchTable table(Segment... segments) {
    BatchTable table = BatchTable.EMPTY;
    for (Segment segment : segments) {
      table = table.with(segment);
    }
    return table;
  }

  static Segment exited(Segment jobs, int status) {
    return Attempts.ended(
        Attempts.started(jobs, "t", "b"), EndCause.EXITED, new Exit(false, status), false, 100);
  }
}
