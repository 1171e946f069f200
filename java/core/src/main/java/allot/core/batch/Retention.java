package allot.core.batch;

import allot.core.job.JobSelector;
import allot.core.job.JobSelector.Range;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Decides when a batch that has ended is forgotten, and with it the means to run it again. */
public final class Retention {
  static final long KEPT_SECONDS = 30 * 86_400;

  /** Past either of these, a user's oldest batches go sooner. */
  static final Footprint MOST_KEPT = new Footprint(0, 32 << 20, 512 << 20);

  private Retention() {}

  public static List<Batch> expired(BatchTable table, long now) {
    Set<Range> awaited = new HashSet<>();
    for (Segment open : table.open().values()) {
      awaited.add(open.batch().numbers());
      awaited.addAll(open.batch().after());
      awaited.addAll(open.batch().afterAny());
    }
    TreeMap<Long, Long> needed = new TreeMap<>();
    JobSelector.of(List.copyOf(awaited)).ranges().forEach(r -> needed.put(r.last(), r.first()));

    List<Batch> expired = new ArrayList<>();
    BatchTable left = table;
    for (Segment head : table.all().values()) {
      Batch batch = head.batch();
      Map.Entry<Long, Long> need = needed.ceilingEntry(batch.id());
      if (head.first() != batch.id()
          || (need != null && need.getValue() <= batch.numbers().last())) {
        continue;
      }
      List<Segment> segments = table.within(batch.numbers());
      Footprint footprint = left.footprintOf(head.uid());
      if (footprint.heapBytes() > MOST_KEPT.heapBytes()
          || footprint.diskBytes() > MOST_KEPT.diskBytes()
          || segments.stream().allMatch(segment -> now - segment.date() > KEPT_SECONDS)) {
        expired.add(batch);
        left = left.without(batch.numbers());
      }
    }
    return expired;
  }
}
