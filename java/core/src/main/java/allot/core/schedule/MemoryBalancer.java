package allot.core.schedule;

import allot.core.job.EndCause;
import allot.core.job.MemoryRange;
import allot.core.job.Suspension;
import allot.core.quota.QuotaUsage;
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
        adjust(job, blocked.stream().filter(other -> competes(other, job)).findFirst());
      }
    }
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
                        && competes(job, other));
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
    if (DeadlockAvoidance.isSafe(after, job.claim())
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

  /** Whether memory that the other job gave up would help the blocked one. */
  private boolean competes(Follower blocked, Follower other) {
    Claim wanted = sized(blocked, blocked.range().least(blocked.use()));
    boolean beside = blocked.claim().source().equals(other.claim().source());
    if (!allocations.quotaUsage().hasCaps()) {
      return beside;
    }
    return allocations
        .quotaUsage()
        .firstFull(allocations.extraChargesFor(wanted))
        .map(meter -> allocations.chargesOf(other.job()).containsKey(meter))
        .orElse(beside);
  }

  private List<Eviction> evictions(List<Follower> blocked) {
    for (Follower job : blocked) {
      Claim wanted = sized(job, job.range().least(job.use()));
      Optional<String> never = allocations.quotaUsage().whyNever(allocations.chargesFor(wanted));
      if (never.isPresent()) {
        String message = "job " + job.job() + " was killed: out of memory, since " + never.get();
        return List.of(new Eviction(job.job(), EndCause.MEMORY, message));
      }
      List<Follower> rivals = followers.stream().filter(other -> competes(job, other)).toList();
      if (rivals.size() > 1 && blocked.containsAll(rivals)) {
        Follower victim = rivals.get(rivals.size() - 1);
        if (!isWorthWaiting(rivals, victim)) {
          String message =
              ("job %s was killed at %s, so that job %s could go on: all the jobs whose memory"
                      + " follows their use were paused, and it had the least to lose; run it again")
                  .formatted(victim.job(), Sizes.formatMib(victim.use()), rivals.get(0).job());
          return List.of(new Eviction(victim.job(), EndCause.NO_ROOM, message));
        }
      }
    }
    return List.of();
  }

  /** A fixed job's end would cost nothing, and is awaited for as long as the victim has run. */
  private boolean isWorthWaiting(List<Follower> rivals, Follower victim) {
    long beside =
        allocations.claims().stream()
            .filter(claim -> claim.source().equals(victim.claim().source()))
            .count();
    long stalled =
        rivals.stream().mapToLong(each -> each.demand().pausedMillis()).min().orElseThrow();
    return beside > rivals.size() && stalled < victim.demand().runMillis();
  }
}
