package allot.agent.pool;

import allot.core.pool.LocalState;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;

/** The latest local state, and the signal that wakes the synchronizer's thread. */
final class Inbox {
  private LongFunction<LocalState> localState;
  private boolean signalled;
  private boolean closed;

  Inbox(LongFunction<LocalState> first) {
    localState = first;
  }

  static long millis() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  synchronized void put(LongFunction<LocalState> next) {
    localState = next;
    signal();
  }

  synchronized LongFunction<LocalState> localState() {
    return localState;
  }

  synchronized void signal() {
    signalled = true;
    notifyAll();
  }

  synchronized void close() {
    closed = true;
    signal();
  }

  synchronized boolean isClosed() {
    return closed;
  }

  /** Returns at this moment of {@link #millis}, or as soon as anything has come. */
  synchronized void awaitUntil(long moment) {
    sleep(moment, () -> signalled);
    signalled = false;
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
