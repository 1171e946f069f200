package allot.core.schedule;

import allot.core.job.EndCause;
import allot.core.job.MemoryRange;
import allot.core.job.Suspension;
import allot.core.quota.Meter;
import allot.core.quota.QuotaUsage;
import allot.core.quota.RemoteUsage;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.submit.Sizes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides the bookings of jobs whose memory follows their use: who shrinks, who grows, who pauses,
 * and who gives way when none can go on. Sizes are in MiB.
 *
 * <p>What one job gives up is not free until its limit has come down, so no plan hands that out.
 * The caller plans again once it has.
 */
public final class MemoryBalancer {
  /** A job that has just grown keeps its room this long, since it is likely to grow again. */
  private static final long HOLD_MILLIS = 2000;

  /** A booking within one part in this many of what is wanted is left alone. */
  private static final long TOLERANCE_PARTS = 32;

  /**
   * A following job, unless its owner has suspended it: that one counts as fixed.
   *
   * @param runMillis the work that it would lose
   * @param sinceGrowthMillis since its booking rose, or its use by {@link #isGrowth}
   * @param pausedMillis how long it has been paused for memory; negative if it is not
   * @param busy whether it is being resized or ended, and so is to be left alone
   */
  public record Demand(
      long job,
      long use,
      long runMillis,
      long sinceGrowthMillis,
      long pausedMillis,
      boolean busy) {}

  /** A job that must end. */
  public record Eviction(long job, EndCause cause, String message) {}

  /**
   * What to do.
   *
   * @param bookings only those that change
   * @param blocked the jobs that cannot go on with what they have or are given
   */
  public record Balance(Map<Long, Long> bookings, Set<Long> blocked, List<Eviction> evictions) {}

  private record Follower(Demand demand, Claim claim, MemoryRange range) {
    long job() {
      return demand.job();
    }

    long use() {
      return demand.use();
    }

    boolean isGrowing() {
      return demand.sinceGrowthMillis() < HOLD_MILLIS;
    }

    long ample() {
      return range.ample(use());
    }
  }

  /** Scarce memory goes to the job with the most to lose, so that it ends and frees its own. */
  private static final Comparator<Follower> SENIORITY =
      Comparator.<Follower>comparingLong(each -> -each.demand().runMillis())
          .thenComparingLong(Follower::job);

  private final Calendar calendar;
  private final long now;

  /** How many times its use a job is given when it runs into its booking. */
  private final long surge;

  private final List<Follower> followers = new ArrayList<>();
  private final Map<Long, Long> bookings = new LinkedHashMap<>();
  private Allocations allocations;

  private MemoryBalancer(SchedulerState state, List<Demand> demands, long now) {
    this.allocations = state.allocations();
    this.calendar = state.calendar();
    this.now = now;
    this.surge = state.backlog().isEmpty() ? 4 : 2;
    for (Demand demand : demands) {
      Claim claim = Objects.requireNonNull(allocations.claimOf(demand.job()));
      followers.add(new Follower(demand, claim, claim.memoryRange().orElseThrow()));
    }
    followers.sort(SENIORITY);
  }

  public static Balance balance(SchedulerState state, List<Demand> demands, long now) {
    return new MemoryBalancer(state, demands, now).balance();
  }

  /** Whether a job's use has risen enough to show that it is on its way to a peak. */
  public static boolean isGrowth(long before, long after) {
    return after - before > before / TOLERANCE_PARTS;
  }

