package allot.core.batch;

import allot.core.batch.BatchTable.Line;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.pcollections.HashTreePMap;
import org.pcollections.HashTreePSet;
import org.pcollections.PMap;
import org.pcollections.PSet;
import org.pcollections.TreePMap;

/**
 * The submitted jobs that the scheduler sees: the front of each line. The rest cost it nothing.
 *
 * @param awaited jobs whose end may meet a dependency
 * @param limited the line of each array that may run only so many at once
 * @param divided whether such an array stands in several lines
 * @param wakeAt when a job's date comes, in seconds since 1970
 */
public record Window(
    PMap<Line, Front> fronts,
    PSet<Long> awaited,
    PMap<Long, Line> limited,
    boolean divided,
    OptionalLong wakeAt) {
  public static final Window EMPTY =
      new Window(
          HashTreePMap.empty(),
          HashTreePSet.empty(),
          HashTreePMap.empty(),
          false,
          OptionalLong.empty());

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
   * Where a line stands among its user's.
   *
   * @param depth how many of its jobs may be shown
   * @param lastHigher the user's last job of a higher priority
   * @param aboveOthers whether the user has lines of a lower one
   */
  record Rank(int depth, long lastHigher, int level, boolean aboveOthers) {}

  /**
   * What is shown of one line.
   *
   * @param last the line's last job, or 0 if none of it may start
   */
  record Front(Rank rank, List<Entry> entries, long last) {}

  /**
   * Finds the jobs that may start now.
   *
   * @param depth how many of a line to show: more than can start at once
   */
  public static Window of(BatchTable table, int depth, long now) {
    Map<Integer, List<Map.Entry<Line, TreePMap<Long, Segment>>>> byUser = new HashMap<>();
    for (Map.Entry<Line, TreePMap<Long, Segment>> line : table.waiting().entrySet()) {
      byUser.computeIfAbsent(line.getKey().uid(), uid -> new ArrayList<>()).add(line);
    }
    Builder window = new Builder(EMPTY, table, now);
    byUser.values().forEach(lines -> window.addUser(lines, depth));
    return window.build();
  }

  /**
   * The window after one job has started, or has ended for good, at the cost of one line. Empty if
   * that may concern other lines. Those that were left out for want of room stay out.
   */
  public Optional<Window> after(Segment job, BatchTable table, long now) {
    Line line = lineMovedBy(job);
    Front front = fronts.get(line);
    if (divided || (job.hasEnded() && awaited.contains(job.first()))) {
      return Optional.empty();
    }
    if (front == null || (job.hasEnded() && !limited.containsKey(job.batch().id()))) {
      return Optional.of(this);
    }
    Builder window = new Builder(this, table, now);
    TreePMap<Long, Segment> segments = table.waiting().getOrDefault(line, TreePMap.empty());
    long last = window.add(line, segments, front.rank()).last();
    boolean movesOthers =
        front.rank().aboveOthers() && (last != front.last() || segments.isEmpty());
    return window.divided || movesOthers ? Optional.empty() : Optional.of(window.build());
  }

  /** The only line that {@link #after} changes. */
  public Line lineMovedBy(Segment job) {
    Line own = Line.of(job);
    return job.hasEnded() ? limited.getOrDefault(job.batch().id(), own) : own;
  }

  public List<Entry> entriesOf(Line line) {
    Front front = fronts.get(line);
    return front == null ? List.of() : front.entries();
  }

  /** Each user's, in the order of their lines. */
  public List<Entry> entries() {
    return fronts.values().stream()
        .map(Front::entries)
        .filter(entries -> !entries.isEmpty())
        .sorted(
            Comparator.<List<Entry>>comparingInt(entries -> entries.get(0).level())
                .thenComparingLong(entries -> entries.get(0).job().first()))
        .flatMap(List::stream)
        .toList();
  }

  private static final class Builder {
    private final BatchTable table;
    private final long now;
    private PMap<Line, Front> fronts;
    private PSet<Long> awaited;
    private PMap<Long, Line> limited;
    private boolean divided;
    private long wakeAt;

    /** By limited array, its jobs that run or have an entry. */
    private final Map<Long, Long> active = new HashMap<>();

    Builder(Window from, BatchTable table, long now) {
      this.table = table;
      this.now = now;
      fronts = from.fronts();
      awaited = from.awaited();
      limited = from.limited();
      wakeAt = from.wakeAt().orElse(Long.MAX_VALUE);
    }

    Window build() {
      OptionalLong date = wakeAt == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(wakeAt);
      return new Window(fronts, awaited, limited, divided, date);
    }

    void addUser(List<Map.Entry<Line, TreePMap<Long, Segment>>> lines, int depth) {
      lines.sort(
          Comparator.<Map.Entry<Line, TreePMap<Long, Segment>>>comparingLong(
                  line -> -(long) line.getKey().priority())
              .thenComparing(line -> line.getValue().firstKey()));
      int lowest = lines.get(lines.size() - 1).getKey().priority();
      int priority = lines.get(0).getKey().priority();
      int held = 0;
      int level = 0;
      long lastSeen = 0;
      long lastHigher = 0;
      for (int i = 0; i < lines.size() && held < MOST_ENTRIES_OF_A_USER; i++) {
        Line line = lines.get(i).getKey();
        TreePMap<Long, Segment> segments = lines.get(i).getValue();
        if (line.priority() != priority) {
          priority = line.priority();
          lastHigher = lastSeen;
          level++;
        }
        Rank rank = new Rank(held < DEEP_ENTRIES ? depth : 1, lastHigher, level, priority > lowest);
        Front front = add(line, segments, rank);
        held += front.entries().size();
        lastSeen = Math.max(lastSeen, front.last());
      }
    }

    Front add(Line line, TreePMap<Long, Segment> segments, Rank rank) {
      List<Entry> entries = new ArrayList<>();
      Iterator<Segment> each = segments.values().iterator();
      while (entries.size() < rank.depth() && each.hasNext()) {
        Segment segment = each.next();
        long count = startable(line, segment, rank.depth() - entries.size());
        for (long job = segment.first(); job < segment.first() + count; job++) {
          long place = Math.max(job, rank.lastHigher());
          entries.add(new Entry(segment.part(job, job), place, rank.level()));
        }
      }
      Front front =
          new Front(rank, List.copyOf(entries), entries.isEmpty() ? 0 : segments.lastKey());
      fronts = fronts.plus(line, front);
      return front;
    }

    private long startable(Line line, Segment segment, long most) {
      Batch batch = segment.batch();
      if (segment.date() > now) {
        wakeAt = Math.min(wakeAt, segment.date());
        return 0;
      }
      OptionalLong blocker = Dependencies.lastAwaited(table, batch);
      if (blocker.isPresent()) {
        awaited = awaited.plus(blocker.getAsLong());
        return 0;
      }
      long count = Math.min(most, segment.count());
      long atOnce = batch.array().map(Indices::atOnce).orElse(Indices.UNLIMITED);
      if (atOnce == Indices.UNLIMITED) {
        return count;
      }
      divided |= !limited.getOrDefault(batch.id(), line).equals(line);
      limited = limited.plus(batch.id(), line);
      long taken =
          active.computeIfAbsent(
              batch.id(), id -> (long) BatchTable.within(table.running(), batch.numbers()).size());
      count = Math.min(count, Math.max(0, atOnce - taken));
      active.put(batch.id(), taken + count);
      return count;
    }
  }
}
