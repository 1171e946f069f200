package allot.core.schedule;

import allot.core.job.Job;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePSet;

/**
 * The claim of one waiting job on what comes free. It is kept until the job starts, leaves, or is
 * held by something other than running jobs.
 *
 * @param backfilledJobs the running jobs that have started since it was made
 * @param plan absent until it is next needed
 */
record Reservation(Job job, TreePSet<Long> backfilledJobs, @Nullable Plan plan) {
  static Reservation of(Job job) {
    return new Reservation(job, TreePSet.empty(), null);
  }

  Reservation with(@Nullable Plan other) {
    return new Reservation(job, backfilledJobs, other);
  }

  /** Its plan, made again if there is none, its moment has passed or other bookings hold. */
  Plan planOn(Allocations allocations, Calendar calendar, long now) {
    Calendar booked = calendar.inForce(now);
    return plan != null && plan.at() >= now && plan.booked().equals(booked)
        ? plan
        : Plan.of(allocations, booked, job, backfilledJobs, now);
  }

  Reservation afterStart(Claim claim) {
    return new Reservation(
        job,
        backfilledJobs.plus(claim.job().number()),
        plan == null ? null : plan.afterStart(claim));
  }

  Reservation afterEnd(Claim claim) {
    return new Reservation(
        job,
        backfilledJobs.minus(claim.job().number()),
        plan == null ? null : plan.afterEnd(claim));
  }
}
