package allot.core.slot;

import allot.classad.ClassAd;
import allot.core.job.Job;
import allot.core.job.MemoryEstimates;
import allot.core.job.Origin;
import allot.core.job.Preemptible;
import allot.core.machine.CardNames;
import allot.core.machine.CustomResource;
import allot.core.quota.Charges;
import allot.core.quota.Meter;
import allot.core.quota.QuotaUsage;
import allot.core.quota.Quotas;
import allot.core.quota.RemoteUsage;
import allot.core.resource.Amounts;
import allot.core.resource.Share;
import allot.core.topology.CpuSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePMap;

/** Which job holds what. Every change gives a new value, and leaves the old one as it was. */
public final class Allocations {
  /** The account that every claim outside another job is also charged to. */
  private static final String WHOLE_MACHINE = "machine";

  /**
   * The part that changes when jobs start and end.
   *
   * @param taken from the machine, each partition, each job's slot and each engine
   * @param lastNumbers the last given to a slot carved from each slot; none is used twice
   */
  private record Held(
      TreePMap<Long, Claim> claims,
      TreePMap<String, Share> taken,
      TreePMap<String, Long> lastNumbers,
      TreePMap<Long, SortedMap<Meter, Long>> charges) {
    static final Held NONE =
        new Held(TreePMap.empty(), TreePMap.empty(), TreePMap.empty(), TreePMap.empty());
  }

  private record CachedCharges(Claim claim, SortedMap<Meter, Long> charges) {}

  private final Machine machine;
  private final Held held;
  private final QuotaUsage quotaUsage;
  private final Withheld withheld;
  private final UnavailableMemory unavailable;
  private final MemoryEstimates estimates;
  private final ReservedCards reserved;

  /** Admission checks a claim's charges just before it is allocated, which needs them again. */
  private volatile @Nullable CachedCharges lastCharges;

  private Allocations(
      Machine machine,
      Held held,
      QuotaUsage quotaUsage,
      Withheld withheld,
      UnavailableMemory unavailable,
      MemoryEstimates estimates,
      ReservedCards reserved) {
    this.machine = machine;
    this.held = held;
    this.quotaUsage = quotaUsage;
    this.withheld = withheld;
    this.unavailable = unavailable;
    this.estimates = estimates;
    this.reserved = reserved;
  }

  public static Allocations empty(Machine machine) {
    QuotaUsage usage = QuotaUsage.empty(machine.settings().quotas(), Weights.ofWhole(machine));
    return new Allocations(
        machine,
        Held.NONE,
        usage,
        Withheld.NOTHING,
        UnavailableMemory.NONE,
        MemoryEstimates.NONE,
        ReservedCards.NONE);
  }

  private Allocations with(Held other, QuotaUsage usage) {
    return new Allocations(machine, other, usage, withheld, unavailable, estimates, reserved);
  }

  /** As if every job had ended. */
  public Allocations emptied() {
    return with(Held.NONE, quotaUsage.cleared());
  }

  public Machine machine() {
    return machine;
  }

  /** In the order of their jobs' numbers. */
  public Collection<Claim> claims() {
    return Collections.unmodifiableCollection(held.claims.values());
  }

  public @Nullable Claim claimOf(long job) {
    return held.claims.get(job);
  }

  public QuotaUsage quotaUsage() {
    return quotaUsage;
  }

  /** What a running job has been charged. */
  public SortedMap<Meter, Long> chargesOf(long job) {
    return held.charges.getOrDefault(job, Collections.emptySortedMap());
  }

  /** What a claim would be charged: a sub-slot, only the limits that no job around it holds. */
  @SuppressWarnings("ReferenceEquality") // An equal claim only misses the cache.
  public SortedMap<Meter, Long> chargesFor(Claim claim) {
    CachedCharges cached = lastCharges;
    if (cached == null || cached.claim != claim) {
      cached = new CachedCharges(claim, Collections.unmodifiableSortedMap(computeCharges(claim)));
      lastCharges = cached;
    }
    return cached.charges;
  }

