package allot.agent.loop;

import java.util.function.LongSupplier;

/**
 * The agent's two clocks. The time since boot includes suspensions, and nobody can set it. The date
 * follows a jump only at {@link #resynchronize}, so that stored dates can be moved with it.
 */
public final class Clock {
  /** Above the rounding of both clocks, and any delay between a decision and its grant. */
  private static final long LEAST_JUMP_SECONDS = 10;

  private final LongSupplier dateMillis;
  private final LongSupplier bootMillis;
  private volatile long bootDateMillis;

  public Clock(LongSupplier dateMillis, LongSupplier bootMillis) {
    this.dateMillis = dateMillis;
    this.bootMillis = bootMillis;
    this.bootDateMillis = dateMillis.getAsLong() - bootMillis.getAsLong();
  }

  public static boolean isJump(long seconds) {
    return Math.abs(seconds) >= LEAST_JUMP_SECONDS;
  }

  public long bootMillis() {
    return bootMillis.getAsLong();
  }

  /** The time that policy sees, in seconds since 1970. */
  public long now() {
    return nowMillis() / 1000;
  }

  public long nowMillis() {
    long date = dateMillis.getAsLong();
    long steady = bootDateMillis + bootMillis();
    return isJump((date - steady) / 1000) ? steady : date;
  }

  public long bootDateMillis() {
    return bootDateMillis;
  }

  /** Returns the seconds by which the date has been set since the last call; 0 if too few. */
  public long resynchronize() {
    long before = bootDateMillis;
    bootDateMillis = dateMillis.getAsLong() - bootMillis();
    long jump = (bootDateMillis - before) / 1000;
    return isJump(jump) ? jump : 0;
  }
}
