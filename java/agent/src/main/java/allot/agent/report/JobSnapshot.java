package allot.agent.report;

import allot.agent.engine.Engine;
import allot.agent.engine.JobRegistry;
import allot.agent.engine.LiveJob;
import allot.core.batch.BatchTable;
import allot.core.job.Job;
import allot.core.job.Use;
import allot.core.schedule.SchedulerState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The jobs at one moment. Taking it copies only references, and any thread may then read it.
 *
 * @param waiting apart from those that were submitted
 * @param uses by the number of each booked job
 */
public record JobSnapshot(
    SchedulerState schedulerState,
    List<Job> waiting,
    BatchTable submitted,
    Map<Long, Use> uses,
    int stuckSlots) {
  public static JobSnapshot of(Engine engine) {
    JobRegistry registry = engine.registry();
    Map<Long, Use> uses = new HashMap<>();
    List<Job> waiting = new ArrayList<>();
    int stuck = 0;
    for (LiveJob job : registry.jobs()) {
      if (job.isUnspawned()) {
        continue;
      }
      if (job.state().isWaiting()) {
        waiting.add(job.record().job());
      } else {
        uses.put(job.number, job.use());
        stuck += job.state().isStuck() ? 1 : 0;
      }
    }
    return new JobSnapshot(
        registry.schedulerState(), waiting, engine.source().table(), uses, stuck);
  }
}