  /** Whether every cap has room for what the claim would be charged. */
  public boolean isWithinQuotas(Claim claim) {
    return !quotaUsage.hasCaps() || quotaUsage.firstFull(chargesFor(claim)).isEmpty();
  }

  private SortedMap<Meter, Long> computeCharges(Claim claim) {
    Origin origin = claim.job().origin();
    if (!(origin instanceof Origin.InsideJob) && !isOutsideQuotas(claim.job())) {
      return Charges.of(claim.job().ad(), claim.share(), Weights.of(machine, claim));
    }
    SortedMap<Meter, Long> limits = Charges.limitsOf(claim.job().ad());
    while (origin instanceof Origin.InsideJob inside) {
      limits.keySet().removeAll(chargesOf(inside.number()).keySet());
      Claim around = claimOf(inside.number());
      origin = around == null ? Origin.ANYWHERE : around.job().origin();
    }
    return limits;
  }

  /** Whether it is charged to no user and no group. Licences and the like still count. */
  public boolean isOutsideQuotas(Job job) {
    return machine.settings().lending().overQuota() && Preemptible.is(job);
  }

  /** The same claims under another configuration. What they hold stays theirs until they end. */
  public Allocations on(Machine other) {
    QuotaUsage under = quotaUsage.under(other.settings().quotas(), Weights.ofWhole(other));
    Allocations moved =
        new Allocations(other, held, under, withheld, unavailable, estimates, reserved);
    if (Weights.areTheSame(machine, other)
        && machine.settings().lending().overQuota() == other.settings().lending().overQuota()) {
      return moved;
    }
    Allocations reweighed = moved.emptied();
    for (Claim claim : claims()) {
      reweighed = reweighed.with(claim);
    }
    Held recharged = new Held(held.claims, held.taken, held.lastNumbers, reweighed.held.charges);
    return moved.with(recharged, reweighed.quotaUsage);
  }

  public Allocations beside(RemoteUsage pool) {
    return with(held, quotaUsage.beside(pool));
  }

  public Allocations withLeftovers(Map<Meter, Long> found) {
    return with(held, quotaUsage.withLeftovers(found));
  }

  /**
   * With the cards that reservations name, and the quotas as they leave them. This, if the same.
   */
  public Allocations reserving(ReservedCards cards, Quotas quotas) {
    if (cards.equals(reserved) && quotas.equals(quotaUsage.quotas())) {
      return this;
    }
    QuotaUsage usage = quotaUsage.under(quotas, quotaUsage.ownWeight());
    return new Allocations(machine, held, usage, withheld, unavailable, estimates, cards);
  }

  public Withheld withheld() {
    return withheld;
  }

  public Allocations withholding(Withheld other) {
    return new Allocations(machine, held, quotaUsage, other, unavailable, estimates, reserved);
  }

  public UnavailableMemory unavailable() {
    return unavailable;
  }

  public Allocations lacking(UnavailableMemory other) {
    return new Allocations(machine, held, quotaUsage, withheld, other, estimates, reserved);
  }

  public MemoryEstimates estimates() {
    return estimates;
  }

  public Allocations expecting(MemoryEstimates other) {
    return new Allocations(machine, held, quotaUsage, withheld, unavailable, other, reserved);
  }

