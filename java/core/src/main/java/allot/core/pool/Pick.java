package allot.core.pool;

import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.resource.Amounts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The machine that suits a request best, by what the machines have published. It reserves nothing.
 *
 * @param now whether the job could start there at once
 */
public record Pick(String machine, boolean now) {
  private static final long STEPS_FOR_A_MACHINE = 500_000;

  /** A slot that the job fits, with the CPUs and memory that its machine has free. */
  private record Fit(Advert advert, double freeCpus, double freeMemory) {}

  /**
   * Chooses the fullest machine that has room, or with {@code spread} the emptiest. If none has
   * room, it is the one with the shortest queue among those that the job fits when they are empty.
   */
  public static Optional<Pick> among(List<Advert> adverts, ClassAd job, boolean spread, long now) {
    List<Fit> ready = new ArrayList<>();
    List<Fit> later = new ArrayList<>();
    for (Advert advert : equipped(adverts, job)) {
      Trial trial = new Trial(advert, job, new Allowance(STEPS_FOR_A_MACHINE, now));
      List<ClassAd> unclaimed = advert.unclaimed();
      Fit fit = new Fit(advert, sum(unclaimed, Amounts.CPUS), sum(unclaimed, Amounts.MEMORY));
      if (!advert.draining() && unclaimed.stream().anyMatch(trial::fits)) {
        ready.add(fit);
      } else if (advert.slots().stream().filter(Pick::isConfigured).anyMatch(trial::fitsEmptied)) {
        later.add(fit);
      }
    }
    Comparator<Fit> fullest =
        Comparator.comparingDouble(Fit::freeCpus).thenComparingDouble(Fit::freeMemory);
    Comparator<Fit> soonest =
        Comparator.<Fit, Boolean>comparing(fit -> fit.advert().draining())
            .thenComparingLong(fit -> fit.advert().waiting())
            .thenComparing(fullest.reversed());
    return ready.isEmpty()
        ? first(later, soonest, false)
        : first(ready, spread ? fullest.reversed() : fullest, true);
  }

  private static Optional<Pick> first(List<Fit> fits, Comparator<Fit> order, boolean now) {
    return fits.stream()
        .min(order.thenComparing(fit -> fit.advert().machine()))
        .map(fit -> new Pick(fit.advert().machine(), now));
  }

  private static boolean isConfigured(ClassAd slot) {
    return !Document.value(slot, "DynamicSlot").isTrue();
  }

  private static double sum(List<ClassAd> slots, String resource) {
    return slots.stream().mapToDouble(slot -> amount(slot, resource)).sum();
  }

  static double amount(ClassAd slot, String name) {
    return Document.value(slot, name).number().orElse(0);
  }

  /** One job on one machine's slots. */
  private record Trial(Advert advert, ClassAd job, Allowance steps) {
    boolean fitsEmptied(ClassAd slot) {
      ClassAd.Builder empty = slot.overlay();
      for (String resource : advert.resources()) {
        empty.put(resource, Document.value(slot, "TotalSlot" + resource));
      }
      return fits(empty.build());
    }

    boolean fits(ClassAd slot) {
      ClassAd sized = advert.defaults().toBuilder().putAll(job).build();
      ClassAd.Builder carved = slot.overlay();
      for (String resource : advert.resources()) {
        Expr request = sized.lookup("Request" + resource);
        Value wanted = request == null ? Value.of(0) : steps.evaluate(request, sized, slot);
        if (wanted.isError() || wanted.number().orElse(0) > amount(slot, resource)) {
          return false;
        }
        // Requirements size what the job did not name, so all that is free is on offer there.
        if (job.lookup("Request" + resource) != null
            && Document.value(slot, "PartitionableSlot").isTrue()) {
          carved.put(resource, wanted);
        }
      }
      return holds(slot.lookup("Start"), slot, sized)
          && holds(sized.lookup("Requirements"), sized, carved.build());
    }

    private boolean holds(@Nullable Expr test, ClassAd my, ClassAd target) {
      return test == null || steps.evaluate(test, my, target).isTrue();
    }
  }

  /** Leaves out the machines that lack one of the pool's resources which the job asks for. */
  private static List<Advert> equipped(List<Advert> adverts, ClassAd job) {
    List<String> needed =
        resourcesOf(adverts).stream()
            .filter(resource -> job.lookup("Request" + resource) != null)
            .filter(resource -> Document.value(job, "Request" + resource).number().orElse(1) > 0)
            .toList();
    return adverts.stream().filter(one -> resourcesOf(List.of(one)).containsAll(needed)).toList();
  }

  /** Those beyond CPUs, memory and disk that some machine has. */
  public static List<String> customResourcesOf(List<Advert> adverts) {
    Set<String> all = resourcesOf(adverts);
    List.of(Amounts.CPUS, Amounts.MEMORY, Amounts.DISK).forEach(all::remove);
    return List.copyOf(all);
  }

  /** Every resource that some machine has, in any letter case. */
  private static Set<String> resourcesOf(List<Advert> adverts) {
    Set<String> all = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    adverts.forEach(advert -> all.addAll(advert.resources()));
    return all;
  }
}
