package allot.core.batch;

import allot.classad.ClassAd;
import allot.core.batch.Segment.Status;
import allot.core.submit.Moments;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The submitted jobs that are yet to start, as {@code queue} and {@code explain} show them. */
public final class PendingJobs {
  private final BatchTable table;
  private final long now;
  private final ZoneId zone;
  private final BatchAds ads = new BatchAds();
  private final Map<Long, Dependencies.Failure> failures;
  private final Map<Long, Long> running = new HashMap<>();

  public PendingJobs(BatchTable table, long now, ZoneId zone) {
    this.table = table;
    this.now = now;
    this.zone = zone;
    this.failures = Dependencies.failures(table);
    table.running().values().forEach(job -> running.merge(job.batch().id(), 1L, Long::sum));
  }

  /** It has a {@code WaitReason} unless the jobs wait only for the scheduler. */
  public ClassAd adOf(Segment jobs) {
    ClassAd.Builder ad = ads.of(jobs);
    Dependencies.Failure failure = failures.get(jobs.batch().id());
    if (jobs.status() instanceof Status.Waiting && failure != null) {
      BatchAds.hold(ad, failure.reason(table));
    } else if (jobs.status() instanceof Status.Waiting) {
      reason(jobs).ifPresent(reason -> ad.put("WaitReason", reason));
    }
    return ad.build();
  }

  private Optional<String> reason(Segment jobs) {
    Batch batch = jobs.batch();
    Optional<Segment> blocker = Dependencies.blocker(table, batch);
    long atOnce = batch.array().map(Indices::atOnce).orElse(Indices.UNLIMITED);
    if (blocker.isPresent()) {
      return Optional.of("it comes after job " + blocker.get().first() + ", which has not ended");
    } else if (jobs.date() > now) {
      return Optional.of("it begins at " + Moments.format(jobs.date(), zone));
    } else if (running.getOrDefault(batch.id(), 0L) >= atOnce) {
      return Optional.of("its array runs only " + atOnce + " at once");
    }
    return Optional.empty();
  }
}
