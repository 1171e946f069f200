package allot.cli.view;

import java.time.Duration;

/**
 * Bounds the text that one thread's output may hold, and the time that it may take. A short
 * expression can make far more text than the ads have, or run for long, and in the agent that must
 * neither fill the heap nor keep a CPU.
 */
public final class RenderBudget {
  private static final ThreadLocal<RenderBudget> CURRENT = new ThreadLocal<>();

  private final long deadlineNanos;
  private long charsLeft;

  private RenderBudget(long chars, long deadlineNanos) {
    this.charsLeft = chars;
    this.deadlineNanos = deadlineNanos;
  }

  public static void set(long chars, Duration time) {
    CURRENT.set(new RenderBudget(chars, System.nanoTime() + time.toNanos()));
  }

  public static void remove() {
    CURRENT.remove();
  }

  /**
   * Counts text that is about to be kept.
   *
   * @throws IllegalStateException if that is too much
   */
  public static void spend(long chars) {
    RenderBudget budget = CURRENT.get();
    if (budget != null) {
      budget.charsLeft -= chars;
      if (budget.charsLeft < 0) {
        throw new IllegalStateException("the output is too long");
      }
    }
  }

  /**
   * Comes before each evaluation.
   *
   * @throws IllegalStateException if the time is up
   */
  static void checkTime() {
    RenderBudget budget = CURRENT.get();
    if (budget != null && System.nanoTime() - budget.deadlineNanos > 0) {
      throw new IllegalStateException("the output takes too long");
    }
  }
}
