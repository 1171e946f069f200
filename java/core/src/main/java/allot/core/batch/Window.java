package allot.core.batch;

import allot.core.batch.BatchTable.Line;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePMap;

/**
 * The submitted jobs that the scheduler sees: the front of each line. The rest cost it nothing.
 *
 * @param wakeAt when a job's date comes, in seconds since 1970
 */
public record Window(List<Entry> entries, OptionalLong wakeAt) {
  /** Once a user has this many entries, each further line gets only one. */
  private static final int DEEP_ENTRIES = 256;

  private static final int MOST_ENTRIES_OF_A_USER = 2000;

  /**
   * One job.
   *
   * @param place the number behind which it stands. A job of lower priority falls back behind its
   *     user's others, so priority never gains on another user.
   * @param level how many priorities its user has above it. A job that has just been overtaken so
   *     gets another entry, and does not keep a reservation.
   */
  public record Entry(Segment job, long place, int level) {}

  /**
   * Finds the jobs that may start now.
   *
   * @param depth how many of a line to show: more than can start at once
   */
  public static Window of(BatchTable table, int depth, long now) {
    List<Map.Entry<Line, TreePMap<Long, Segment>>> lines =
        new ArrayList<>(table.waiting().entrySet());
    lines.sort(
        Comparator.<Map.Entry<Line, TreePMap<Long, Segment>>>comparingInt(e -> e.getKey().uid())
            .thenComparingLong(line -> -(long) line.getKey().priority())
            .thenComparing(line -> line.getValue().firstKey()));
    Builder window = new Builder(table, depth, now);
    lines.forEach(line -> window.add(line.getKey(), line.getValue()));
    return new Window(window.entries, window.dates.build().min());
  }

  private static final class Builder {
    private final BatchTable table;
    private final int depth;
    private final long now;
    private final List<Entry> entries = new ArrayList<>();
    private final LongStream.Builder dates = LongStream.builder();

    /** By batch, its jobs that run or have an entry. */
    private final Map<Long, Long> active = new HashMap<>();

    private @Nullable Line previous;
    private int usersFirstEntry;

    /** The user's last job among the lines so far, and among those of a higher priority. */
    private long lastSeen;

    private long lastHigher;
    private int level;

    Builder(BatchTable table, int depth, long now) {
      this.table = table;
      this.depth = depth;
      this.now = now;
      table.running().values().forEach(job -> active.merge(job.batch().id(), 1L, Long::sum));
    }

    void add(Line line, TreePMap<Long, Segment> segments) {
      if (previous == null || previous.uid() != line.uid()) {
        usersFirstEntry = entries.size();
        lastSeen = 0;
        lastHigher = 0;
        level = 0;
      } else if (previous.priority() != line.priority()) {
        lastHigher = lastSeen;
        level++;
      }
      previous = line;
      int held = entries.size() - usersFirstEntry;
      int start = entries.size();
      int end = start + (held < DEEP_ENTRIES ? depth : held < MOST_ENTRIES_OF_A_USER ? 1 : 0);
      Iterator<Segment> each = segments.values().iterator();
      while (entries.size() < end && each.hasNext()) {
        add(each.next(), end - entries.size());
      }
      if (entries.size() > start) {
        lastSeen = Math.max(lastSeen, segments.lastKey());
      }
    }

    private void add(Segment segment, int most) {
      Batch batch = segment.batch();
      if (segment.date() > now) {
        dates.add(segment.date());
      } else if (Dependencies.blocker(table, batch).isEmpty()) {
        long atOnce = batch.array().map(Indices::atOnce).orElse(Indices.UNLIMITED);
        long room = Math.max(0, atOnce - active.getOrDefault(batch.id(), 0L));
        long count = Math.min(Math.min(most, room), segment.count());
        active.merge(batch.id(), count, Long::sum);
        for (long job = segment.first(); job < segment.first() + count; job++) {
          entries.add(new Entry(segment.part(job, job), Math.max(job, lastHigher), level));
        }
      }
    }
  }
}
