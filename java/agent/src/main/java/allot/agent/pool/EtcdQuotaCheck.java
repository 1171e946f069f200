package allot.agent.pool;

import allot.agent.engine.Corrections;
import allot.agent.engine.Engine;
import allot.agent.engine.PoolQuotaCheck;
import allot.agent.loop.EventLoop;
import allot.core.pool.LocalState;
import allot.core.pool.RemoteState;
import allot.core.quota.Meter;
import allot.core.quota.QuotaUsage;
import allot.core.quota.Quotas;
import allot.core.quota.RemoteUsage;
import allot.core.schedule.QuotaDemand;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Allocations;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends the engine's requests for charges to the {@link ChargeSynchronizer}, and applies its
 * answers.
 */
final class EtcdQuotaCheck implements PoolQuotaCheck {
  private record Pending(LocalState.Ask ask, Map<Meter, Long> charges, Consumer<Boolean> answer) {}

  private final EventLoop loop;
  private final Engine jobs;
  private final Consumer<LongFunction<LocalState>> synchronizer;
  private final Map<Long, Pending> pending = new LinkedHashMap<>();
  private final Map<Long, Map<Meter, Long>> refused = new HashMap<>();
  private Map<String, Long> wanted = Map.of();
  private @Nullable Allocations reported;
  private long lastAsk;
  private boolean reviewing;

  EtcdQuotaCheck(Engine jobs, Consumer<LongFunction<LocalState>> synchronizer) {
    this.loop = jobs.services().loop();
    this.jobs = jobs;
    this.synchronizer = synchronizer;
  }

  @Override
  public void ask(
      long job, SortedMap<Meter, Long> charges, Map<Meter, Long> caps, Consumer<Boolean> answer) {
    pending.put(job, new Pending(new LocalState.Ask(++lastAsk, byKey(charges)), charges, answer));
    report();
  }

  @Override
  public void released(long job) {
    // A job under no cap is left to the next review, which keeps its path free of the pool.
    if (pending.remove(job) != null || jobs.allocations().quotaUsage().hasCaps()) {
      loop.post(this::report);
    }
  }

  void update(PoolStatus status) {
    RemoteState pool = status.remote();
    RemoteUsage remoteUsage =
        new RemoteUsage(
            byMeter(pool.charged()),
            byMeter(pool.promised()),
            byMeter(pool.caps()),
            pool.weight(),
            status.outage());
    if (!remoteUsage.equals(jobs.allocations().quotaUsage().remoteUsage())) {
      new Corrections(jobs).countPool(remoteUsage);
    }
    for (Map.Entry<Long, Pending> entry : List.copyOf(pending.entrySet())) {
      Pending asked = entry.getValue();
      Boolean yes = status.answers().get(asked.ask().id());
      if (yes != null || status.outage() != null) {
        pending.remove(entry.getKey());
        answer(entry.getKey(), asked, Boolean.TRUE.equals(yes));
      }
    }
  }

  private void answer(long job, Pending asked, boolean yes) {
    if (yes) {
      wanted = new HashMap<>(wanted);
      wanted.keySet().removeAll(asked.ask().charges().keySet());
    } else {
      // It keeps its allocation until the answer has been handled, but must not count meanwhile.
      refused.put(job, asked.charges());
    }
    asked.answer().accept(yes);
    loop.post(
        () -> {
          refused.remove(job);
          report();
        });
  }

  /** Reports what has changed with no ask or release, and finds the quotas that jobs wait for. */
  void review() {
    SchedulerState state = jobs.schedulerState();
    if (!state.allocations().equals(reported)) {
      report();
    }
    if (state.backlog().isEmpty() || !state.allocations().quotaUsage().hasCaps()) {
      want(Map.of());
    } else if (!reviewing) {
      reviewing = true;
      loop.offload(
          () -> byKey(QuotaDemand.of(state, loop.clock().now())),
          found -> {
            reviewing = false;
            want(found);
          },
          error -> reviewing = false);
    }
  }

  private void want(Map<String, Long> found) {
    if (!found.equals(wanted)) {
      wanted = found;
      report();
    }
  }

  void report() {
    reported = jobs.allocations();
    synchronizer.accept(localState());
  }

  /** It takes only values, so the rest of the work can be done on the synchronizer's thread. */
  LongFunction<LocalState> localState() {
    Allocations allocations = jobs.allocations();
    // A running job that asks for more still counts with what it had.
    Map<Long, Map<Meter, Long>> unanswered = new HashMap<>(refused);
    pending.forEach((job, asked) -> unanswered.put(job, asked.charges()));
    List<LocalState.Ask> asks = pending.values().stream().map(Pending::ask).toList();
    Map<String, Long> wants = wanted;
    return weightBeside -> {
      QuotaUsage usage = allocations.quotaUsage();
      for (Map.Entry<Long, Map<Meter, Long>> job : unanswered.entrySet()) {
        usage = allocations.claimOf(job.getKey()) == null ? usage : usage.minus(job.getValue());
      }
      Quotas quotas = usage.quotas();
      long weight = usage.ownWeight() + weightBeside;
      Map<String, OptionalLong> caps = new HashMap<>();
      Function<String, OptionalLong> capOf =
          key ->
              Meter.parse(key)
                  .map(meter -> quotas.capOf(meter, weight))
                  .orElse(OptionalLong.empty());
      return new LocalState(
          usage.ownWeight(),
          byKey(usage.plus(usage.leftovers()).charged()),
          asks,
          wants,
          Stream.concat(quotas.namedMeters().stream(), quotas.defaultMeters().stream())
              .map(Meter::key)
              .collect(Collectors.toSet()),
          key -> caps.computeIfAbsent(key, capOf));
    };
  }

  private static Map<String, Long> byKey(Map<Meter, Long> amounts) {
    Map<String, Long> keyed = new HashMap<>();
    amounts.forEach((meter, amount) -> keyed.put(meter.key(), amount));
    return keyed;
  }

  /** A meter of a kind that this allot does not know is one that none of its jobs is charged to. */
  private static Map<Meter, Long> byMeter(Map<String, Long> amounts) {
    Map<Meter, Long> metered = new HashMap<>();
    amounts.forEach(
        (key, amount) -> Meter.parse(key).ifPresent(meter -> metered.put(meter, amount)));
    return metered;
  }
}
