package allot.core.schedule;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.gpu.GpuShares;
import allot.core.job.JobAds;
import allot.core.job.MemoryRange;
import allot.core.job.Origin;
import allot.core.job.WholeCores;
import allot.core.machine.Settings;
import allot.core.machine.ShortJobs;
import allot.core.match.Matcher;
import allot.core.match.Obstacle;
import allot.core.match.Outcome;
import allot.core.match.Reasons;
import allot.core.match.Sizing;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.topology.CpuSet;
import allot.core.topology.Placement;
import allot.core.topology.Topology;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Decides what a running job's claim becomes under {@code allot update}, or why it cannot. */
public final class Resize {
  /** When a running job's request was last changed. */
  public static final String UPDATED = "UpdateDate";

  private static final String CPUS = Sizing.requestFor(Amounts.CPUS);
  private static final String MEMORY = Sizing.requestFor(Amounts.MEMORY);
  private static final List<String> CHANGEABLE =
      List.of(CPUS, MEMORY, MemoryRange.FOLLOWS, MemoryRange.MIN, JobAds.MAX_RUNTIME);

  private final SchedulerState state;
  private final Allocations allocations;
  private final Claim before;
  private final long now;

  public Resize(SchedulerState state, Claim before, long now) {
    this.state = state;
    this.allocations = state.allocations();
    this.before = before;
    this.now = now;
  }

  /** A job's ad with these parts of its request replaced, and its limits worked out again. */
  public static ClassAd merged(ClassAd job, ClassAd changes, Settings settings, long now)
      throws InputException {
    for (String name : changes.names()) {
      if (JobAds.isFact(name)) {
        throw new InputException("the agent sets " + name + " itself");
      }
    }
    ClassAd.Builder ad = job.toBuilder();
    if (changes.lookup(MEMORY) != null) {
      ad.remove(MemoryRange.FOLLOWS).remove(MemoryRange.MIN).remove(MemoryRange.CEILING);
    }
    if (changes.lookup(CPUS) != null) {
      ad.remove(WholeCores.CPUS_PER_CORE);
    }
    if (changes.lookup("RequestGPUs") != null || changes.lookup("RequestGPU") != null) {
      ad.remove(GpuShares.MEMORY);
    }
    changes.attributes().forEach(change -> ad.put(change.name(), change.expr()));
    ClassAd limited =
        JobAds.withLimits(ad.build(), OptionalLong.empty(), settings.oomKillsWholeJob(), now);
    return changes.lookup(MEMORY) == null
        ? limited
        : MemoryRange.settled(limited, settings.memoryFollowsUse(), now);
  }

  /**
   * The claim with these changes to its request.
   *
   * @param use its memory now, in MiB
   * @param administrator who may extend a limit whatever that delays
   */
  public Claim to(ClassAd changes, long use, boolean administrator) throws InputException {
    requireChangeable(changes);
    ClassAd ad = merged(before.job().ad(), changes, allocations.machine().settings(), now);
    Claim after = before.of(before.job().withAd(ad.toBuilder().put(UPDATED, now).build()));
    boolean cpus = changes.lookup(CPUS) != null;
    boolean memory =
        changes.lookup(MEMORY) != null
            || changes.lookup(MemoryRange.FOLLOWS) != null
            || changes.lookup(MemoryRange.MIN) != null;
    if (cpus || memory) {
      after = sized(after, cpus, memory, use);
    }
    Claim allowed = administrator ? after.with(before.share()) : before;
    boolean grows =
        !before.atCeiling().share().amounts().covers(after.atCeiling().share().amounts());
    if (grows || EndTimes.limitOf(after.job()) > EndTimes.limitOf(allowed.job())) {
      SubmitRequirements.check(after.job(), allocations, now);
      requireFit(matcher(allocations).emptied(), ad);
    }
    ShortJobs shortJobs = allocations.machine().settings().shortJobs();
    if (shortJobs.keptGpus() > 0
        && shortJobs.mayUseKeptGpus(allowed.job().ad())
        && !shortJobs.mayUseKeptGpus(ad)
        && matcher(allocations.without(before.job().number()))
                .match(ad, new Admission(allocations, before.job().origin(), now).allowance())
            instanceof Obstacle) {
      throw new InputException("it holds what is kept for short jobs");
    }
    Optional<String> overQuota =
        allocations.quotaUsage().whyNotNow(allocations.extraChargesFor(after));
    if (overQuota.isPresent()) {
      throw new InputException("the increase " + overQuota.get());
    }
    new Resize(state.corrected(allocations.amended(allowed)), allowed, now).requireNoDelay(after);
    return after;
  }

  public static void requireChangeable(ClassAd changes) throws InputException {
    for (String name : changes.names()) {
      if (CHANGEABLE.stream().noneMatch(name::equalsIgnoreCase)) {
        throw new InputException("its " + name + " cannot change; only -c, -m and -t can");
      }
    }
  }

  private Matcher matcher(Allocations held) throws InputException {
    return new Admission(held, before.job().origin(), now)
        .distinctSlots().stream()
            .filter(
                slot ->
                    slot.offer().name().equals(before.source())
                        || (before.isStatic()
                            && slot.offer().whole().amounts().covers(before.share().amounts())))
            .findFirst()
            .orElseThrow(
                () -> new InputException("its " + before.source() + " is no longer configured"));
  }

  private Outcome.Fit requireFit(Matcher matcher, ClassAd ad) throws InputException {
    Origin origin = before.job().origin();
    Admission admission = new Admission(allocations, origin, now);
    Outcome outcome = matcher.match(ad, admission.allowance());
    if (outcome instanceof Obstacle obstacle) {
      throw new InputException(
          Reasons.forRefusing(obstacle, matcher.offer(), origin, admission.allowance()));
    }
    return (Outcome.Fit) outcome;
  }

