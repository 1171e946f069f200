package allot.core.schedule;

import allot.core.job.JobAds;
import allot.core.job.Preemptible;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.Weights;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;

/**
 * Starts preemptible jobs in what the ordinary ones have left. The user who has borrowed least goes
 * first, since fair share does not see what is used outside the quotas.
 */
final class PreemptibleScheduler {
  private record Turn(long borrowed, QueuePosition position, Backlog.Line line) {}

  private final PriorityQueue<Turn> turns =
      new PriorityQueue<>(
          Comparator.comparingLong(Turn::borrowed)
              .thenComparing(Turn::position, QueuePosition.ORDER));
  private final Map<String, Long> borrowed = new HashMap<>();
  private final Preemptor preemptor;
  private final long now;

  PreemptibleScheduler(Preemptor preemptor, long now) {
    this.preemptor = preemptor;
    this.now = now;
  }

  void serve() {
    preemptor.state().allocations().claims().forEach(this::count);
    preemptor.state().backlog().lines().forEach(this::enter);
    for (Turn turn = turns.poll(); turn != null; turn = turns.poll()) {
      if (turn.borrowed() == borrowedBy(turn.line()) && !tryToStart(turn)) {
        continue;
      }
      Backlog.Line rest = preemptor.state().backlog().line(turn.line().kind());
      if (rest != null) {
        enter(rest);
      }
    }
  }

  /** Jobs of a line differ only in their time limits, and before a drain the shortest may fit. */
  private boolean tryToStart(Turn turn) {
    Optional<Claim> claim = preemptor.claimNow(turn.position().job().job(), any -> true);
    if (claim.isEmpty() && preemptor.state().calendar().drain().isPresent()) {
      claim = preemptor.claimNow(turn.line().byLimit().first().job(), any -> true);
    }
    claim.ifPresent(preemptor::start);
    claim.ifPresent(this::count);
    return claim.isPresent();
  }

  private void enter(Backlog.Line line) {
    if (line.isPreemptible()) {
      QueuePosition position = new QueueOrder(preemptor.state(), now).of(line);
      turns.add(new Turn(borrowedBy(line), position, line));
    }
  }

  private long borrowedBy(Backlog.Line line) {
    return borrowed.getOrDefault(line.owner(), 0L);
  }

  private void count(Claim claim) {
    if (Preemptible.is(claim.job())) {
      Allocations allocations = preemptor.state().allocations();
      long weight = Weights.of(allocations.machine(), claim);
      borrowed.merge(JobAds.owner(claim.job().ad()), weight, Long::sum);
    }
  }
}