  private Balance balance() {
    List<Follower> blocked = new ArrayList<>();
    List<Follower> pressing =
        followers.stream()
            .filter(job -> !job.demand().busy() && isBlocked(job))
            .sorted(Comparator.comparingLong(job -> job.isGrowing() ? -job.use() : 0))
            .toList();
    for (Follower job : pressing) {
      if (!awaitsTurn(job)) {
        grow(job, job.range().least(job.use()), job.ample());
      }
      if (isBlocked(job)) {
        blocked.add(job);
      } else if (blocked.isEmpty()) {
        // Each stall costs a job that allocates quickly some milliseconds, so there must be few.
        grow(job, 0, job.range().clamp(surge * job.ample()));
      }
    }
    blocked.sort(SENIORITY);
    for (Follower job : followers) {
      if (!job.demand().busy() && !isBlocked(job) && !bookings.containsKey(job.job())) {
        adjust(job, blocked.stream().filter(other -> competes(other, job.claim())).findFirst());
      }
    }
    blocked.forEach(this::accumulate);
    blocked.removeIf(job -> !isBlocked(job));
    return new Balance(
        bookings,
        blocked.stream().map(Follower::job).collect(Collectors.toSet()),
        evictions(blocked));
  }

  /**
   * While one is blocked the others lose their margins. Only an older job keeps what its kind
   * needs.
   */
  private void adjust(Follower job, Optional<Follower> oldestBlocked) {
    long ample = job.ample();
    if (oldestBlocked.isPresent() && job.isGrowing()) {
      return;
    }
    if (oldestBlocked.isPresent()) {
      boolean keeps =
          SENIORITY.compare(job, oldestBlocked.get()) < 0
              && allocations.estimates().peak(job.claim().job().ad()) > 0;
      shrink(job, Math.max(job.range().least(job.use()), keeps ? expected(job) : 0));
    } else if (booked(job) < ample - (ample - job.use()) / 4) {
      grow(job, 0, ample);
    } else if (!job.isGrowing()) {
      shrink(job, Math.max(ample, expected(job)));
    }
  }

  /**
   * Books what is free for a job that needs more than that. New jobs would take it piece by piece,
   * and a job that is only watched may be holding it already.
   */
  private void accumulate(Follower job) {
    grow(job, 0, job.range().clamp(job.use()));
    if (!awaitsTurn(job)) {
      grow(job, 0, job.range().least(job.use()));
    }
  }

  /** Where room is short peaks take turns, since two that shared it might both stall halfway. */
  private boolean awaitsTurn(Follower job) {
    return free(job) < booked(job)
        && followers.stream()
            .anyMatch(
                other ->
                    other.isGrowing()
                        && other.use() >= job.use()
                        && booked(other) < other.range().max()
                        && !isBlocked(other)
                        && competes(job, other.claim()));
  }

  private long expected(Follower job) {
    long slotMemory =
        allocations
            .offerFor(job.claim())
            .map(offer -> offer.whole().amounts().memoryMib())
            .orElse(0L);
    return allocations
        .estimates()
        .booking(job.claim().job().ad(), job.range(), slotMemory, job.demand().runMillis() / 1000);
  }

  private long booked(Follower job) {
    return bookings.getOrDefault(job.job(), job.claim().share().amounts().memoryMib());
  }

  private boolean isBlocked(Follower job) {
    return job.range().isBlocked(booked(job), job.use());
  }

  private void shrink(Follower job, long wanted) {
    if (wanted < booked(job) - booked(job) / TOLERANCE_PARTS) {
      bookings.put(job.job(), wanted);
    }
  }

  /** Gives it as much of what it wants as there is room for, unless that is less than the least. */
  private void grow(Follower job, long least, long wanted) {
    long fits = booked(job);
    long most = Math.min(wanted, fits + free(job));
    for (long tried = most; fits < most; tried = (fits + most + 1) / 2) {
      if (isAllowed(sized(job, tried))) {
        fits = tried;
      } else {
        most = tried - 1;
      }
    }
    if (fits == booked(job) || fits < least) {
      return;
    }
    Allocations after = allocations.amended(sized(job, fits));
    if (fits <= job.use()
        || DeadlockAvoidance.isSafe(after, job.claim())
        || !DeadlockAvoidance.isSafe(allocations, job.claim())) {
      bookings.put(job.job(), fits);
      allocations = after;
    }
  }

  private long free(Follower job) {
    return allocations
        .offerFor(job.claim())
        .map(offer -> offer.free().amounts().memoryMib())
        .orElse(0L);
  }

  /** As it would run: a paused job has no end, and would be in the way of every later booking. */
  private static Claim sized(Follower job, long booking) {
    return job.claim().withMemory(booking).with(Suspension.NONE);
  }

