package allot.core.topology;

import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A set of the kernel's CPU numbers. */
public final class CpuSet {
  public static final CpuSet EMPTY = new CpuSet(new BitSet());

  /** Well above the 8192 that Linux can be built for. */
  private static final int MAX_CPU = 65_535;

  private final BitSet bits;

  private CpuSet(BitSet bits) {
    this.bits = bits;
  }

  public static CpuSet of(int... cpus) {
    BitSet bits = new BitSet();
    for (int cpu : cpus) {
      bits.set(cpu);
    }
    return new CpuSet(bits);
  }

  /** From a mask as {@code sched_getaffinity} gives it. */
  public static CpuSet ofMask(long[] words) {
    return new CpuSet(BitSet.valueOf(words));
  }

  /**
   * Reads the kernel's list format, such as {@code 0-3,8}.
   *
   * @throws IllegalArgumentException if the text is anything else
   */
  public static CpuSet parse(String list) {
    BitSet bits = new BitSet();
    if (!list.isBlank()) {
      for (String range : list.strip().split(",", -1)) {
        int dash = range.indexOf('-');
        int first = Integer.parseInt(dash < 0 ? range : range.substring(0, dash));
        int last = dash < 0 ? first : Integer.parseInt(range.substring(dash + 1));
        if (last < first || last > MAX_CPU) {
          throw new IllegalArgumentException("not a range of CPUs: " + range);
        }
        bits.set(first, last + 1);
      }
    }
    return new CpuSet(bits);
  }

  public int size() {
    return bits.cardinality();
  }

  public boolean isEmpty() {
    return bits.isEmpty();
  }

  public boolean contains(int cpu) {
    return bits.get(cpu);
  }

  public boolean containsAll(CpuSet other) {
    return other.minus(this).isEmpty();
  }

  public boolean intersects(CpuSet other) {
    return bits.intersects(other.bits);
  }

  public CpuSet union(CpuSet other) {
    BitSet result = (BitSet) bits.clone();
    result.or(other.bits);
    return new CpuSet(result);
  }

  public CpuSet intersection(CpuSet other) {
    BitSet result = (BitSet) bits.clone();
    result.and(other.bits);
    return new CpuSet(result);
  }

  public CpuSet minus(CpuSet other) {
    BitSet result = (BitSet) bits.clone();
    result.andNot(other.bits);
    return new CpuSet(result);
  }

  /** The CPUs in rising order. */
  public IntStream stream() {
    return bits.stream();
  }

  /** As a mask for {@code sched_setaffinity}. */
  public long[] toMask() {
    return bits.toLongArray();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CpuSet that && bits.equals(that.bits);
  }

  @Override
  public int hashCode() {
    return bits.hashCode();
  }

  /** The kernel's list format. */
  @Override
  public String toString() {
    StringBuilder list = new StringBuilder();
    int first = bits.nextSetBit(0);
    while (first >= 0) {
      int last = bits.nextClearBit(first) - 1;
      list.append(list.length() == 0 ? "" : ",").append(first);
      if (last > first) {
        list.append('-').append(last);
      }
      first = bits.nextSetBit(last + 1);
    }
    return list.toString();
  }
}
