package allot.core.batch;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pcollections.TreePMap;
import allot.core.job.JobSelector.Range;
import allot.core.batch.Segment.Status;
/** What {@code --after} and {@code --after-any} keep waiting. It follows from the table alone. */
public final class Dependencies {
  private Dependencies() {}

  /** The first of the jobs that a batch waits for. One that has failed comes before any other. */
  public static Optional<Segment> blocker(BatchTable table, Batch batch) {
    return first(table.failed(), batch.after())
        .or(() -> first(table.open(), batch.after()))
        .or(() -> first(table.open(), batch.afterAny()));
  }

  private static Optional<Segment> first(TreePMap<Long, Segment> index, List<Range> ranges) {
    for (Range range : ranges) {
      Optional<Segment> found = BatchTable.firstIn(index, range);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /**
   * For each batch that cannot start until a job is run again, that job, however far back it is. A
   * batch depends only on earlier ones, so one pass finds them all.
   */
  public static Map<Long, Segment> failures(BatchTable table) {
    Map<Long, Segment> causes = new HashMap<>();
    TreePMap<Long, Segment> stuck = TreePMap.empty();
    for (Segment segment : table.open().values()) {
      Batch batch = segment.batch();
      Optional<Segment> cause = first(table.failed(), batch.after());
      Optional<Segment> earlier = first(stuck, batch.after());
      earlier = earlier.isPresent() ? earlier : first(stuck, batch.afterAny());
      if (cause.isEmpty() && earlier.isPresent()) {
        cause = Optional.ofNullable(causes.get(earlier.get().batch().id()));
      }
      if (cause.isPresent() && segment.isPending()) {
        causes.put(batch.id(), cause.get());
        stuck = stuck.plus(segment.last(), segment);
      }
    }
    return causes;
  }

  /** The reason for which a failure holds other jobs. */
  public static String holdReason(Segment failed) {
    String how = failed.status() instanceof Status.Ended end ? end.phrase() : "";
    return "job %s, which must succeed first, did not (%s); `allot retry %s` lets it go on"
        .formatted(failed.first(), how, failed.first());
  }
}