  /** Waiting jobs are not asked: growth goes before new starts. */
  private boolean isAllowed(Claim grown) {
    QuotaUsage quotas = allocations.quotaUsage();
    return (!quotas.hasCaps() || quotas.firstFull(allocations.extraChargesFor(grown)).isEmpty())
        && calendar.crowdedBy(allocations, grown, now).isEmpty();
  }

  /** The claim that would let a blocked job go on. */
  private static Claim wanted(Follower blocked) {
    return sized(blocked, blocked.range().least(blocked.use()));
  }

  private Optional<Meter> fullQuota(Follower blocked) {
    QuotaUsage quotas = allocations.quotaUsage();
    return quotas.hasCaps()
        ? quotas.firstFull(allocations.extraChargesFor(wanted(blocked)))
        : Optional.empty();
  }

  /** Whether memory that the other job gave up would help the blocked one. */
  private boolean competes(Follower blocked, Claim other) {
    return fullQuota(blocked)
        .map(meter -> allocations.chargesOf(other.job().number()).containsKey(meter))
        .orElseGet(() -> blocked.claim().source().equals(other.source()));
  }

  private List<Eviction> evictions(List<Follower> blocked) {
    for (Follower job : blocked) {
      Optional<String> never =
          allocations.quotaUsage().whyNever(allocations.chargesFor(wanted(job)));
      if (never.isPresent()) {
        String message = "job " + job.job() + " was killed: out of memory, since " + never.get();
        return List.of(new Eviction(job.job(), EndCause.MEMORY, message));
      }
      List<Follower> rivals =
          followers.stream().filter(other -> competes(job, other.claim())).toList();
      if (blocked.containsAll(rivals) && !isWorthWaiting(job, rivals)) {
        return List.of(eviction(rivals));
      }
    }
    return List.of();
  }

  /**
   * Another job's end would cost nothing, and is awaited for as long as the victim has run.
   *
   * @param rivals the following jobs that hold what the blocked one lacks, itself included
   */
  private boolean isWorthWaiting(Follower blocked, List<Follower> rivals) {
    RemoteUsage pool = allocations.quotaUsage().remoteUsage();
    Optional<Meter> quota = fullQuota(blocked);
    if (quota.isPresent() && pool.outage() != null) {
      return true; // nobody could grow, whatever was freed
    }
    boolean othersHere =
        allocations.claims().stream().filter(other -> competes(blocked, other)).count()
            > rivals.size();
    long stalled =
        rivals.stream().mapToLong(each -> each.demand().pausedMillis()).min().orElseThrow();
    boolean patient = stalled < rivals.get(rivals.size() - 1).demand().runMillis();
    if (rivals.size() == 1) {
      // It gives up only if nothing here will end: a job on another machine may be waiting for it.
      return patient
          || othersHere
          || calendar.crowdedBy(allocations, wanted(blocked), now).isPresent();
    }
    return patient && (othersHere || quota.filter(pool.charged()::containsKey).isPresent());
  }

  private Eviction eviction(List<Follower> rivals) {
    Follower victim = rivals.get(rivals.size() - 1);
    String why =
        rivals.size() > 1
            ? "all the jobs whose memory follows their use were paused, and it had the least to"
                + " lose; job %s goes on".formatted(rivals.get(0).job())
            : "it was paused for as long as it had run, since "
                + fullQuota(victim)
                    .map(meter -> meter.title() + " is full")
                    .orElseGet(() -> whatIsWithheld(victim));
    String message =
        "job %s was killed at %s: %s".formatted(victim.job(), Sizes.formatMib(victim.use()), why);
    return new Eviction(victim.job(), EndCause.NO_ROOM, message);
  }

  private String whatIsWithheld(Follower job) {
    return Stream.of(
            allocations.unavailable().reasonFor(job.claim().job().origin()),
            allocations.withheld().reason())
        .filter(reason -> !reason.isEmpty())
        .findFirst()
        .orElse("its slot has no more memory to give");
  }
}
