package allot.core.topology;

import allot.core.topology.Topology.Cpu;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a job's CPUs. Of all the ways to take them, it finds the one with
 *
 * <ol>
 *   <li>the fewest CPUs on cores that the job does not have to itself;
 *   <li>then the fewest L3 caches, then NUMA nodes, then sockets;
 *   <li>then the fewest free CPUs left over in the cores that it touches, then in the caches, nodes
 *       and sockets, so that large holes stay whole;
 *   <li>then the lower ids.
 * </ol>
 *
 * <p>Those costs add up over the machine's tree, so the best way to take n CPUs from a region
 * follows from the best ways to take up to n from each of its halves.
 */
public final class Placement {
  private Placement() {}

  /**
   * Takes {@code count} of the free CPUs.
   *
   * @throws IllegalArgumentException unless the machine has that many free, and it is at least one
   */
  public static CpuSet place(Topology topology, CpuSet free, int count) {
    Choices choices = count < 1 ? null : choices(topology.whole(), free, count);
    if (choices == null || choices.free < count) {
      throw new IllegalArgumentException(
          "cannot take " + count + " of CPUs " + free + " on " + topology);
    }
    int[] chosen = new int[count];
    choices.take(count, free, chosen, 0);
    return CpuSet.of(chosen);
  }

  /** The best ways to take up to {@code most} CPUs from a region, or null if none is free. */
  private static @Nullable Choices choices(Region region, CpuSet free, int most) {
    if (region instanceof Region.Pair pair) {
      Choices low = choices(pair.low(), free, most);
      Choices high = choices(pair.high(), free, most);
      if (low == null || high == null) {
        return low == null ? high : low;
      }
      return new PairChoices(low, high, most);
    }
    if (region instanceof Region.Domain domain) {
      Choices inside = choices(domain.inside(), free, most);
      if (inside != null) {
        inside.chargeForEntering(domain.sharing());
      }
      return inside;
    }
    List<Cpu> threads = ((Region.Core) region).threads();
    int freeThreads = 0;
    for (int i = 0; i < threads.size(); i++) {
      freeThreads += free.contains(threads.get(i).id()) ? 1 : 0;
    }
    return freeThreads == 0 ? null : new CoreChoices(threads, freeThreads, most);
  }

  /** The cost of the best way to take each number of CPUs from one region. */
  private abstract static class Choices {
    final int free;

    /** The first two rules' costs, by number taken. */
    final long[] spread;

    /** The third rule's: free CPUs in what is touched, which is what is left plus a constant. */
    final long[] slack;

    Choices(int free, int most) {
      this.free = free;
      this.spread = new long[Math.min(free, most) + 1];
      this.slack = new long[spread.length];
    }

    final void chargeForEntering(Sharing domain) {
      long weight = domain.weight();
      for (int n = 1; n < spread.length; n++) {
        spread[n] += weight;
        slack[n] += weight * free;
      }
    }

    /** Writes the best {@code count} CPUs into {@code chosen}, from index {@code at}. */
    abstract void take(int count, CpuSet freeCpus, int[] chosen, int at);
  }

  private static final class CoreChoices extends Choices {
    private final List<Cpu> threads;

    CoreChoices(List<Cpu> threads, int free, int most) {
      super(free, most);
      this.threads = threads;
      long weight = Sharing.CORE.weight();
      for (int n = 1; n < spread.length; n++) {
        spread[n] = n == threads.size() ? 0 : weight * n;
        slack[n] = weight * free;
      }
    }

    @Override
    void take(int count, CpuSet freeCpus, int[] chosen, int at) {
      int taken = 0;
      for (int i = 0; taken < count; i++) {
        int id = threads.get(i).id();
        if (freeCpus.contains(id)) {
          chosen[at + taken++] = id;
        }
      }
    }
  }

  private static final class PairChoices extends Choices {
    private final Choices low;
    private final Choices high;
    private final int[] fromLow;

    PairChoices(Choices low, Choices high, int most) {
      super(low.free + high.free, most);
      this.low = low;
      this.high = high;
      this.fromLow = new int[spread.length];
      for (int n = 1; n < spread.length; n++) {
        spread[n] = Long.MAX_VALUE;
        // Downward, so that a tie gives the low half as many as it can take.
        for (int k = Math.min(n, low.free); k >= 0 && n - k <= high.free; k--) {
          long newSpread = low.spread[k] + high.spread[n - k];
          long newSlack = low.slack[k] + high.slack[n - k];
          if (newSpread < spread[n] || (newSpread == spread[n] && newSlack < slack[n])) {
            spread[n] = newSpread;
            slack[n] = newSlack;
            fromLow[n] = k;
          }
        }
      }
    }

    @Override
    void take(int count, CpuSet freeCpus, int[] chosen, int at) {
      if (count > 0) {
        low.take(fromLow[count], freeCpus, chosen, at);
        high.take(count - fromLow[count], freeCpus, chosen, at + fromLow[count]);
      }
    }
  }
}
