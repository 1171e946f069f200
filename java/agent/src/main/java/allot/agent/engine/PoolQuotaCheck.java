package allot.agent.engine;

import allot.core.quota.Meter;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Consumer;

/** Asks a pool whether a job under one of its caps may start. It is called on the loop's thread. */
public interface PoolQuotaCheck {
  /**
   * Asks about a job that has been booked here, before anything is recorded or applied. For a job
   * that runs and is to grow, the charges are the increase.
   *
   * @param caps of those of its meters that have one
   * @param answer to be called on the loop's thread. After false the job is back in the queue, and
   *     asks again as soon as the scheduler would start it
   */
  void ask(
      long job, SortedMap<Meter, Long> charges, Map<Meter, Long> caps, Consumer<Boolean> answer);

  /** A job has given up its slot, whether or not it was asked about, or has had its answer. */
  void released(long job);
}
