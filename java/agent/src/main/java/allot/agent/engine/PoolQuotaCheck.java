package allot.agent.engine;

import allot.core.quota.Meter;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Consumer;

/** A further say on jobs under a cap, which a pool has. It is called on the loop's thread. */
public interface PoolQuotaCheck {
  /**
   * Asks leave for a job that has been booked here, before anything is recorded or applied.
   *
   * @param caps of those of its meters that have one
   * @param answer to be called on the loop's thread. After false the job is back in the queue, and
   *     asks again as soon as the books let it start
   */
  void ask(
      long job, SortedMap<Meter, Long> charges, Map<Meter, Long> caps, Consumer<Boolean> answer);

  /** A job has left the books, whether or not it was asked about, or has had its answer. */
  void released(long job);
}
