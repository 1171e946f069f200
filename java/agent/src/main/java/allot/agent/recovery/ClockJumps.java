package allot.agent.recovery;

import allot.agent.engine.Corrections;
import allot.agent.engine.Engine;
import allot.agent.engine.LiveJob;
import allot.agent.loop.Clock;
import allot.agent.state.JobRecord;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.lifecycle.State;
import allot.core.submit.Durations;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Limits and waits count from boot, and ignore the date. Plans, policy and fair share count from
 * dates, so those are moved with a clock that has been set.
 */
public final class ClockJumps {
  private static final Logger LOG = LoggerFactory.getLogger(ClockJumps.class);

  private ClockJumps() {}

  static void review(Engine engine) {
    Clock clock = engine.clock();
    long jump = clock.resynchronize();
    if (jump != 0) {
      LOG.warn(
          "the clock has jumped {} by {}; time limits, waits and recent use keep their age",
          jump > 0 ? "forward" : "back",
          Durations.format(Math.abs(jump)));
    }
    Map<LiveJob, JobRecord> moved = new HashMap<>();
    for (LiveJob job : engine.registry().jobs()) {
      if (job.state() instanceof State.Queued || job.state().isActive()) {
        JobRecord record = redated(job.record(), jump, clock);
        if (!record.equals(job.record())) {
          moved.put(job, record);
        }
      }
    }
    if (jump != 0 || !moved.isEmpty()) {
      new Corrections(engine).redate(jump, moved);
    }
  }

  /**
   * A record of this boot, with its dates on the present clock.
   *
   * @param jump moves the date of a record that does not say when since boot its job came
   */
  static JobRecord redated(JobRecord record, long jump, Clock clock) {
    long bootDate = clock.bootDateMillis() / 1000;
    Job job = record.job();
    JobRecord.Grant grant = record.grant();
    long startError =
        grant == null ? 0 : bootDate + grant.grantedAt() / 1000 - grant.claim().startedAt();
    long queuedAt = JobAds.queuedAt(job.ad());
    long queueError =
        record.queuedAt().isPresent()
            ? bootDate + record.queuedAt().getAsLong() / 1000 - queuedAt
            : grant == null ? jump : startError;
    JobRecord result = record;
    if (grant != null && Clock.isJump(startError)) {
      result =
          result.granted(grant.with(grant.claim().since(grant.claim().startedAt() + startError)));
    }
    return Clock.isJump(queueError)
        ? result.with(job.withAd(job.ad().toBuilder().put("QDate", queuedAt + queueError).build()))
        : result;
  }
}
