package allot.agent.pool;

import allot.core.pool.LocalState;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;

/** What the bookkeeper sleeps on. */
final class Inbox {
  private LongFunction<LocalState> standing;
  private boolean rung;
  private boolean closed;

  Inbox(LongFunction<LocalState> first) {
    standing = first;
  }

  static long millis() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  synchronized void put(LongFunction<LocalState> next) {
    standing = next;
    ring();
  }

  synchronized LongFunction<LocalState> standing() {
    return standing;
  }

  synchronized void ring() {
    rung = true;
    notifyAll();
  }

  synchronized void close() {
    closed = true;
    ring();
  }

  synchronized boolean isClosed() {
    return closed;
  }

  /** Returns at this moment of {@link #millis}, or as soon as anything has come. */
  synchronized void awaitUntil(long moment) {
    sleep(moment, () -> rung);
    rung = false;
  }

  /** Only closing cuts this short. */
  synchronized void pause(long millis) {
    sleep(millis() + millis, () -> closed);
  }

  private void sleep(long until, BooleanSupplier over) {
    try {
      for (long left = until - millis(); left > 0 && !over.getAsBoolean(); ) {
        wait(left);
        left = until - millis();
      }
    } catch (InterruptedException e) {
      closed = true;
    }
  }
}
