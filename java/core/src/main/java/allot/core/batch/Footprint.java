package allot.core.batch;

import allot.core.InputException;

/** What one user's submitted jobs cost the agent, those that have ended included. */
public record Footprint(long pendingJobs, long heapBytes, long diskBytes) {
  public static final Footprint NONE = new Footprint(0, 0, 0);

  /** The value, and its nodes in the table's indices. */
  private static final long SEGMENT_BYTES = 250;

  private static final long BATCH_BYTES = 750;

  /** Refuses more waiting jobs than MAX_JOBS_PER_OWNER allows. */
  public void requireRoomFor(long count, long most) throws InputException {
    if (pendingJobs + count > most) {
      throw new InputException(
          "%s more jobs, beside the %s of their owner's that wait, would pass MAX_JOBS_PER_OWNER, %s; queue fewer, or wait for some to start"
              .formatted(count, pendingJobs, most));
    }
  }

  Footprint plusHeap(long bytes) {
    return new Footprint(pendingJobs, heapBytes + bytes, diskBytes);
  }

  /** With these jobs added, or with a sign of -1 taken away, apart from their shared request. */
  public Footprint plus(Segment jobs, int sign) {
    Batch batch = jobs.batch();
    // A batch is counted with its first job.
    int batches = jobs.first() == batch.id() ? sign : 0;
    long text = (long) batch.program().length() + batch.arguments().length();
    long ranges = (long) batch.after().size() + batch.afterAny().size();
    return new Footprint(
        pendingJobs + (jobs.isPending() ? sign * jobs.count() : 0),
        heapBytes + sign * SEGMENT_BYTES + batches * (BATCH_BYTES + text + 32 * ranges),
        diskBytes + batches * batch.storedBytes());
  }
}
