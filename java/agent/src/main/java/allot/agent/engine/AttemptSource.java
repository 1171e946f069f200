package allot.agent.engine;

import allot.core.batch.BatchTable;
import allot.core.job.JobSelector.Range;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** The queue of submitted jobs, as the engine sees it. It is called on the loop. */
public interface AttemptSource {
  BatchTable table();

  /** A job that it offered has a slot, and needs its processes. */
  void spawn(LiveJob job);

  /** Any job has ended. It is published when the source says so. */
  void ended(FinishedJob job, Runnable publish);

  /** The jobs whose exit files the next agent would still need. */
  Set<Long> unsettled();

  /** How many jobs it may yet offer without a user's help. */
  long outstanding();

  /** Whether it may offer more even if no job ends. */
  boolean hasOffersDue();

  /** Whether it has nothing to start, and nothing to write. */
  boolean isIdle();

  /**
   * How many these waiting jobs are, with those that ask for the same and are yet to be offered.
   */
  long countWithThoseBehind(Collection<Long> jobs);

  /** Gives no job a further attempt, and returns those that were waiting for one. */
  List<Range> cancelAll(String why);
}
