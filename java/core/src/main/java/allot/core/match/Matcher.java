package allot.core.match;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.core.machine.CustomResource;
import allot.core.machine.SlotPolicy;
import allot.core.resource.Amounts;
import allot.core.resource.Share;
import allot.core.slot.Machine;
import allot.core.slot.Offer;
import allot.core.slot.SlotAds;
import allot.core.topology.CpuSet;
import allot.core.topology.Placement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tries jobs on one slot: sizes each, asks START and its Requirements, and carves its share. */
public final class Matcher {
  private final Machine machine;
  private final Offer offer;
  private final boolean asksStart;
  private final long now;
  private final ClassAd offered;

  private Matcher(Machine machine, Offer offer, boolean asksStart, long now) {
    this.machine = machine;
    this.offer = offer;
    this.asksStart = asksStart;
    this.now = now;
    this.offered = SlotAds.offered(machine, offer).build();
  }

  /** For the slot as it is now. */
  public static Matcher of(Machine machine, Offer offer, long now) {
    return new Matcher(machine, offer, offer.kind() != Offer.Kind.ENCLOSING, now);
  }

  /** For the slot once every job in it has ended. */
  public Matcher emptied() {
    return of(machine, offer.withShares(offer.whole(), offer.whole()), now);
  }

  /** For the slot at its best: empty, with its devices on line, and START agreeing. */
  public Matcher atBest() {
    Share whole = offer.whole();
    if (offer.kind() == Offer.Kind.PARTITIONABLE) {
      for (CustomResource resource : machine.layout().resources()) {
        Amounts offline = Amounts.NONE.with(resource.name(), resource.offline().size());
        whole =
            whole.plus(
                new Share(offline, CpuSet.EMPTY, Map.of(resource.name(), resource.offline())));
      }
    }
    return new Matcher(machine, offer.withShares(whole, whole), false, now);
  }

  public Offer offer() {
    return offer;
  }

  public ClassAd offeredAd() {
    return offered;
  }

  public Sizing size(ClassAd job) {
    return Sizing.of(machine, job, offered, now);
  }

  /** The request as this slot would round it; a static slot and a job's own slot do not. */
  private Sizing round(Sizing asked) {
    return offer.kind() == Offer.Kind.PARTITIONABLE
        ? asked.rounded(policy().modifyRequest(), offered, now)
        : asked;
  }

  public Outcome match(ClassAd job) {
    Sizing asked = size(job);
    Obstacle fault = asked.fault();
    if (fault != null) {
      return fault;
    }
    if (asksStart && !starts(offered, asked.ad())) {
      return new Obstacle.Start(policy().start(), offered, asked.ad());
    }
    if (offer.kind() == Offer.Kind.STATIC && !offer.free().equals(offer.whole())) {
      return new Obstacle.Taken();
    }
    Sizing rounded = round(asked);
    if (rounded.amounts().equals(asked.amounts())) {
      return carve(asked, asked.usable());
    }
    Outcome outcome =
        asksStart && !starts(offered, rounded.ad())
            ? new Obstacle.Start(policy().start(), offered, rounded.ad())
            : carve(asked, rounded.usable());
    return outcome instanceof Outcome.Fit || policy().mustModify()
        ? outcome
        : carve(asked, asked.usable());
  }

  private Outcome carve(Sizing sizing, Amounts wanted) {
    Share acceptable = acceptableTo(sizing.ad(), wanted);
    if (!acceptable.amounts().covers(wanted)) {
      return new Obstacle.Shortage(sizing, wanted, acceptable.amounts());
    }
    Share share = offer.kind() == Offer.Kind.STATIC ? offer.whole() : take(acceptable, wanted);
    ClassAd proposed = SlotAds.proposed(machine, offer, share);
    Expr requirements = sizing.ad().lookup(Sizing.REQUIREMENTS);
    if (requirements != null
        && !Evaluator.evaluate(requirements, sizing.ad(), proposed, now).isTrue()) {
      return new Obstacle.Requirements(requirements, sizing.ad(), proposed);
    }
    if (asksStart && !starts(proposed, sizing.ad())) {
      return new Obstacle.Start(policy().start(), proposed, sizing.ad());
    }
    return new Outcome.Fit(sizing, share);
  }

  /** What is free, less the named things that fail the job's {@code Require<Name>}. */
  private Share acceptableTo(ClassAd job, Amounts wanted) {
    Share free = offer.free();
    for (CustomResource resource : machine.layout().resources()) {
      String name = resource.name();
      Expr test = wanted.get(name) > 0 ? job.lookup("Require" + name) : null;
      if (test != null) {
        List<String> unfit = new ArrayList<>(free.idsOf(name));
        unfit.removeIf(id -> Evaluator.evaluate(test, resource.properties(id), job, now).isTrue());
        free = free.minus(new Share(Amounts.NONE, CpuSet.EMPTY, Map.of(name, unfit)));
        free = free.withAmounts(free.amounts().with(name, free.idsOf(name).size()));
      }
    }
    return free;
  }

  private Share take(Share free, Amounts wanted) {
    CpuSet cpus =
        offer.cpusShared()
            ? free.cpus()
            : Placement.place(machine.host().topology(), free.cpus(), (int) wanted.cpus());
    Map<String, List<String>> ids = new HashMap<>();
    for (Map.Entry<String, List<String>> named : free.ids().entrySet()) {
      ids.put(named.getKey(), named.getValue().subList(0, (int) wanted.get(named.getKey())));
    }
    return new Share(wanted, cpus, ids);
  }

  private boolean starts(ClassAd slot, ClassAd job) {
    return Evaluator.evaluate(policy().start(), slot, job, now).isTrue();
  }

  private SlotPolicy policy() {
    return offer.home().spec().policy();
  }
}
