package allot.e2e.harness;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/** Waits for a condition. The deadline only turns a hang into a failure: it tests no speed. */
public final class Await {
  /** Enough for a JVM to start on a very busy machine. The guest sets a longer one. */
  public static final Duration DEADLINE =
      Duration.ofSeconds(Long.getLong("allot.deadline.seconds", 120));

  private static final long LONGEST_PAUSE_MILLIS = 250;

  private Await() {}

  public static void until(String what, Callable<Boolean> condition) {
    value(what, condition, holds -> holds);
  }

  /** Reads until the value is acceptable, and returns it. A failure shows the last one read. */
  public static <T> T value(String what, Callable<T> read, Predicate<T> acceptable) {
    long deadline = System.nanoTime() + DEADLINE.toNanos();
    for (long pause = 10; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MILLIS)) {
      T value = unchecked(read);
      if (acceptable.test(value)) {
        return value;
      }
      if (System.nanoTime() > deadline) {
        throw new AssertionError("gave up waiting for " + what + "; last saw: " + value);
      }
      pause(pause);
    }
  }

  /** Gives something that must not happen the time to happen. Never a way to wait for a result. */
  public static void pause(long millis) {
    unchecked(
        () -> {
          Thread.sleep(millis);
          return null;
        });
  }

  public static <T> T unchecked(Callable<T> action) {
    try {
      return action.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }
}
