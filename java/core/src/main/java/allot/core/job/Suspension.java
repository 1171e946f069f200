package allot.core.job;

import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Why a job's processes stand still, and for how long they have. That time does not count against
 * its limit.
 *
 * @param causes empty while it runs
 * @param since when the present suspension began, in milliseconds since boot
 * @param earlierMillis the length of those that are over
 */
public record Suspension(Set<Cause> causes, long since, long earlierMillis, long count) {
  public static final Suspension NONE = new Suspension(Set.of(), 0, 0, 0);

  /** A job runs again once every cause has been lifted. The names are stored. */
  public enum Cause {
    OWNER("suspended by its owner"),
    ADMINISTRATOR("suspended by an administrator"),
    ENCLOSING_JOB("suspended with its enclosing job"),
    MEMORY("paused until there is memory for it to grow"),
    /** Somebody else has stopped its processes and will continue them, so only its clock stops. */
    EXTERNAL("suspended by the engine that runs it");

    private final String phrase;

    Cause(String phrase) {
      this.phrase = phrase;
    }
  }

  public Suspension {
    causes = Set.copyOf(causes);
  }

  public boolean isActive() {
    return !causes.isEmpty();
  }

  public boolean has(Cause cause) {
    return causes.contains(cause);
  }

  /** Whether it is for allot to keep the processes still. */
  public boolean freezes() {
    return causes.size() > (has(Cause.EXTERNAL) ? 1 : 0);
  }

  public Suspension with(Cause cause, boolean holds, long now) {
    Set<Cause> next = new HashSet<>(causes);
    if (!(holds ? next.add(cause) : next.remove(cause))) {
      return this;
    }
    if (next.isEmpty()) {
      return ended(now);
    }
    return isActive()
        ? new Suspension(next, since, earlierMillis, count)
        : new Suspension(next, now, earlierMillis, count + 1);
  }

  public Suspension ended(long now) {
    return new Suspension(Set.of(), 0, millis(now), count);
  }

  /** All the time that the job has stood still. */
  public long millis(long now) {
    return earlierMillis + (isActive() ? now - since : 0);
  }

  public String reason() {
    return causes.stream().sorted().map(each -> each.phrase).collect(Collectors.joining(", and "));
  }
}
