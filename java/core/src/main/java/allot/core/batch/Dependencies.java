package allot.core.batch;

import allot.core.batch.Segment.Status;
import allot.core.job.JobSelector.Range;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.pcollections.TreePMap;

/** What {@code --after} and {@code --after-any} keep waiting. It follows from the table alone. */
public final class Dependencies {
  private Dependencies() {}

  /** The first of the jobs that a batch waits for. One that has failed comes before any other. */
  public static Optional<Segment> blocker(BatchTable table, Batch batch) {
    return first(table.failed(), batch.after())
        .or(() -> first(table.open(), batch.after()))
        .or(() -> first(table.open(), batch.afterAny()));
  }

  /** A job that must end, or be run again, before the batch can start: one that will be late to. */
  static OptionalLong lastAwaited(BatchTable table, Batch batch) {
    Optional<Segment> blocker = blocker(table, batch);
    if (blocker.isEmpty() || blocker.get().hasEnded()) {
      return blocker.stream().mapToLong(Segment::first).findFirst();
    }
    return Stream.concat(batch.after().stream(), batch.afterAny().stream())
        .mapToLong(range -> lastIn(table.open(), range))
        .max();
  }

  /** The highest of these numbers that the index has, or 0. */
  private static long lastIn(TreePMap<Long, Segment> index, Range range) {
    if (BatchTable.firstIn(index, new Range(range.last(), range.last())).isPresent()) {
      return range.last();
    }
    Long lower = index.floorKey(range.last());
    return lower != null && lower >= range.first() ? lower : 0;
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
  public static Map<Long, Failure> failures(BatchTable table) {
    Map<Long, Failure> causes = new HashMap<>();
    TreePMap<Long, Segment> stuck = TreePMap.empty();
    for (Segment segment : table.open().values()) {
      Batch batch = segment.batch();
      Optional<Failure> cause =
          first(table.failed(), batch.after()).map(job -> new Failure(job, batch.after()));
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

  /**
   * What keeps a batch from starting until jobs are run again.
   *
   * @param first of those jobs
   * @param awaited the ranges among which they are
   */
  public record Failure(Segment first, List<Range> awaited) {
    private static final int MOST_NAMED = 10;

    public String reason(BatchTable table) {
      String how = first.status() instanceof Status.Ended end ? end.phrase() : "";
      List<Range> toRetry = new ArrayList<>();
      for (Range range : awaited) {
        BatchTable.firstIn(table.failed(), range)
            .filter(jobs -> toRetry.size() < MOST_NAMED)
            .ifPresent(
                jobs -> {
                  Range rest = new Range(jobs.last() + 1, range.last());
                  boolean more = BatchTable.firstIn(table.failed(), rest).isPresent();
                  toRetry.add(more ? range : jobs.numbers());
                });
      }
      boolean alone = toRetry.equals(List.of(new Range(first.first(), first.first())));
      return "job %s, which must succeed first, did not (%s)%s; `allot retry %s` lets it go on"
          .formatted(
              first.first(), how, alone ? "" : ", nor did others", BatchTable.format(toRetry));
    }
  }
}
