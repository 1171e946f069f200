package allot.core.schedule;

import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.machine.SlotSpec;
import allot.core.match.KeptGpus;
import allot.core.match.Matcher;
import allot.core.match.Obstacle;
import allot.core.match.Outcome;
import allot.core.match.Reasons;
import allot.core.quota.Meter;
import allot.core.resource.Amounts;
import allot.core.resource.Share;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.Offer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Decides, for callers in one place and at one moment, whether a job fits the free resources and
 * its quotas. Whether it is the job's turn is for {@link Scheduler}.
 */
public final class Admission {
  /** The tightest slot first, so that large ones stay free for large jobs. */
  private static final Comparator<Offer> TIGHTEST =
      Comparator.<Offer>comparingLong(offer -> offer.free().amounts().cpus())
          .thenComparingLong(offer -> offer.free().amounts().memoryMib());

  private static final Comparator<Matcher> LARGEST =
      Comparator.<Matcher>comparingLong(matcher -> -matcher.offer().whole().amounts().cpus())
          .thenComparingLong(matcher -> -matcher.offer().whole().amounts().memoryMib());

  /** One decision takes many evaluations, and no job may hold up the agent for long. */
  private static final long STEPS_FOR_A_JOB = 500_000;

  private static final long STEPS_FOR_A_SLOT = 20_000;
  private static final int MAX_SLOTS_IN_A_REASON = 3;

  private final List<Matcher> matchers = new ArrayList<>();
  private final Allocations allocations;
  private final Origin origin;
  private final long now;

  public Admission(Allocations allocations, Origin origin, long now) {
    this.allocations = allocations;
    this.origin = origin;
    this.now = now;
    List<Offer> offers = new ArrayList<>(allocations.offersTo(origin));
    offers.sort(TIGHTEST);
    KeptGpus kept = KeptGpus.of(allocations.machine(), allocations.claims());
    for (Offer offer : offers) {
      Amounts all =
          offer.kind() == Offer.Kind.ENCLOSING
              ? offer.whole().amounts()
              : allocations.machine().layout().totals();
      long availableMib = all.memoryMib() - allocations.unavailable().mibFor(origin);
      matchers.add(Matcher.of(allocations.machine(), offer, availableMib, kept, allocations));
    }
  }

  public Decision decide(Job job) {
    Allowance steps = allowance();
    Optional<Claim> claim = claimFor(job, any -> true, steps);
    return claim.isPresent() ? new Decision.Start(claim.get()) : whyNot(job, steps);
  }

  /** The slot that the job can have now, if there is one. */
  public Optional<Claim> claimFor(Job job) {
    return claimFor(job, any -> true, allowance());
  }

  /** The same, among those that pass a further test. */
  Optional<Claim> claimFor(Job job, Predicate<Claim> allowed, Allowance steps) {
    for (Matcher matcher : matchers) {
      // Every job needs a CPU, so a full slot costs a long queue no evaluation.
      if (matcher.offer().free().amounts().cpus() > 0
          && matcher.match(job.ad(), steps) instanceof Outcome.Fit fit) {
        Claim claim = claimOf(job, matcher.offer(), fit);
        if (allocations.isWithinQuotas(claim) && allowed.test(claim)) {
          return Optional.of(claim);
        }
      }
    }
    return Optional.empty();
  }

  /** False only if {@link #claimFor} would find no slot for a job with this demand. */
  boolean mayHaveRoom(Demand demand) {
    for (Matcher matcher : matchers) {
      if (matcher.offer().free().amounts().covers(demand.least())) {
        return true;
      }
    }
    return false;
  }

  /** The only bottleneck that a job with this demand can have, if the numbers tell. */
  Optional<Bottleneck> onlyBottleneck(Demand demand) {
    Offer offer = matchers.size() == 1 ? matchers.get(0).offer() : null;
    return offer != null && offer.kind() == Offer.Kind.PARTITIONABLE && demand.isExact()
        ? Optional.of(Bottleneck.of(offer, demand.least()))
        : Optional.empty();
  }

  private Claim claimOf(Job job, Offer offer, Outcome.Fit fit) {
    return new Claim(
        job.withAd(fit.sizing().ad()),
        offer.nextSlot(),
        offer.name(),
        offer.depth(),
        fit.share(),
        offer.cpusShared(),
        fit.sizing().defaultMemory() && offer.kind() != Offer.Kind.STATIC,
        now);
  }

  /** What the job would be given in each slot where START admits it, once others' jobs are gone. */
  List<Claim> prospects(Job job) {
    return prospects(job, allowance());
  }

  List<Claim> prospects(Job job, Allowance steps) {
    List<Claim> prospects = new ArrayList<>(1);
    if ((!allocations.withheld().isNothing() || allocations.unavailable().mibFor(origin) > 0)
        && new Admission(allocations.emptied(), origin, now).claimFor(job).isEmpty()) {
      // No job's end frees what is withheld, so keeping room for this one would only idle the rest.
      return prospects;
    }
    for (Matcher matcher : matchers) {
      // In a full slot, only START could be an obstacle that no job's end removes.
      boolean full = matcher.offer().free().amounts().cpus() == 0;
      Outcome today =
          full && !matcher.asksStart() ? new Obstacle.Taken() : matcher.match(job.ad(), steps);
      Outcome later = today instanceof Obstacle ? matcher.emptied().match(job.ad(), steps) : today;
      if (!(today instanceof Obstacle.Start) && later instanceof Outcome.Fit fit) {
        prospects.add(claimOf(job, matcher.offer(), fit));
      }
    }
    return prospects;
  }

