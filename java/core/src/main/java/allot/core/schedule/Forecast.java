package allot.core.schedule;

import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;

/** When waiting jobs would start if no more came and every job ran to its time limit. */
public final class Forecast {
  /** Each step is a pass, so a long queue is foreseen only this far. */
  private static final int MAX_STEPS = 200;

  private static final long MAX_TRIES = 20_000;

  private Forecast() {}

  /** By job number. A job is absent if its start depends on one with no limit. */
  public static Map<Long, Long> starts(SchedulerState state, long now) {
    Map<Long, Long> starts = new HashMap<>();
    SchedulerState future = state;
    long moment = now;
    long tries = 0;
    for (int step = 0;
        step < MAX_STEPS && tries < MAX_TRIES && !future.backlog().isEmpty();
        step++) {
      Map.Entry<Long, List<Claim>> ending = endings(future, moment).firstEntry();
      long change = future.calendar().nextChange(moment).orElse(EndTimes.NEVER);
      moment = Math.min(change, ending == null ? EndTimes.NEVER : ending.getKey());
      if (moment == EndTimes.NEVER) {
        break;
      }
      if (ending != null && ending.getKey() == moment) {
        for (Claim claim : ending.getValue()) {
          future = future.without(claim.job().number(), moment);
        }
      }
      tries += future.backlog().lines().size();
      Scheduler.Pass pass = Scheduler.pass(future, moment);
      future = pass.schedulerState();
      pass.started().forEach(claim -> starts.put(claim.job().number(), claim.startedAt()));
    }
    OptionalLong reserved = new DecisionEvaluator(state, now).reservedStart();
    reserved.ifPresent(at -> starts.putIfAbsent(state.reservedFor().orElse(0), at));
    return starts;
  }

  /** Victims are taken to need all of their grace. */
  private static NavigableMap<Long, List<Claim>> endings(SchedulerState state, long now) {
    NavigableMap<Long, List<Claim>> ends = EndTimes.inOrder(state.allocations(), now);
    long stopped = now + state.allocations().machine().settings().killingTimeoutSeconds();
    for (Preemption.Nomination nomination : state.preemption().nominations()) {
      for (long job : nomination.victims().plusAll(nomination.awaited())) {
        Claim claim = state.allocations().claimOf(job);
        if (claim != null && !state.preemption().in(Preemption.Condition.RETIRING).contains(job)) {
          ends.computeIfAbsent(stopped, moment -> new ArrayList<>()).add(claim);
        }
      }
    }
    return ends;
  }
}
