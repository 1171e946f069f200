package allot.cli.view;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the text that one thread's tables and lists may hold. A short expression or one wide cell
 * can make far more text than the ads have, and in the agent that must not fill the heap.
 */
public final class TextBudget {
  private static final ThreadLocal<AtomicLong> LEFT =
      ThreadLocal.withInitial(() -> new AtomicLong(Long.MAX_VALUE));

  private TextBudget() {}

  public static void set(long chars) {
    LEFT.get().set(chars);
  }

  public static void remove() {
    LEFT.remove();
  }

  /**
   * Counts text that is about to be kept.
   *
   * @throws IllegalStateException if that is too much
   */
  static void spend(long chars) {
    if (LEFT.get().addAndGet(-chars) < 0) {
      throw new IllegalStateException("the output is too long");
    }
  }
}
