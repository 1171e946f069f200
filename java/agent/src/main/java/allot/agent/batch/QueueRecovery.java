package allot.agent.batch;

import allot.agent.loop.EventLoop;
import allot.agent.state.DiskFullException;
import allot.agent.state.ExitFiles;
import allot.agent.state.JobRecord;
import allot.agent.state.RecordStore;
import allot.core.batch.Attempts;
import allot.core.batch.BatchTable;
import allot.core.batch.Segment;
import allot.core.batch.Segment.Status;
import allot.core.job.JobAds;
import allot.core.lifecycle.Exit;
import allot.core.lifecycle.JobOutcome;
import allot.linux.process.Self;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePSet;
import org.slf4j.LoggerFactory;

/** Opens the queue, and settles the attempts that the last agent left with no job to adopt. */
public final class QueueRecovery {
  private QueueRecovery() {}

  /**
   * Runs before the history does, which clears away the records of jobs that have ended.
   *
   * @param adopted the records of jobs that the engine will take over, or end
   */
  public static StoredQueue open(
      EventLoop loop,
      BatchStore store,
      RecordStore records,
      List<JobRecord> adopted,
      ExitFiles exits)
      throws IOException {
    BatchStore.Contents contents = store.read();
    List<JobRecord> over = records.readRetired();
    BatchTable table = withUnstoredStarts(withUnstoredStarts(contents.table(), adopted), over);
    if (!table.running().isEmpty()) {
      Set<String> live =
          adopted.stream().map(r -> r.requester().token()).collect(Collectors.toSet());
      Map<String, JobRecord> retired = new HashMap<>();
      over.forEach(record -> retired.put(record.requester().token(), record));
      for (Segment job : table.running().values()) {
        Status.Running attempt = (Status.Running) job.status();
        if (!live.contains(attempt.token())) {
          Exit exit = exits.find(job.first(), attempt.token(), job.uid()).orElse(null);
          table = table.with(settled(job, retired.get(attempt.token()), exit, loop.clock().now()));
        }
      }
      if (!table.changed().isEmpty()) {
        try {
          store.write(table, false);
          table = table.withChanged(TreePSet.empty());
        } catch (DiskFullException e) {
          LoggerFactory.getLogger(QueueRecovery.class).warn("{}", e.getMessage());
        }
      }
    }
    return new StoredQueue(loop, store, new BatchStore.Contents(table, contents.lastNumber()));
  }

  /** A first attempt may have begun before its start was committed. */
  private static BatchTable withUnstoredStarts(BatchTable stored, List<JobRecord> records) {
    BatchTable table = stored;
    for (JobRecord record : records) {
      Segment job = table.find(record.job().number()).orElse(null);
      if (job != null
          && job.isPending()
          && job.starts() == 0
          && record.job().ad().lookup(JobAds.QUEUE_PLACE) != null) {
        JobRecord.Requester attempt = record.requester();
        table = table.with(Attempts.started(job, attempt.token(), attempt.bootId()));
      }
    }
    return table;
  }

  private static Segment settled(
      Segment job, @Nullable JobRecord record, @Nullable Exit exit, long now) throws IOException {
    boolean rebooted = !((Status.Running) job.status()).bootId().equals(Self.bootId());
    // A job is recorded before it is let start, and within one boot no record is lost.
    if (record == null && exit == null && !rebooted) {
      return Attempts.abandoned(job, now);
    }
    JobOutcome outcome = JobOutcome.recovered(record == null ? null : record.stop(), exit, true);
    return Attempts.ended(job, outcome.cause(false), exit, rebooted, now);
  }
}
