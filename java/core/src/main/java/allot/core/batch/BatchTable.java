package allot.core.batch;

import static java.util.stream.Collectors.joining;

import allot.core.batch.Segment.Status;
import allot.core.job.JobSelector.Range;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.TreePMap;
import org.pcollections.TreePSet;

/**
 * Every submitted job that is remembered, as segments under their last numbers. Every change gives
 * a new table.
 *
 * @param open the segments that have not ended
 * @param waiting those that are neither held nor running, in a line for each request
 * @param requests how many segments share each text, which costs its user only once
 * @param changed the keys that differ from what is stored
 */
public record BatchTable(
    TreePMap<Long, Segment> all,
    TreePMap<Long, Segment> open,
    TreePMap<Long, Segment> running,
    TreePMap<Long, Segment> failed,
    PMap<Line, TreePMap<Long, Segment>> waiting,
    PMap<Integer, Footprint> byUser,
    PMap<String, Integer> requests,
    TreePSet<Long> changed) {
  public static final BatchTable EMPTY =
      new BatchTable(
          TreePMap.empty(),
          TreePMap.empty(),
          TreePMap.empty(),
          TreePMap.empty(),
          HashTreePMap.empty(),
          HashTreePMap.empty(),
          HashTreePMap.empty(),
          TreePSet.empty());

  /** One user's jobs that ask for the same. */
  public record Line(int uid, int priority, String request) {
    public static Line of(Segment jobs) {
      return new Line(jobs.uid(), jobs.priority(), jobs.request());
    }
  }

  public Optional<Segment> find(long job) {
    return firstIn(all, new Range(job, job));
  }

  /** The jobs with these numbers. */
  public List<Segment> within(Range numbers) {
    return within(all, numbers);
  }

  static List<Segment> within(TreePMap<Long, Segment> index, Range numbers) {
    List<Segment> found = new ArrayList<>();
    for (Optional<Segment> next = firstIn(index, numbers); next.isPresent(); ) {
      found.add(next.get());
      next = firstIn(index, new Range(next.get().last() + 1, numbers.last()));
    }
    return found;
  }

  /** The first segment that has any of these numbers, cut down to them. */
  static Optional<Segment> firstIn(TreePMap<Long, Segment> index, Range numbers) {
    Map.Entry<Long, Segment> entry = index.ceilingEntry(numbers.first());
    if (entry == null) {
      return Optional.empty();
    }
    Segment segment = entry.getValue();
    long first = Math.max(segment.first(), numbers.first());
    long last = Math.min(segment.last(), numbers.last());
    return first > last ? Optional.empty() : Optional.of(segment.part(first, last));
  }

  /** Adds these jobs, or replaces what was known of them. */
  public BatchTable with(Segment jobs) {
    BatchTable table = without(jobs.numbers());
    Segment whole = jobs;
    Segment before = table.all.get(jobs.first() - 1);
    Optional<Segment> joined = before == null ? Optional.empty() : before.joined(whole);
    if (before != null && joined.isPresent()) {
      table = table.index(before, false);
      whole = joined.get();
    }
    Map.Entry<Long, Segment> after = table.all.higherEntry(jobs.last());
    joined = after == null ? Optional.empty() : whole.joined(after.getValue());
    if (after != null && joined.isPresent()) {
      table = table.index(after.getValue(), false);
      whole = joined.get();
    }
    return table.index(whole, true);
  }

  /** Forgets the jobs with these numbers. */
  public BatchTable without(Range numbers) {
    BatchTable table = this;
    for (Segment part : within(numbers)) {
      Segment whole = Objects.requireNonNull(all.ceilingEntry(part.first())).getValue();
      table = table.index(whole, false);
      if (whole.first() < part.first()) {
        table = table.index(whole.part(whole.first(), part.first() - 1), true);
      }
      if (part.last() < whole.last()) {
        table = table.index(whole.part(part.last() + 1, whole.last()), true);
      }
    }
    return table;
  }

  private BatchTable index(Segment segment, boolean add) {
    PMap<Line, TreePMap<Long, Segment>> lines = waiting;
    if (segment.status() instanceof Status.Waiting) {
      Line key = Line.of(segment);
      TreePMap<Long, Segment> line = edit(waiting.getOrDefault(key, EMPTY.all), segment, add);
      lines = line.isEmpty() ? waiting.minus(key) : waiting.plus(key, line);
    }
    int sign = add ? 1 : -1;
    String request = segment.request();
    int sharers = requests.getOrDefault(request, 0) + sign;
    long text = sharers == (add ? 1 : 0) ? request.length() : 0;
    return new BatchTable(
        edit(all, segment, add),
        segment.hasEnded() ? open : edit(open, segment, add),
        segment.status() instanceof Status.Running ? edit(running, segment, add) : running,
        segment.hasFailed() ? edit(failed, segment, add) : failed,
        lines,
        byUser.plus(
            segment.uid(), footprintOf(segment.uid()).plus(segment, sign).plusHeap(sign * text)),
        sharers == 0 ? requests.minus(request) : requests.plus(request, sharers),
        changed.plus(segment.last()));
  }

  private static TreePMap<Long, Segment> edit(
      TreePMap<Long, Segment> index, Segment segment, boolean add) {
    return add ? index.plus(segment.last(), segment) : index.minus(segment.last());
  }

  /** Whether these known jobs are only a part of their segment, which a change to them divides. */
  public boolean divides(Segment jobs) {
    Segment whole = all.get(jobs.last());
    return whole == null || whole.first() != jobs.first();
  }

  public Footprint footprintOf(int uid) {
    return byUser.getOrDefault(uid, Footprint.NONE);
  }

  public BatchTable withChanged(TreePSet<Long> keys) {
    return new BatchTable(all, open, running, failed, waiting, byUser, requests, keys);
  }

  public static String format(List<Range> ranges) {
    return ranges.stream().map(Range::toString).collect(joining(" "));
  }

  /** Their numbers, with neighbours joined. The segments must be in order. */
  public static List<Range> rangesOf(Collection<Segment> segments) {
    List<Range> ranges = new ArrayList<>();
    for (Segment segment : segments) {
      int end = ranges.size() - 1;
      if (end >= 0 && ranges.get(end).last() + 1 == segment.first()) {
        ranges.set(end, new Range(ranges.get(end).first(), segment.last()));
      } else {
        ranges.add(segment.numbers());
      }
    }
    return ranges;
  }
}
