package allot.core.pool;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.core.submit.Durations;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;

/**
 * HTCondor's policy for keeping some machines whole. Every machine applies it to the same facts,
 * and acts only if it finds itself chosen.
 *
 * @param perHour 0 turns it off
 * @param maxConcurrent negative for no limit, as is maxWhole
 */
public record Defrag(
    long intervalSeconds,
    double perHour,
    long maxConcurrent,
    long maxWhole,
    Expr whole,
    Expr requirements) {

  public Shape shapeOf(Advert advert, long now) {
    Optional<DrainEstimate> estimate = DrainEstimate.of(advert, whole, now);
    boolean done = estimate.isPresent() && estimate.get().done();
    Predicate<ClassAd> eligible =
        slot -> Evaluator.evaluate(requirements, slot, ClassAd.EMPTY, now).isTrue();
    boolean willing =
        perHour > 0
            && !done
            && !advert.draining()
            && advert.unclaimed().stream().anyMatch(eligible);
    return willing && estimate.isPresent()
        ? new Shape(done, OptionalLong.of(estimate.get().waste()))
        : new Shape(done, OptionalLong.empty());
  }

  /** How many CPUs a drain must free to make the machine whole. */
  public OptionalLong cpusToFree(Advert advert) {
    return DrainEstimate.of(advert, whole, advert.publishedAt()).stream()
        .mapToLong(DrainEstimate::cpus)
        .findFirst();
  }

  public boolean allowsAnother(DrainList draining) {
    return maxConcurrent < 0 || draining.machines().size() < maxConcurrent;
  }

  /**
   * The machines that should begin to drain now, cheapest first. Those that are draining will be
   * whole soon, and so count as whole.
   *
   * @param shapes of the machines that are present
   */
  public List<String> choose(Map<String, Shape> shapes, DrainList draining, long now) {
    Set<String> made = new HashSet<>(draining.machines());
    shapes.forEach(
        (machine, shape) -> {
          if (shape.whole()) {
            made.add(machine);
          }
        });
    long count = perHour > 0 ? (roundMillis(now) - unusedFrom(draining, now)) / gapMillis() : 0;
    if (maxConcurrent >= 0) {
      count = Math.min(count, maxConcurrent - draining.machines().size());
    }
    if (maxWhole >= 0) {
      count = Math.min(count, maxWhole - made.size());
    }
    return shapes.entrySet().stream()
        .filter(entry -> entry.getValue().waste().isPresent() && !made.contains(entry.getKey()))
        .sorted(
            Comparator.comparingLong(
                    (Map.Entry<String, Shape> entry) -> entry.getValue().waste().orElse(0))
                .thenComparing(Map.Entry::getKey))
        .limit(Math.max(0, count))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** The list once a machine that was chosen has begun. */
  public DrainList afterStart(DrainList draining, String machine, long now) {
    return new DrainList(
        draining.with(machine).machines(), unusedFrom(draining, now) + gapMillis());
  }

  /** Rounds begin on multiples of the interval, so that all machines decide at the same time. */
  public long roundMillis(long now) {
    return (now - now % intervalSeconds) * 1000;
  }

  private long gapMillis() {
    return (long) Math.max(1, Math.min(3_600_000 / perHour, Durations.MAX_SECONDS * 1000));
  }

  /** A rate that goes unused is saved up for no more than one round. */
  private long unusedFrom(DrainList draining, long now) {
    return Math.max(
        draining.paidUntil(), roundMillis(now) - gapMillis() - intervalSeconds * 1000 + 1);
  }
}
