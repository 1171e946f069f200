package allot.core.slot;

import allot.core.job.Origin;
import allot.core.machine.CardNames;
import allot.core.machine.CustomResource;
import allot.core.quota.Charges;
import allot.core.quota.Meter;
import allot.core.quota.QuotaUsage;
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
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePMap;

/** Who holds what. Every change gives new books, and leaves the old ones as they were. */
public final class Allocations {
  /** The account that every claim outside another job is also charged to. */
  private static final String WHOLE_MACHINE = "machine";

  private final Machine machine;
  private final TreePMap<Long, Claim> claims;

  /** What has been taken from the machine, each partition, each job's slot and each engine. */
  private final TreePMap<String, Share> taken;

  /** The last number given to a slot carved from each slot. Numbers are not used twice. */
  private final TreePMap<String, Long> lastNumbers;

  private final TreePMap<Long, SortedMap<Meter, Long>> charges;
  private final QuotaUsage quotaUsage;
  private final Withheld withheld;
  private final UnavailableMemory unavailable;

  private Allocations(
      Machine machine,
      TreePMap<Long, Claim> claims,
      TreePMap<String, Share> taken,
      TreePMap<String, Long> lastNumbers,
      TreePMap<Long, SortedMap<Meter, Long>> charges,
      QuotaUsage quotaUsage,
      Withheld withheld,
      UnavailableMemory unavailable) {
    this.machine = machine;
    this.claims = claims;
    this.taken = taken;
    this.lastNumbers = lastNumbers;
    this.charges = charges;
    this.quotaUsage = quotaUsage;
    this.withheld = withheld;
    this.unavailable = unavailable;
  }

  public static Allocations empty(Machine machine) {
    return empty(
        machine,
        QuotaUsage.empty(machine.settings().quotas(), Weights.ofWhole(machine)),
        Withheld.NOTHING,
        UnavailableMemory.NONE);
  }

  private static Allocations empty(
      Machine machine, QuotaUsage quotaUsage, Withheld withheld, UnavailableMemory unavailable) {
    return new Allocations(
        machine,
        TreePMap.empty(),
        TreePMap.empty(),
        TreePMap.empty(),
        TreePMap.empty(),
        quotaUsage,
        withheld,
        unavailable);
  }

  /** As if every job had ended. */
  public Allocations emptied() {
    return empty(machine, quotaUsage.cleared(), withheld, unavailable);
  }

  public Machine machine() {
    return machine;
  }

  /** In the order of their jobs' numbers. */
  public Collection<Claim> claims() {
    return Collections.unmodifiableCollection(claims.values());
  }

  public @Nullable Claim claimOf(long job) {
    return claims.get(job);
  }

  public QuotaUsage quotaUsage() {
    return quotaUsage;
  }

  public SortedMap<Meter, Long> charged() {
    return quotaUsage.charged();
  }

  /** What a job on these books has been charged. */
  public SortedMap<Meter, Long> chargesOf(long job) {
    return charges.getOrDefault(job, Collections.emptySortedMap());
  }

  public OptionalLong capOf(Meter meter) {
    return quotaUsage.capOf(meter);
  }

  public OptionalLong ownCapOf(Meter meter) {
    return quotaUsage.ownCapOf(meter);
  }

  /** What a claim would be charged: a sub-slot, only the limits that no job around it holds. */
  public SortedMap<Meter, Long> chargesFor(Claim claim) {
    Origin origin = claim.job().origin();
    if (!(origin instanceof Origin.InsideJob)) {
      return Charges.of(claim.job().ad(), claim.share(), Weights.of(machine, claim));
    }
    SortedMap<Meter, Long> limits = Charges.limitsOf(claim.job().ad());
    while (origin instanceof Origin.InsideJob inside) {
      limits.keySet().removeAll(chargesOf(inside.number()).keySet());
      Claim around = claims.get(inside.number());
      origin = around == null ? Origin.ANYWHERE : around.job().origin();
    }
    return limits;
  }

