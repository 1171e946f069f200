package allot.core.match;

import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.job.MemoryRange;
import allot.core.machine.CustomResource;
import allot.core.machine.SlotPolicy;
import allot.core.machine.SlotSpec;
import allot.core.resource.Amounts;
import allot.core.resource.Share;
import allot.core.slot.Allocations;
import allot.core.slot.Machine;
import allot.core.slot.Offer;
import allot.core.slot.SlotAds;
import allot.core.topology.CpuSet;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Tries jobs on one slot: sizes each, asks START and its Requirements, and carves its share. */
public final class Matcher {
  private final Machine machine;
  private final Offer offer;
  private final boolean asksStart;

  /** Made when first needed: a full slot is mostly not asked. */
  private @Nullable ClassAd offered;

  /** The memory that this slot can give once every job has ended. */
  private final long availableMib;

  private final KeptGpus kept;
  private final Allocations allocations;

  private Matcher(
      Machine machine,
      Offer offer,
      boolean asksStart,
      long availableMib,
      KeptGpus kept,
      Allocations allocations) {
    this.kept = kept;
    this.allocations = allocations;
    this.machine = machine;
    this.offer = offer;
    this.asksStart =
        asksStart && !(policy().start() instanceof Expr.Literal start && start.value().isTrue());
    this.availableMib = availableMib;
  }

  /** For the slot as it is now, with at most this much memory there to grant. */
  public static Matcher of(
      Machine machine, Offer offer, long availableMib, KeptGpus kept, Allocations allocations) {
    return new Matcher(
        machine, offer, offer.kind() != Offer.Kind.ENCLOSING, availableMib, kept, allocations);
  }

  /** For the slot once every job in it has ended. */
  public Matcher emptied() {
    return of(
        machine,
        offer.withShares(offer.whole(), offer.whole()),
        availableMib,
        kept.emptied(),
        allocations);
  }

  /** For the slot at its best: empty, with its devices on line, and START agreeing. */
  public Matcher atBest() {
    Share whole = offer.whole();
    if (offer.kind() != Offer.Kind.ENCLOSING) {
      for (CustomResource resource : machine.layout().resources()) {
        SlotSpec spec = offer.home().spec();
        whole = whole.plus(resource.failedIn(new Share(spec.amounts(), CpuSet.EMPTY, spec.ids())));
        if (offer.kind() == Offer.Kind.PARTITIONABLE) {
          whole = whole.plus(Share.of(resource.name(), resource.offline()));
        }
      }
    }
    return new Matcher(
        machine, offer.withShares(whole, whole), false, availableMib, kept.emptied(), allocations);
  }

  /** Words for a job that would fit but for what is kept for short jobs, and otherwise nothing. */
  public String remarkOnKeptGpus(ClassAd job, Allowance steps) {
    boolean wouldFit =
        kept.appliesTo(job)
            && of(machine, offer, availableMib, kept.emptied(), allocations).match(job, steps)
                instanceof Outcome.Fit;
    return wouldFit ? "; " + kept.reason() : "";
  }

  /** The cards that would suit the job once they are free, if too few are now; else none. */
  public List<Share.Member> awaitedCards(ClassAd job, Allowance steps) {
    Sizing sizing = size(job, steps);
    Amounts wanted = sizing.usable();
    Amounts free = new Carver(machine, offer, sizing, wanted).acceptable(steps).amounts();
    Share suiting = new Carver(machine, emptied().offer, sizing, wanted).acceptable(steps);
    List<Share.Member> cards = new ArrayList<>();
    for (CustomResource gpus : machine.layout().gpus()) {
      if (free.get(gpus.name()) < wanted.get(gpus.name())) {
        suiting.idsOf(gpus.name()).forEach(id -> cards.add(new Share.Member(gpus.name(), id)));
      }
    }
    return cards;
  }

  /** Whether START could turn any job away. */
  public boolean asksStart() {
    return asksStart;
  }

  public Offer offer() {
    return offer;
  }

  public ClassAd offeredAd() {
    if (offered == null) {
      offered = SlotAds.offered(machine, offer).build();
    }
    return offered;
  }

  public Sizing size(ClassAd job, Allowance steps) {
    Sizing sizing = Sizing.of(machine, job, offeredAd(), steps);
    boolean fitsSlot = sizing.amounts().memoryMib() <= offer.whole().amounts().memoryMib();
    return fitsSlot ? sizing.withDefaultMemoryAtMost(availableMib) : sizing;
  }

