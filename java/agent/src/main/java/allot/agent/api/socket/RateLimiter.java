package allot.agent.api.socket;

/** Spaces events out to a rate, and lets a second's worth through at once after a quiet second. */
final class RateLimiter {
  private static final long SECOND_NANOS = 1_000_000_000L;

  /** The moment up to which the rate has been used. */
  private long usedUntil;

  RateLimiter(long nowNanos) {
    usedUntil = nowNanos - SECOND_NANOS;
  }

  /** Counts an event and returns 0, or returns the nanoseconds until one is allowed. */
  long take(long nowNanos, int perSecond) {
    long early = Math.max(usedUntil - nowNanos, -SECOND_NANOS) + SECOND_NANOS / perSecond;
    if (early > 0) {
      return early;
    }
    usedUntil = nowNanos + early;
    return 0;
  }
}
