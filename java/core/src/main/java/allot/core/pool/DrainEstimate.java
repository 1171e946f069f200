package allot.core.pool;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.resource.Amounts;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.stream.Collectors;

/**
 * What it would take to drain a machine until one of its partitionable slots is good enough.
 *
 * @param cpus how many of the whole machine's must be free to be sure of that
 * @param waste the CPU-seconds that would lie idle meanwhile, if nothing backfilled them
 * @param done whether it is so already
 */
public record DrainEstimate(long cpus, long waste, boolean done) {
  /** When a job that has a time limit must have ended. */
  public static final String DEADLINE = "JobDeadline";

  private static final Comparator<DrainEstimate> CHEAPEST =
      Comparator.comparing((DrainEstimate way) -> !way.done())
          .thenComparingLong(DrainEstimate::waste);

  /**
   * The cheapest way, or none if no slot of the machine would do even when empty.
   *
   * @param goal about a partitionable slot's ad
   */
  public static Optional<DrainEstimate> of(Advert advert, Expr goal, long now) {
    return advert.slots().stream()
        .filter(slot -> Document.value(slot, "PartitionableSlot").isTrue())
        .flatMap(slot -> ofSlot(advert, slot, goal, now).stream())
        .min(CHEAPEST);
  }

  /** A machine, and the way to clear it. */
  public record Choice(String machine, DrainEstimate way) {}

  /** Where this many CPUs can be freed with least waste, among machines that are not draining. */
  public static Optional<Choice> cheapest(List<Advert> adverts, long cpus, long now) {
    Expr free = new Expr.Reference(Expr.Scope.NONE, Amounts.CPUS);
    Expr goal = new Expr.Binary(Expr.Operator.GREATER_OR_EQUAL, free, Expr.of(Value.of(cpus)));
    return adverts.stream()
        .filter(advert -> !advert.draining())
        .flatMap(
            advert -> of(advert, goal, now).map(way -> new Choice(advert.machine(), way)).stream())
        .min(Comparator.comparing(Choice::way, CHEAPEST).thenComparing(Choice::machine));
  }

  private static Optional<DrainEstimate> ofSlot(
      Advert advert, ClassAd parent, Expr goal, long now) {
    Queue<ClassAd> jobs =
        advert.slots().stream()
            .filter(slot -> Document.string(slot, "ParentSlot").equals(Advert.shortName(parent)))
            .sorted(Comparator.comparingLong(slot -> secondsLeft(slot, now)))
            .collect(Collectors.toCollection(ArrayDeque::new));
    int running = jobs.size();
    ClassAd slot = parent;
    long waste = 0;
    long elapsed = 0;
    while (!Evaluator.evaluate(goal, slot, ClassAd.EMPTY, now).isTrue()) {
      ClassAd ending = jobs.poll();
      if (ending == null) {
        return Optional.empty();
      }
      long end = secondsLeft(ending, now);
      waste += (end - elapsed) * (long) Pick.amount(slot, Amounts.CPUS);
      elapsed = end;
      ClassAd.Builder freed = slot.toBuilder();
      for (String resource : advert.resources()) {
        double sum = Pick.amount(slot, resource) + Pick.amount(ending, resource);
        freed.put(resource, (long) Math.min(sum, Pick.amount(parent, "TotalSlot" + resource)));
      }
      slot = freed.build();
    }
    double beside = Pick.amount(parent, "TotalCpus") - Pick.amount(parent, "TotalSlotCpus");
    return Optional.of(
        new DrainEstimate(
            (long) (beside + Pick.amount(slot, Amounts.CPUS)), waste, jobs.size() == running));
  }

  /** A job with no time limit is taken to be halfway through. */
  private static long secondsLeft(ClassAd slot, long now) {
    OptionalLong deadline = Document.number(slot, DEADLINE);
    long elapsed = now - Document.number(slot, "JobStart").orElse(now);
    return Math.max(1, deadline.isPresent() ? deadline.getAsLong() - now : elapsed);
  }
}