  /** The request as this slot would round it; a static slot and a job's own slot do not. */
  private Sizing round(Sizing asked, Allowance steps) {
    return offer.kind() == Offer.Kind.PARTITIONABLE
        ? asked.rounded(policy().modifyRequest(), offeredAd(), steps)
        : asked;
  }

  public Outcome match(ClassAd job, Allowance steps) {
    Sizing asked = size(job, steps);
    Obstacle fault = asked.fault();
    if (fault != null) {
      return fault;
    }
    if (asksStart && !starts(offeredAd(), asked.ad(), steps)) {
      return new Obstacle.Start(policy().start(), offeredAd(), asked.ad());
    }
    if (offer.kind() == Offer.Kind.STATIC && !offer.free().equals(offer.whole())) {
      return new Obstacle.Taken();
    }
    Sizing rounded = round(asked, steps);
    if (rounded.amounts().equals(asked.amounts())) {
      return carve(asked, asked.usable(), steps);
    }
    Outcome outcome =
        asksStart && !starts(offeredAd(), rounded.ad(), steps)
            ? new Obstacle.Start(policy().start(), offeredAd(), rounded.ad())
            : carve(asked, rounded.usable(), steps);
    return outcome instanceof Outcome.Fit || policy().mustModify()
        ? outcome
        : carve(asked, asked.usable(), steps);
  }

  private Outcome carve(Sizing sizing, Amounts limits, Allowance steps) {
    ClassAd job = sizing.ad();
    long slotMemory = offer.whole().amounts().memoryMib();
    // A ceiling that the slot could never give is a shortage like any other.
    if (!MemoryRange.isAskedBy(job)
        || offer.kind() == Offer.Kind.STATIC
        || limits.memoryMib() > slotMemory) {
      return carve(sizing.withCeiling(OptionalLong.empty()), limits, limits, steps);
    }
    MemoryRange asked = MemoryRange.of(job, limits.memoryMib());
    long quota =
        offer.kind() == Offer.Kind.ENCLOSING ? slotMemory : allocations.memoryQuotaFor(job);
    MemoryRange range = new MemoryRange(asked.min(), asked.clamp(quota));
    long expected = allocations.estimates().booking(job, range, slotMemory, 0);
    return carve(
        sizing.withCeiling(OptionalLong.of(range.max())),
        limits.with(Amounts.MEMORY, range.clamp(Math.min(availableMib, expected))),
        limits.with(Amounts.MEMORY, range.max()),
        steps);
  }

  private Outcome carve(Sizing sizing, Amounts wanted, Amounts limits, Allowance steps) {
    Carver carver = new Carver(machine, offer, sizing, wanted);
    Share acceptable = carver.acceptable(steps);
    if (offer.kind() == Offer.Kind.PARTITIONABLE && !offer.reserved().areHeldFor(sizing.ad())) {
      acceptable = kept.takeFrom(acceptable, sizing, wanted);
    }
    if (!acceptable.amounts().covers(wanted)) {
      return new Obstacle.Shortage(sizing, wanted, acceptable.amounts(), machine.layout());
    }
    Share share = offer.kind() == Offer.Kind.STATIC ? offer.whole() : carver.take(acceptable);
    Expr requirements = sizing.ad().lookup(Sizing.REQUIREMENTS);
    if (requirements == null && !asksStart) {
      return new Outcome.Fit(sizing, share);
    }
    ClassAd proposed =
        SlotAds.proposed(machine, offer, wanted.equals(limits) ? share : share.withAmounts(limits));
    if (requirements != null && !steps.evaluate(requirements, sizing.ad(), proposed).isTrue()) {
      return new Obstacle.Requirements(requirements, sizing.ad(), proposed);
    }
    if (asksStart && !starts(proposed, sizing.ad(), steps)) {
      return new Obstacle.Start(policy().start(), proposed, sizing.ad());
    }
    return new Outcome.Fit(sizing, share);
  }

  private boolean starts(ClassAd slot, ClassAd job, Allowance steps) {
    return steps.evaluate(policy().start(), slot, job).isTrue();
  }

  private SlotPolicy policy() {
    return offer.home().spec().policy();
  }
}
