package allot.core.resource;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How much of each resource. Names ignore letter case, and an absent one counts as zero. */
public final class Amounts {
  public static final String CPUS = "Cpus";

  /** In MiB. */
  public static final String MEMORY = "Memory";

  /** In KiB. */
  public static final String DISK = "Disk";

  public static final Amounts NONE = new Amounts(new TreeMap<>(String.CASE_INSENSITIVE_ORDER));

  private final SortedMap<String, Long> amounts;

  private Amounts(SortedMap<String, Long> amounts) {
    this.amounts = amounts;
  }

  public static Amounts of(long cpus, long memoryMib, long diskKib) {
    return NONE.with(CPUS, cpus).with(MEMORY, memoryMib).with(DISK, diskKib);
  }

  public long get(String resource) {
    return amounts.getOrDefault(resource, 0L);
  }

  public long cpus() {
    return get(CPUS);
  }

  public long memoryMib() {
    return get(MEMORY);
  }

  public long diskKib() {
    return get(DISK);
  }

  public Set<String> names() {
    return Collections.unmodifiableSet(amounts.keySet());
  }

  public Amounts with(String resource, long amount) {
    TreeMap<String, Long> changed = new TreeMap<>(amounts);
    changed.put(resource, amount);
    return new Amounts(changed);
  }

  public Amounts plus(Amounts other) {
    TreeMap<String, Long> sum = new TreeMap<>(amounts);
    for (Map.Entry<String, Long> entry : other.amounts.entrySet()) {
      sum.put(entry.getKey(), get(entry.getKey()) + entry.getValue());
    }
    return new Amounts(sum);
  }

  /** What is left of these resources after taking {@code other}; never below zero. */
  public Amounts minus(Amounts other) {
    TreeMap<String, Long> left = new TreeMap<>(amounts);
    for (Map.Entry<String, Long> entry : left.entrySet()) {
      entry.setValue(Math.max(0, entry.getValue() - other.get(entry.getKey())));
    }
    return new Amounts(left);
  }

  /** These resources, each cut down to what {@code limit} has of it. */
  public Amounts atMost(Amounts limit) {
    TreeMap<String, Long> cut = new TreeMap<>(amounts);
    for (Map.Entry<String, Long> entry : cut.entrySet()) {
      entry.setValue(Math.min(entry.getValue(), limit.get(entry.getKey())));
    }
    return new Amounts(cut);
  }

  /** With a limit on one resource: this amount, unless a smaller one is here already. */
  public Amounts withAtMost(String resource, long amount) {
    return with(resource, Math.min(amount, amounts.getOrDefault(resource, amount)));
  }

  /** Whether there is at least as much here of everything in {@code other}. */
  public boolean covers(Amounts other) {
    for (Map.Entry<String, Long> entry : other.amounts.entrySet()) {
      if (get(entry.getKey()) < entry.getValue()) {
        return false;
      }
    }
    return true;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Amounts that && covers(that) && that.covers(this);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(amounts.values().stream().mapToLong(Long::longValue).sum());
  }

  @Override
  public String toString() {
    return amounts.toString();
  }
}
