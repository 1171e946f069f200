package allot.core.schedule;

import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.resource.Share;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.Offer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePSet;

/**
 * How the job with the reservation will come to start, and so what may start before it.
 *
 * @param booked the bookings in force, beside which it has to fit
 * @param at when the running jobs' time limits make room for it; never, if they do not
 * @param then the allocations at that time or, if it is never, once every job that it waits for is
 *     gone
 * @param slot if the time is never, the slot that is being cleared for it
 * @param slack what that slot can spare
 * @param later the jobs that have started since this plan was made
 */
record Plan(
    Job job,
    Calendar booked,
    long at,
    Allocations then,
    String slot,
    Slack slack,
    TreePSet<Long> later) {

  /**
   * Plans for a job that only other jobs keep from starting.
   *
   * @param backfilledJobs the running jobs that started after it got the reservation
   */
  static Plan of(
      Allocations allocations, Calendar booked, Job job, Set<Long> backfilledJobs, long now) {
    List<Claim> prospects = new Admission(allocations, job.origin(), now).prospects(job);
    Allocations then = allocations;
    NavigableMap<Long, List<Claim>> endings = EndTimes.inOrder(allocations, now);
    for (Booking booking : booked.bookings()) {
      // A booking that outlasts every limit is not waited for, or the job would starve until then.
      if (endings.higherKey(booking.to()) != null) {
        endings.putIfAbsent(booking.to(), List.of());
      }
    }
    for (Map.Entry<Long, List<Claim>> ending : endings.entrySet()) {
      for (Claim claim : ending.getValue()) {
        then = then.without(claim.job().number());
      }
      if (mayHaveRoom(then, job, prospects)
          && fits(job, then, booked.unexpired(ending.getKey()), now)) {
        return new Plan(job, booked, ending.getKey(), then, "", Slack.UNLIMITED, TreePSet.empty());
      }
    }
    then = allocations.emptied();
    Allocations lasting = allocations;
    for (long number : backfilledJobs) {
      Claim backfilledJob = allocations.claimOf(number);
      if (backfilledJob != null && EndTimes.limitOf(backfilledJob.job()) > shortJob(allocations)) {
        then = then.with(backfilledJob);
      } else {
        lasting = lasting.without(number);
      }
    }
    // Slots come tightest first, so the last is the nearest to having room.
    Claim wanted = prospects.isEmpty() ? null : prospects.get(prospects.size() - 1);
    String slot = wanted == null ? "" : wanted.source();
    Slack slack = wanted == null ? Slack.UNLIMITED : slack(lasting, booked, job, wanted, now);
    return new Plan(job, booked, EndTimes.NEVER, then, slot, slack, TreePSet.empty());
  }

  private static long shortJob(Allocations allocations) {
    return allocations.machine().settings().ordering().shortJob();
  }

  /** A quick test that spares most of the evaluations. */
  private static boolean mayHaveRoom(Allocations allocations, Job job, List<Claim> prospects) {
    for (Offer offer : allocations.offersTo(job.origin())) {
      for (Claim wanted : prospects) {
        if (wanted.source().equals(offer.name())
            && wanted.share().amounts().cpus() <= offer.free().amounts().cpus()) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean fits(Job job, Allocations allocations, Calendar booked, long now) {
    Admission admission = new Admission(allocations, job.origin(), now);
    return admission
        .claimFor(
            job, claim -> booked.obstacle(allocations, claim, now).isEmpty(), admission.allowance())
        .isPresent();
  }

  private static Slack slack(
      Allocations allocations, Calendar booked, Job job, Claim wanted, long now) {
    List<Share> running = new ArrayList<>();
    for (Claim claim : allocations.claims()) {
      if (claim.depth() == 0 && claim.source().equals(wanted.source())) {
        running.add(claim.share());
      }
    }
    Share free =
        allocations.offersTo(Origin.ANYWHERE).stream()
            .filter(offer -> offer.name().equals(wanted.source()))
            .map(Offer::free)
            .findFirst()
            .orElse(Share.NONE);
    return Slack.of(
        wanted,
        free.withAmounts(free.amounts().minus(booked.keptFrom(wanted))),
        running,
        new Admission(allocations, job.origin(), now).awaitedCards(job, wanted.source()));
  }

  /** The longest time limit with which any job may go first. */
  long longestPassing(long now) {
    return at == EndTimes.NEVER ? shortJob(then) : at - now;
  }

  /** Whether a job that is to get this claim could ever go first, or run beside this one. */
  boolean couldAdmit(Claim prospect, long now) {
    return endsInTime(prospect) || fits(job, then.emptied().with(prospect), booked, now);
  }

  private boolean endsInTime(Claim claim) {
    return EndTimes.limitOf(claim.job()) <= longestPassing(claim.startedAt());
  }

  /**
   * For a job that has room, and waits for more jobs to end so that an earlier reservation can
   * spare it. Only a short job that leaves it that room may go first.
   */
  boolean admitsBeside(Allocations allocations, Claim claim, long now) {
    return EndTimes.limitOf(claim.job()) <= shortJob(then)
        && fits(job, allocations.with(claim), booked, now);
  }

  boolean admits(Claim claim, long now) {
    return endsInTime(claim)
        || ((!claim.source().equals(slot) || slack.covers(claim.share()))
            && fits(
                job, then.with(claim), at == EndTimes.NEVER ? booked : booked.unexpired(at), now));
  }

  Plan afterStart(Claim claim) {
    TreePSet<Long> more = later.plus(claim.job().number());
    return endsInTime(claim)
        ? new Plan(job, booked, at, then, slot, slack, more)
        : new Plan(job, booked, at, then.with(claim), slot, moved(-1, claim), more);
  }

  /** Absent if the job was there when the plan was made, since its end may give a better one. */
  @Nullable Plan afterEnd(Claim claim) {
    long number = claim.job().number();
    if (!later.contains(number)) {
      return null;
    }
    Slack left = endsInTime(claim) ? slack : moved(1, claim);
    return new Plan(job, booked, at, then.without(number), slot, left, later.minus(number));
  }

  private Slack moved(int sign, Claim claim) {
    return claim.source().equals(slot) ? slack.plus(sign, claim.share()) : slack;
  }
}
