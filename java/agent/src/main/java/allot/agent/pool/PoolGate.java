package allot.agent.pool;

import allot.agent.jobs.Gate;
import allot.agent.jobs.Jobs;
import allot.agent.jobs.Services;
import allot.agent.loop.EventLoop;
import allot.core.pool.Outlook;
import allot.core.pool.Standing;
import allot.core.quota.Elsewhere;
import allot.core.quota.Meter;
import allot.core.quota.Quotas;
import allot.core.quota.Tally;
import allot.core.schedule.Agenda;
import allot.core.schedule.Wants;
import allot.core.slot.Books;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins the books to the {@link Bookkeeper}: asks go out, and answers and charges come in. */
final class PoolGate implements Gate {
  private record Pending(Standing.Ask ask, Consumer<Boolean> answer) {}

  private final EventLoop loop;
  private final Jobs jobs;
  private final Consumer<LongFunction<Standing>> bookkeeper;
  private final Map<Long, Pending> pending = new LinkedHashMap<>();
  private final Set<Long> refused = new HashSet<>();
  private Map<String, Long> wanted = Map.of();
  private @Nullable Books reported;
  private long lastAsk;
  private boolean reviewing;

  PoolGate(EventLoop loop, Jobs jobs, Consumer<LongFunction<Standing>> bookkeeper) {
    this.loop = loop;
    this.jobs = jobs;
    this.bookkeeper = bookkeeper;
  }

  @Override
  public void ask(
      long job, SortedMap<Meter, Long> charges, Map<Meter, Long> caps, Consumer<Boolean> answer) {
    pending.put(job, new Pending(new Standing.Ask(++lastAsk, byKey(charges)), answer));
    report();
  }

  @Override
  public void released(long job) {
    // A job under no cap is left to the next review, which keeps its path free of the pool.
    if (pending.remove(job) != null || jobs.books().tally().hasCaps()) {
      loop.post(this::report);
    }
  }

  void hear(Bookkeeper.News news) {
    Outlook pool = news.outlook();
    Elsewhere elsewhere =
        new Elsewhere(
            byMeter(pool.charged()),
            byMeter(pool.promised()),
            byMeter(pool.caps()),
            pool.weight(),
            news.outage());
    if (!elsewhere.equals(jobs.books().tally().elsewhere())) {
      jobs.seeElsewhere(elsewhere);
    }
    for (Map.Entry<Long, Pending> entry : List.copyOf(pending.entrySet())) {
      Pending asked = entry.getValue();
      Boolean yes = news.answers().get(asked.ask().id());
      if (yes != null || news.outage() != null) {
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
      // It stays on the books until the answer has been dealt with, and must not count meanwhile.
      refused.add(job);
    }
    asked.answer().accept(yes);
    loop.post(
        () -> {
          refused.remove(job);
          report();
        });
  }

  /** Reports what has changed with no ask or release, and finds what to get in line for. */
  void review() {
    Agenda agenda = jobs.agenda();
    if (!agenda.books().equals(reported)) {
      report();
    }
    if (agenda.backlog().isEmpty() || !agenda.books().tally().hasCaps()) {
      want(Map.of());
    } else if (!reviewing) {
      reviewing = true;
      loop.offload(
          () -> byKey(Wants.of(agenda, Services.now())),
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
    reported = jobs.books();
    bookkeeper.accept(standing());
  }

  /** It takes only values, so the rest of the work can be done on the bookkeeper's thread. */
  LongFunction<Standing> standing() {
    Books books = jobs.books();
    List<Long> unanswered =
        Stream.concat(pending.keySet().stream(), refused.stream()).distinct().toList();
    List<Standing.Ask> asks = pending.values().stream().map(Pending::ask).toList();
    Map<String, Long> wants = wanted;
    return weightBeside -> {
      Tally tally = books.tally();
      for (long job : unanswered) {
        tally = books.claimOf(job) == null ? tally : tally.minus(books.chargesOf(job));
      }
      Quotas quotas = tally.quotas();
      long weight = tally.ownWeight() + weightBeside;
      Map<String, OptionalLong> caps = new HashMap<>();
      Function<String, OptionalLong> capOf =
          key ->
              Meter.parse(key)
                  .map(meter -> quotas.capOf(meter, weight))
                  .orElse(OptionalLong.empty());
      return new Standing(
          tally.ownWeight(),
          byKey(tally.plus(tally.leftovers()).charged()),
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
