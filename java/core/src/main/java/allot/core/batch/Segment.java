package allot.core.batch;

import allot.core.job.EndCause;
import allot.core.job.JobSelector.Range;
import allot.core.lifecycle.Exit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive jobs of one batch that are alike in everything, so that a waiting array is one value.
 *
 * @param request the text of their ad, less what differs from job to job
 * @param starts how many attempts each has had
 * @param retries how many more failures are followed by another attempt
 * @param date while they wait, their earliest start; once they have ended, when the last did
 */
public record Segment(
    Range numbers,
    Batch batch,
    Status status,
    String request,
    int priority,
    int starts,
    int retries,
    long date) {
  /** Where a submitted job stands between its attempts. The engine has the states of each. */
  public sealed interface Status {
    /** For a slot, or first for its dependencies or its date. */
    record Waiting() implements Status {}

    /** Until its owner releases it. */
    record Held() implements Status {}

    /** An attempt, which its token identifies, has a slot. If cancelled, it is the last. */
    record Running(String token, String bootId, boolean cancelled) implements Status {}

    /** How the last attempt ended. */
    record Ended(EndCause cause, @Nullable Exit exit) implements Status {
      public static final Ended CANCELLED = new Ended(EndCause.CANCELLED, null);

      public boolean succeeded() {
        return cause == EndCause.EXITED && exit != null && exit.number() == 0;
      }

      /** In a few words, such as "exit 3". */
      public String phrase() {
        if (succeeded()) {
          return "succeeded";
        }
        boolean own = cause == EndCause.EXITED || cause == EndCause.SIGNAL;
        return own && exit != null
            ? (exit.bySignal() ? "signal " : "exit ") + exit.number()
            : cause.phrase();
      }
    }
  }

  public static Segment of(Batch batch, String request, int priority, boolean held, long begin) {
    Status status = held ? new Status.Held() : new Status.Waiting();
    return new Segment(
        batch.numbers(), batch, status, request, priority, 0, batch.retries(), begin);
  }

  public long first() {
    return numbers.first();
  }

  public long last() {
    return numbers.last();
  }

  public long count() {
    return last() - first() + 1;
  }

  public int uid() {
    return batch.submitter().uid();
  }

  /** Whether they are yet to start, held or not. */
  public boolean isPending() {
    return status instanceof Status.Waiting || status instanceof Status.Held;
  }

  public boolean hasEnded() {
    return status instanceof Status.Ended;
  }

  /** Whether they ended other than with status 0, if only by being cancelled. */
  public boolean hasFailed() {
    return status instanceof Status.Ended ended && !ended.succeeded();
  }

  public Segment part(long from, long to) {
    return new Segment(
        new Range(from, to), batch, status, request, priority, starts, retries, date);
  }

  public Segment in(Status next) {
    return in(next, starts, retries, date);
  }

  Segment in(Status next, int newStarts, int newRetries, long newDate) {
    return new Segment(numbers, batch, next, request, priority, newStarts, newRetries, newDate);
  }

  public Segment asking(String newRequest, int newPriority) {
    return new Segment(numbers, batch, status, newRequest, newPriority, starts, retries, date);
  }

  /** This and the segment that follows it as one, if nothing tells them apart. */
  Optional<Segment> joined(Segment next) {
    boolean alike =
        last() + 1 == next.first()
            && batch.id() == next.batch.id()
            && status.equals(next.status)
            && !(status instanceof Status.Running)
            && request.equals(next.request)
            && priority == next.priority
            && starts == next.starts
            && retries == next.retries
            && (date == next.date || hasEnded());
    return alike
        ? Optional.of(
            part(first(), next.last()).in(status, starts, retries, Math.max(date, next.date)))
        : Optional.empty();
  }
}
