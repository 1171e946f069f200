package allot.core.resource;

import java.util.AbstractSet;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Set;
import java.util.function.LongBinaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How much of each resource. Names ignore letter case, and an absent one counts as zero. */
public final class Amounts {
  public static final String CPUS = "Cpus";

  /** In MiB. */
  public static final String MEMORY = "Memory";

  /** In KiB. */
  public static final String DISK = "Disk";

  public static final Amounts NONE = new Amounts(new String[0], new long[0]);

  /** In alphabetical order. There are few, and every decision reads them many times. */
  private final String[] names;

  private final long[] amounts;

  private Amounts(String[] names, long[] amounts) {
    this.names = names;
    this.amounts = amounts;
  }

  public static Amounts of(long cpus, long memoryMib, long diskKib) {
    return NONE.with(CPUS, cpus).with(MEMORY, memoryMib).with(DISK, diskKib);
  }

  public long get(String resource) {
    int index = indexOf(resource);
    return index < 0 ? 0 : amounts[index];
  }

  private int indexOf(String resource) {
    for (int i = 0; i < names.length; i++) {
      if (names[i].equalsIgnoreCase(resource)) {
        return i;
      }
    }
    return -1;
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
    return new AbstractSet<>() {
      @Override
      public Iterator<String> iterator() {
        return Arrays.asList(names).iterator();
      }

      @Override
      public int size() {
        return names.length;
      }

      @Override
      public boolean contains(Object name) {
        return name instanceof String resource && indexOf(resource) >= 0;
      }
    };
  }

  public Amounts with(String resource, long amount) {
    int index = indexOf(resource);
    if (index >= 0) {
      long[] changed = amounts.clone();
      changed[index] = amount;
      return new Amounts(names, changed);
    }
    int at = -1 - Arrays.binarySearch(names, resource, String.CASE_INSENSITIVE_ORDER);
    String[] moreNames = Arrays.copyOf(names, names.length + 1);
    long[] more = Arrays.copyOf(amounts, amounts.length + 1);
    System.arraycopy(names, at, moreNames, at + 1, names.length - at);
    System.arraycopy(amounts, at, more, at + 1, names.length - at);
    moreNames[at] = resource;
    more[at] = amount;
    return new Amounts(moreNames, more);
  }

  public Amounts plus(Amounts other) {
    Amounts sum = this;
    for (int i = 0; i < other.names.length; i++) {
      sum = sum.with(other.names[i], get(other.names[i]) + other.amounts[i]);
    }
    return sum;
  }

  /** What is left of these resources after taking {@code other}; never below zero. */
  public Amounts minus(Amounts other) {
    return combined(other, (own, taken) -> Math.max(0, own - taken));
  }

  /** These resources, each cut down to what {@code limit} has of it. */
  public Amounts atMost(Amounts limit) {
    return combined(limit, Math::min);
  }

  private Amounts combined(Amounts other, LongBinaryOperator operator) {
    long[] results = new long[names.length];
    for (int i = 0; i < names.length; i++) {
      results[i] = operator.applyAsLong(amounts[i], other.get(names[i]));
    }
    return new Amounts(names, results);
  }

  /** With a limit on one resource: this amount, unless a smaller one is here already. */
  public Amounts withAtMost(String resource, long amount) {
    return with(resource, indexOf(resource) < 0 ? amount : Math.min(amount, get(resource)));
  }

  /** Whether there is at least as much here of everything in {@code other}. */
  public boolean covers(Amounts other) {
    for (int i = 0; i < other.names.length; i++) {
      if (get(other.names[i]) < other.amounts[i]) {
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
    return Long.hashCode(Arrays.stream(amounts).sum());
  }

  @Override
  public String toString() {
    return names().stream()
        .map(name -> name + "=" + get(name))
        .collect(Collectors.joining(", ", "{", "}"));
  }
}
