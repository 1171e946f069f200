package allot.core.schedule;

import allot.core.job.Preemptible;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.pcollections.TreePSet;

/**
 * Which running jobs can be stopped, and for which waiting jobs some are.
 *
 * @param preemptible the running jobs that are
 * @param conditions of the running jobs that have one, as the agent last saw them
 * @param nominations oldest first; each has room once its jobs and the earlier ones' have gone
 */
public record Preemption(
    TreePSet<Long> preemptible, Map<Long, Condition> conditions, List<Nomination> nominations) {
  static final Preemption NONE = new Preemption(TreePSet.empty(), Map.of(), List.of());

  /** What matters about a running job, beside its claim. */
  public enum Condition {
    /** It is being stopped already, so its room costs nobody anything. */
    LEAVING,
    /** It will not go. */
    STUCK,
    /** It is preemptible, but MAXJOBRETIREMENTTIME would make a waiting job wait for it. */
    RETIRING,
    /** It has left its cards idle for too long, and has been warned. */
    IDLE
  }

  /**
   * A waiting job that is sure of its room.
   *
   * @param victims the jobs to stop for it
   * @param awaited the jobs that were going anyway, whose room it may also count on
   */
  public record Nomination(long job, TreePSet<Long> victims, TreePSet<Long> awaited) {
    Nomination without(long gone) {
      return new Nomination(job, victims.minus(gone), awaited.minus(gone));
    }
  }

  /** Whether an ordinary job could have more room than is free. */
  public boolean isActive() {
    return !preemptible.isEmpty() || !nominations.isEmpty() || !conditions.isEmpty();
  }

  public boolean isNominated(long job) {
    return nominations.stream().anyMatch(each -> each.job() == job);
  }

  List<Long> in(Condition condition) {
    return conditions.keySet().stream().filter(job -> conditions.get(job) == condition).toList();
  }

  Preemption observing(Map<Long, Condition> seen) {
    return new Preemption(preemptible, Map.copyOf(seen), nominations);
  }

  Preemption with(List<Nomination> others) {
    return new Preemption(preemptible, conditions, List.copyOf(others));
  }

  Preemption plus(Nomination nomination) {
    List<Nomination> more = new ArrayList<>(nominations);
    more.add(nomination);
    return with(more);
  }

  Preemption started(Claim claim) {
    long job = claim.job().number();
    return Preemptible.is(claim.job())
        ? new Preemption(preemptible.plus(job), conditions, nominations)
        : without(job);
  }

  /** A job that runs again keeps its number, so nothing may be remembered of its last attempt. */
  Preemption without(long job) {
    if (!isActive()) {
      return this;
    }
    List<Nomination> rest = new ArrayList<>();
    for (Nomination each : nominations) {
      if (each.job() != job) {
        rest.add(each.without(job));
      }
    }
    Map<Long, Condition> left = new HashMap<>(conditions);
    left.remove(job);
    return new Preemption(preemptible.minus(job), left, rest);
  }
}
