package allot.agent.engine;

import allot.agent.protocol.Message;
import allot.agent.state.DiskFullException;
import allot.agent.state.JobRecord;
import allot.linux.process.Self;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a granted job from being lost to a fault of the disk that holds its record. */
final class Safekeeping {
  private static final Logger LOG = LoggerFactory.getLogger(Safekeeping.class);

  /** Late enough to cost a launch, and the shortest jobs, nothing. */
  private static final long COPY_AFTER_MILLIS = 200;

  private static final long RETRY_MILLIS = 1000;

  private final Services services;

  Safekeeping(Services services) {
    this.services = services;
  }

  void copyRecordSoon(LiveJob job) {
    services.loop().after(COPY_AFTER_MILLIS, () -> copyRecord(job));
  }

  private void copyRecord(LiveJob job) {
    if (job.stage == LiveJob.Stage.RUNNING) {
      JobRecord record = job.record;
      job.executor.offload(
          () -> {
            services.records().copy(record);
            return record;
          },
          copied -> {},
          error ->
              LOG.warn("job {} has no second record: {}", job.number, JobMessages.cause(error)));
    }
  }

  /**
   * Arranges another try at a launch that a full disk has stopped, and returns whether it did. Only
   * a job that has waited gets one: refusing it would pass the slot to the next, and so empty the
   * whole queue.
   */
  boolean retries(LiveJob job, Exception failure, Runnable launch) {
    if (!(failure instanceof DiskFullException)
        || (!job.awaitsDisk && job.client != null && !job.client.hasWaited())
        || job.record.stop() != null
        || job.record.waitUntil().orElse(Long.MAX_VALUE) < Self.bootMillis()) {
      return false;
    }
    job.awaitsDisk = true;
    if (job.client != null && !job.client.equals(job.toldOfDisk)) {
      job.toldOfDisk = job.client;
      job.client.takeWaitingPlace(job.record.job().ad());
      String news = "job " + job.number + " has its slot, but is waiting: " + failure.getMessage();
      LOG.warn(news);
      job.client.send(new Message("waiting").add("job", job.number).add("notice", news));
    }
    job.setAlarm(services.loop().after(RETRY_MILLIS, launch));
    return true;
  }
}