  /** The same claims under another configuration. What they hold stays theirs until they end. */
  public Allocations on(Machine other) {
    QuotaUsage under = quotaUsage.under(other.settings().quotas(), Weights.ofWhole(other));
    Allocations moved =
        new Allocations(other, claims, taken, lastNumbers, charges, under, withheld, unavailable);
    if (Weights.areTheSame(machine, other)) {
      return moved;
    }
    Allocations reweighed = moved.emptied();
    for (Claim claim : claims.values()) {
      reweighed = reweighed.with(claim);
    }
    return new Allocations(
        other,
        claims,
        taken,
        lastNumbers,
        reweighed.charges,
        reweighed.quotaUsage,
        withheld,
        unavailable);
  }

  public Allocations beside(RemoteUsage pool) {
    return new Allocations(
        machine,
        claims,
        taken,
        lastNumbers,
        charges,
        quotaUsage.beside(pool),
        withheld,
        unavailable);
  }

  public Allocations withLeftovers(Map<Meter, Long> found) {
    return new Allocations(
        machine,
        claims,
        taken,
        lastNumbers,
        charges,
        quotaUsage.withLeftovers(found),
        withheld,
        unavailable);
  }

  public Withheld withheld() {
    return withheld;
  }

  public Allocations withholding(Withheld other) {
    return new Allocations(
        machine, claims, taken, lastNumbers, charges, quotaUsage, other, unavailable);
  }

  public UnavailableMemory unavailable() {
    return unavailable;
  }

  public Allocations lacking(UnavailableMemory other) {
    return new Allocations(
        machine, claims, taken, lastNumbers, charges, quotaUsage, withheld, other);
  }

  /** With a booked job's claim changed in its CPUs or its date, which no meter counts. */
  public Allocations amended(Claim claim) {
    Allocations again = without(claim.job().number()).with(claim);
    return new Allocations(
        machine,
        again.claims,
        again.taken,
        lastNumbers,
        charges,
        quotaUsage,
        withheld,
        unavailable);
  }

  public Allocations with(Claim claim) {
    TreePMap<String, Share> newTaken = takenAfter(claim, share -> share.plus(owned(claim)));
    TreePMap<String, Long> newNumbers = lastNumbers;
    if (!claim.isStatic()) {
      long number = Long.parseLong(claim.slot().substring(claim.source().length() + 1));
      newNumbers = newNumbers.plus(claim.source(), Math.max(number, lastNumber(claim.source())));
    }
    long job = claim.job().number();
    SortedMap<Meter, Long> its = Collections.unmodifiableSortedMap(chargesFor(claim));
    return new Allocations(
        machine,
        claims.plus(job, claim),
        newTaken,
        newNumbers,
        charges.plus(job, its),
        quotaUsage.plus(its),
        withheld,
        unavailable);
  }

  public Allocations without(long job) {
    Claim claim = claims.get(job);
    if (claim == null) {
      return this;
    }
    TreePMap<String, Share> newTaken = takenAfter(claim, share -> share.minus(owned(claim)));
    return new Allocations(
        machine,
        claims.minus(job),
        newTaken,
        claim.isStatic() ? lastNumbers : lastNumbers.minus(claim.slot()),
        charges.minus(job),
        quotaUsage.minus(chargesOf(job)),
        withheld,
        unavailable);
  }

  /**
   * With the disk of a claim still taken, though its job has gone. A static slot is not divided.
   */
  public Allocations keepingDisk(Claim claim) {
    return withDisk(claim, Share::plus);
  }

  public Allocations freeingDisk(Claim claim) {
    return withDisk(claim, Share::minus);
  }

  private Allocations withDisk(Claim claim, BinaryOperator<Share> change) {
    long kib = claim.isStatic() ? 0 : claim.share().amounts().diskKib();
    Share disk = Share.NONE.withAmounts(Amounts.NONE.with(Amounts.DISK, kib));
    TreePMap<String, Share> after = takenAfter(claim, share -> change.apply(share, disk));
    return new Allocations(
        machine, claims, after, lastNumbers, charges, quotaUsage, withheld, unavailable);
  }

  private TreePMap<String, Share> takenAfter(Claim claim, UnaryOperator<Share> change) {
    TreePMap<String, Share> after = taken;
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
      Claim enclosing = claims.get(inside.number());
      return enclosing == null ? List.of() : List.of(within(enclosing));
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
        claim.depth() + 1);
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
        0);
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
    return lastNumbers.getOrDefault(slot, 0L);
  }

  private Share takenFrom(String account) {
    return taken.getOrDefault(account, Share.NONE);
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