  private Claim sized(Claim asked, boolean cpus, boolean memory, long use) throws InputException {
    if (before.isStatic()) {
      throw new InputException("it has the static " + before.slot() + ", whose size is fixed");
    }
    Matcher matcher = matcher(allocations);
    Outcome.Fit fit = requireFit(matcher.atBest(), asked.job().ad());
    Claim rounded = asked.of(asked.job().withAd(fit.sizing().ad()));
    Amounts held = before.share().amounts();
    Amounts wanted = cpus ? held.with(Amounts.CPUS, fit.share().amounts().cpus()) : held;
    if (memory) {
      long booking =
          rounded
              .memoryRange()
              .map(range -> range.ample(use))
              .orElse(fit.share().amounts().memoryMib());
      wanted = wanted.with(Amounts.MEMORY, booking);
    }
    Share free = matcher.offer().free();
    if (WholeCores.appliesTo(rounded.job().ad()) && !before.cpusShared()) {
      CpuSet cores = topology().wholeCoresIn(free.cpus());
      free =
          free.withCpus(cores).withAmounts(free.amounts().withAtMost(Amounts.CPUS, cores.size()));
    }
    Share divided = subSlots();
    Amounts limits = rounded.with(before.share().withAmounts(wanted)).atCeiling().share().amounts();
    for (String resource : List.of(Amounts.CPUS, Amounts.MEMORY)) {
      long more = wanted.get(resource) - held.get(resource);
      if (more > free.amounts().get(resource)) {
        throw new InputException(
            "it needs another %s, and %s has %s free"
                .formatted(
                    Quantities.phrase(resource, more),
                    before.source(),
                    Quantities.amount(resource, free.amounts().get(resource))));
      }
      if (limits.get(resource) < divided.amounts().get(resource)) {
        throw new InputException(
            "its sub-jobs hold " + Quantities.phrase(resource, divided.amounts().get(resource)));
      }
    }
    Share share =
        before
            .share()
            .withAmounts(wanted)
            .withCpus(placed((int) wanted.cpus(), free.cpus(), divided.cpus()));
    return rounded.resized(share, before.defaultMemory() && !memory);
  }

  private Share subSlots() {
    return allocations.claims().stream()
        .filter(claim -> claim.source().equals(before.slot()))
        .map(Claim::share)
        .reduce(Share.NONE, Share::plus);
  }

  /** It keeps the CPUs that it has, as far as it can, and always those of its sub-jobs. */
  private CpuSet placed(int count, CpuSet free, CpuSet subSlots) {
    CpuSet own = before.share().cpus();
    if (before.cpusShared()) {
      return own;
    }
    CpuSet kept = count >= own.size() ? own : subSlots;
    CpuSet choice = count >= own.size() ? free : own.minus(subSlots);
    return count == kept.size()
        ? kept
        : kept.union(Placement.place(topology(), choice, count - kept.size()));
  }

  private Topology topology() {
    return allocations.machine().host().topology();
  }

  /** Refuses a change that would hold up a reservation, a booking or a drain. */
  public void requireNoDelay(Claim after) throws InputException {
    Amounts more = after.share().amounts().minus(before.share().amounts());
    boolean longer =
        EndTimes.of(after) > EndTimes.of(before)
            || EndTimes.limitOf(after.job()) > EndTimes.limitOf(before.job());
    if (before.depth() > 0 || !(longer || more.cpus() > 0 || more.memoryMib() > 0)) {
      return;
    }
    List<Preemption.Nomination> promised = state.preemption().nominations();
    if (!promised.isEmpty() && (more.cpus() > 0 || more.memoryMib() > 0)) {
      throw new InputException("what is free is promised to job " + promised.get(0).job());
    }
    Calendar calendar = state.calendar();
    Drain drain = calendar.drain().orElse(null);
    if (drain != null && (longer || more.cpus() > 0)) {
      throw new InputException(drain.describe(now));
    }
    Allocations entitled = state.entitledAllocations(now);
    if (entitled.claimOf(before.job().number()) == null) {
      return; // it gives its room back whenever that is needed
    }
    Optional<Booking> booking = calendar.crowdedBy(entitled, after, now);
    if (booking.isPresent()) {
      throw new InputException("it would take what " + booking.get().title() + " holds");
    }
    Allocations changed = entitled.amended(after);
    for (Reservation reservation : state.precedence().reservations()) {
      Plan plan = reservation.planOn(entitled, calendar, now);
      boolean delays =
          plan.at() == EndTimes.NEVER
              ? delaysOpenEnded(reservation, plan, after, more)
              : reservation.with(null).planOn(changed, calendar, now).at() > plan.at();
      if (delays) {
        throw new InputException(
            "it could delay job " + plan.job().number() + ", which has the reservation");
      }
    }
  }

  /** With no time to compare, a job is held to what it would be held to if it started now. */
  private boolean delaysOpenEnded(Reservation reservation, Plan plan, Claim after, Amounts more) {
    boolean wentFirst = reservation.backfilledJobs().contains(before.job().number());
    boolean wasShort = EndTimes.limitOf(before.job()) <= plan.longestPassing(now);
    boolean staysShort =
        after.endsAt().isPresent() && EndTimes.limitOf(after.job()) <= plan.longestPassing(now);
    Share extra = wentFirst && wasShort ? after.share() : Share.NONE.withAmounts(more);
    return !staysShort && after.source().equals(plan.slot()) && !plan.slack().covers(extra);
  }
}
