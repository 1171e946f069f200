package allot.agent.engine;

import allot.agent.state.JobRecord;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.submit.Durations;
import allot.linux.process.Self;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Limits and waits count from boot, and ignore the date. Plans, policy and fair share count from
 * dates, so those are moved with a clock that has been set. The time since boot includes
 * suspensions, which therefore are no jumps.
 */
final class ClockJumps {
  private static final Logger LOG = LoggerFactory.getLogger(ClockJumps.class);

  /** Above the rounding of both clocks, and any delay between a decision and its grant. */
  private static final long LEAST_SECONDS = 10;

  /** The date of the boot as of the last review. */
  private static volatile long bootDateMillis = System.currentTimeMillis() - Self.bootMillis();

  private final JobRegistry registry;

  ClockJumps(JobRegistry registry) {
    this.registry = registry;
  }

  /** The date. It follows a jump only at the review that moves every other date with it. */
  static long nowMillis() {
    long date = System.currentTimeMillis();
    long steady = bootDateMillis + Self.bootMillis();
    return isJump((date - steady) / 1000) ? steady : date;
  }

  static long bootDate() {
    return bootDateMillis / 1000;
  }

  private static boolean isJump(long seconds) {
    return Math.abs(seconds) >= LEAST_SECONDS;
  }

  /** Returns whether any date was moved. */
  boolean review() {
    long before = bootDateMillis;
    bootDateMillis = System.currentTimeMillis() - Self.bootMillis();
    long jump = (bootDateMillis - before) / 1000;
    boolean moved = isJump(jump);
    if (moved) {
      LOG.warn(
          "the clock has jumped {} by {}; time limits, waits and recent use keep their age",
          jump > 0 ? "forward" : "back",
          Durations.format(Math.abs(jump)));
      registry.change(schedulerState -> schedulerState.with(schedulerState.use().shifted(jump)));
    }
    for (LiveJob job : registry.jobs()) {
      boolean queued = registry.schedulerState().backlog().has(job.number);
      if (queued || job.stage == LiveJob.Stage.RUNNING) {
        JobRecord record = redated(job.record, jump);
        if (!record.equals(job.record)) {
          job.record = record;
          moved = true;
          if (queued) {
            registry.change(schedulerState -> schedulerState.queued(record.job()));
          } else {
            registry.rebook(job);
          }
        }
      }
    }
    return moved;
  }

  /**
   * A record of this boot, with its dates on the present clock.
   *
   * @param jump moves the date of a record that does not say when since boot its job came
   */
  static JobRecord redated(JobRecord record, long jump) {
    Job job = record.job();
    JobRecord.Grant grant = record.grant();
    long startError =
        grant == null ? 0 : bootDate() + grant.grantedAt() / 1000 - grant.claim().startedAt();
    long queuedAt = JobAds.queuedAt(job.ad());
    long queueError =
        record.queuedAt().isPresent()
            ? bootDate() + record.queuedAt().getAsLong() / 1000 - queuedAt
            : grant == null ? jump : startError;
    JobRecord result = record;
    if (grant != null && isJump(startError)) {
      result =
          result.granted(grant.with(grant.claim().since(grant.claim().startedAt() + startError)));
    }
    return isJump(queueError)
        ? result.with(job.withAd(job.ad().toBuilder().put("QDate", queuedAt + queueError).build()))
        : result;
  }
}