  /** What the job lacks in the slots that it could have once others' jobs are gone. */
  Bottleneck bottleneck(Job job, Allowance steps) {
    Set<Bottleneck.Shortage> shortages = new HashSet<>();
    for (Matcher matcher : matchers) {
      if (!(matcher.match(job.ad(), steps) instanceof Obstacle obstacle)) {
        return Bottleneck.NONE;
      }
      if (!(obstacle instanceof Obstacle.Start)
          && matcher.emptied().match(job.ad(), steps) instanceof Outcome.Fit fit) {
        shortages.addAll(Bottleneck.in(claimOf(job, matcher.offer(), fit), obstacle));
      }
    }
    return new Bottleneck(shortages);
  }

  /** The cards of a slot that would suit the job, if too few of them are free; else none. */
  Set<Share.Member> awaitedCards(Job job, String slot) {
    return matchers.stream()
        .filter(matcher -> matcher.offer().name().equals(slot))
        .flatMap(matcher -> matcher.awaitedCards(job.ad(), allowance()).stream())
        .collect(Collectors.toSet());
  }

  /** The job's ad with the amounts that it would be given by default, for showing. */
  public ClassAd sized(Job job) {
    List<Matcher> slots = distinctSlots();
    return slots.isEmpty() ? job.ad() : slots.get(0).size(job.ad(), allowance()).ad();
  }

  /** One slot of each kind, the largest first; of like static slots, a free one if there is any. */
  public List<Matcher> distinctSlots() {
    List<Matcher> distinct = new ArrayList<>();
    Set<List<Object>> kinds = new HashSet<>();
    List<Matcher> freeFirst = new ArrayList<>(matchers);
    freeFirst.sort(Comparator.comparing(matcher -> matcher.offer().free().amounts().cpus() == 0));
    for (Matcher matcher : freeFirst) {
      Offer offer = matcher.offer();
      Amounts size = offer.whole().amounts();
      // A failed card is missing from what a slot offers, but still tells it from the others.
      SlotSpec spec = offer.home().spec();
      if (offer.kind() != Offer.Kind.STATIC
          || kinds.add(List.of(spec.type(), size, offer.whole().ids(), spec.ids()))) {
        distinct.add(matcher);
      }
    }
    distinct.sort(LARGEST);
    return distinct;
  }

  private Decision whyNot(Job job, Allowance steps) {
    List<Supplier<String>> waits = new ArrayList<>();
    List<Supplier<String>> refusals = new ArrayList<>();
    boolean lacksMemory = false;
    for (Matcher matcher : distinctSlots()) {
      Matcher best = matcher.atBest();
      Outcome ideal = best.match(job.ad(), steps);
      if (ideal instanceof Obstacle never) {
        refusals.add(() -> Reasons.forRefusing(never, best.offer(), origin, allowance()));
        continue;
      }
      Outcome today = matcher.match(job.ad(), steps);
      Outcome.Fit fit = (Outcome.Fit) (today instanceof Obstacle ? ideal : today);
      Map<Meter, Long> charges = allocations.chargesFor(claimOf(job, matcher.offer(), fit));
      Optional<String> tooLarge = allocations.quotaUsage().whyNever(charges);
      Optional<String> overQuota = allocations.quotaUsage().whyNotNow(charges);
      if (tooLarge.isPresent()) {
        refusals.add(tooLarge::get);
      } else if (overQuota.isPresent()) {
        waits.add(overQuota::get);
      } else if (today instanceof Obstacle obstacle) {
        lacksMemory |=
            fit.share().amounts().memoryMib() > matcher.offer().free().amounts().memoryMib();
        waits.add(
            () ->
                Reasons.forWaiting(obstacle, matcher.offer(), origin, allowance())
                    + matcher.remarkOnKeptGpus(job.ad(), allowance()));
      }
    }
    if (steps.isSpent()) {
      return new Decision.Refuse(
          "its expressions and the policy's take more than "
              + stepsForOneJob()
              + " steps to evaluate; simplify its Requirements and requests");
    }
    if (!waits.isEmpty()) {
      String withheld = allocations.withheld().reason();
      String missing = lacksMemory ? allocations.unavailable().reasonFor(origin) : "";
      return new Decision.Wait(
          joined(waits)
              + (withheld.isEmpty() ? "" : "; " + withheld)
              + (missing.isEmpty() ? "" : "; " + missing));
    }
    return new Decision.Refuse(
        refusals.isEmpty() ? "the slot that it was asked from has ended" : joined(refusals));
  }

  private static String joined(List<Supplier<String>> reasons) {
    StringJoiner text = new StringJoiner("; or ");
    reasons.stream().limit(MAX_SLOTS_IN_A_REASON).map(Supplier::get).distinct().forEach(text::add);
    return reasons.size() > MAX_SLOTS_IN_A_REASON
        ? text + "; `allot explain` shows the other slots"
        : text.toString();
  }

  Allowance allowance() {
    return new Allowance(stepsForOneJob(), now);
  }

  private long stepsForOneJob() {
    return STEPS_FOR_A_JOB + STEPS_FOR_A_SLOT * matchers.size();
  }
}