  /** The most MiB that the quotas of a job's user and groups could ever give it. */
  public long memoryQuotaFor(ClassAd job) {
    Share memory = Share.NONE.withAmounts(Amounts.NONE.with(Amounts.MEMORY, 1));
    return quotaUsage.capsOn(Charges.of(job, memory, 0).keySet()).entrySet().stream()
        .filter(cap -> cap.getKey().resource().equalsIgnoreCase(Amounts.MEMORY))
        .mapToLong(cap -> Math.max(1, cap.getValue() / Meter.UNIT))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** What a running job would be charged with this claim, beyond what it has been. */
  public SortedMap<Meter, Long> extraChargesFor(Claim claim) {
    SortedMap<Meter, Long> extra = new TreeMap<>(chargesFor(claim));
    chargesOf(claim.job().number()).forEach((meter, paid) -> extra.merge(meter, -paid, Long::sum));
    extra.values().removeIf(amount -> amount <= 0);
    return extra;
  }

  /** The slot that a claim was carved from, as it is now. Empty if a reload has removed it. */
  public Optional<Offer> offerFor(Claim claim) {
    return offersTo(claim.job().origin()).stream()
        .filter(offer -> offer.name().equals(claim.source()))
        .findFirst();
  }

  /** With a running job's claim replaced. Its sub-slots keep their numbering. */
  public Allocations amended(Claim claim) {
    Allocations again = without(claim.job().number()).with(claim);
    Held now = again.held;
    return with(new Held(now.claims, now.taken, held.lastNumbers, now.charges), again.quotaUsage);
  }

  public Allocations with(Claim claim) {
    TreePMap<String, Share> taken = takenAfter(claim, share -> share.plus(owned(claim)));
    TreePMap<String, Long> numbers = held.lastNumbers;
    if (!claim.isStatic()) {
      long number = Long.parseLong(claim.slot().substring(claim.source().length() + 1));
      numbers = numbers.plus(claim.source(), Math.max(number, lastNumber(claim.source())));
    }
    long job = claim.job().number();
    SortedMap<Meter, Long> its = chargesFor(claim);
    Held after =
        new Held(held.claims.plus(job, claim), taken, numbers, held.charges.plus(job, its));
    return with(after, quotaUsage.plus(its));
  }

  public Allocations without(long job) {
    Claim claim = claimOf(job);
    if (claim == null) {
      return this;
    }
    TreePMap<String, Share> taken = takenAfter(claim, share -> share.minus(owned(claim)));
    TreePMap<String, Long> numbers =
        claim.isStatic() ? held.lastNumbers : held.lastNumbers.minus(claim.slot());
    Held after = new Held(held.claims.minus(job), taken, numbers, held.charges.minus(job));
    return with(after, quotaUsage.minus(chargesOf(job)));
  }

  /** With a claim's disk still taken, though its job has gone. A static slot is not divided. */
  public Allocations keepingDisk(Claim claim) {
    return withDisk(claim, Share::plus);
  }

  public Allocations freeingDisk(Claim claim) {
    return withDisk(claim, Share::minus);
  }

  private Allocations withDisk(Claim claim, BinaryOperator<Share> change) {
    long kib = claim.isStatic() ? 0 : claim.share().amounts().diskKib();
    Share disk = Share.NONE.withAmounts(Amounts.NONE.with(Amounts.DISK, kib));
    TreePMap<String, Share> taken = takenAfter(claim, share -> change.apply(share, disk));
    return with(new Held(held.claims, taken, held.lastNumbers, held.charges), quotaUsage);
  }

  private TreePMap<String, Share> takenAfter(Claim claim, UnaryOperator<Share> change) {
    TreePMap<String, Share> after = held.taken;
    for (String account : accountsOf(claim)) {
      Share share = change.apply(takenFrom(account));
      after =
          share.amounts().equals(Amounts.NONE) ? after.minus(account) : after.plus(account, share);
    }
    return after;
  }

  /** What a caller in this place could be given. Empty if the job around it has ended. */
  public List<Offer> offersTo(Origin origin) {
    if (origin instanceof Origin.InsideJob inside) {
      Claim enclosing = claimOf(inside.number());
      return enclosing == null ? List.of() : List.of(within(enclosing.atCeiling()));
    }
    List<Offer> offers = new ArrayList<>(machine.partitions().size());
    for (Partition partition : machine.partitions()) {
      Offer offer = offerOf(partition);
      if (origin instanceof Origin.InsideEngine engine) {
        offer = Confinement.of(machine, offer, engine, takenFrom(engineAccount(engine)));
      }
      offers.add(offer);
    }
    return offers;
  }

  private Offer within(Claim claim) {
    long job = claim.job().number();
    Share free = claim.share().minus(takenFrom(jobAccount(job)));
    free = free.withAmounts(unavailable.takeFrom(free.amounts(), new Origin.InsideJob(job)));
    return new Offer(
        claim.slot(),
        Offer.Kind.ENCLOSING,
        machine.homeOf(claim),
        claim.share(),
        withheld.takeOfflineFrom(free, claim.cpusShared()),
        claim.cpusShared(),
        nextSlotIn(claim.slot()),
        claim.depth() + 1,
        ReservedCards.NONE);
  }

  private Offer offerOf(Partition partition) {
    Share whole = partition.share();
    Share free = freeIn(partition);
    boolean divisible = partition.spec().partitionable();
    return new Offer(
        partition.name(),
        divisible ? Offer.Kind.PARTITIONABLE : Offer.Kind.STATIC,
        partition,
        whole,
        divisible || free.amounts().covers(whole.amounts()) ? free : Share.NONE,
        machine.cpusShared(),
        divisible ? nextSlotIn(partition.name()) : partition.name(),
        0,
        reserved);
  }

  /**
   * After a change of layout a job may hold things that now belong to another partition, so what is
   * free is checked against the whole machine as well.
   */
  private Share freeIn(Partition partition) {
    Share whole = partition.share();
    Share everywhere = CardNames.current(machine.layout(), takenFrom(WHOLE_MACHINE));
    Share here = whole.minus(takenFrom(partition.name()));
    Share unheld = everything().minus(everywhere);
    unheld = unheld.withAmounts(unavailable.takeFrom(unheld.amounts(), Origin.ANYWHERE));
    Amounts amounts = here.amounts().atMost(unheld.amounts());
    if (!partition.spec().partitionable()) {
      // A restart finds less disk free than the running jobs were given their parts of.
      amounts = amounts.with(Amounts.DISK, here.amounts().diskKib());
    }
    CpuSet cpus = whole.cpus().minus(everywhere.cpus());
    if (cpus.isEmpty() || (!machine.cpusShared() && cpus.size() < amounts.cpus())) {
      amounts = amounts.with(Amounts.CPUS, cpus.size());
    }
    Share free = here.withCpus(cpus).withAmounts(amounts).membersWithin(unheld);
    return withheld.takeFrom(free, unheld.amounts().memoryMib(), machine.cpusShared());
  }

  private Share everything() {
    Map<String, List<String>> ids = new HashMap<>();
    for (CustomResource resource : machine.layout().resources()) {
      ids.put(resource.name(), resource.ids());
    }
    return new Share(machine.layout().totals(), CpuSet.EMPTY, ids);
  }

  private String nextSlotIn(String slot) {
    long number = lastNumber(slot) + 1;
    while (!withheld.isNothing() && withheld.slots().contains(slot + "_" + number)) {
      number++;
    }
    return slot + "_" + number;
  }

  private long lastNumber(String slot) {
    return held.lastNumbers.getOrDefault(slot, 0L);
  }

  private Share takenFrom(String account) {
    return held.taken.getOrDefault(account, Share.NONE);
  }

  private static Share owned(Claim claim) {
    return claim.cpusShared() ? claim.share().withCpus(CpuSet.EMPTY) : claim.share();
  }

  private static List<String> accountsOf(Claim claim) {
    Origin origin = claim.job().origin();
    if (origin instanceof Origin.InsideJob inside) {
      return List.of(jobAccount(inside.number()));
    }
    if (origin instanceof Origin.InsideEngine engine) {
      return List.of(WHOLE_MACHINE, claim.source(), engineAccount(engine));
    }
    return List.of(WHOLE_MACHINE, claim.source());
  }

  private static String jobAccount(long job) {
    return "job " + job;
  }

  private static String engineAccount(Origin.InsideEngine engine) {
    return "engine " + engine.description();
  }
}
