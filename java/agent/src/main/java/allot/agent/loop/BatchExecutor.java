package allot.agent.loop;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Small pieces of work that come many at a time, such as measuring each running job. One worker
 * does them in turn and wakes the loop once, so a thousand cost neither threads nor wake-ups. A
 * piece that is slow or hangs is left to its worker, and another takes the rest.
 */
public final class BatchExecutor {
  private static final long STALL_MILLIS = 20;

  private final EventLoop loop;
  private final Queue<Supplier<Runnable>> pending = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> outcomes = new ConcurrentLinkedQueue<>();
  private final AtomicLong taken = new AtomicLong();

  // The loop's alone.
  private int gathered;
  private boolean watching;

  public BatchExecutor(EventLoop loop) {
    this.loop = loop;
  }

  /** As {@link EventLoop#offload}. */
  public <T> void offload(EventLoop.Work<T> work, Consumer<T> done, Consumer<Exception> failed) {
    pending.add(EventLoop.outcomeOf(work, done, failed));
    if (gathered++ == 0) {
      // After the other timers that are due, whose work then joins this.
      loop.after(0, this::start);
    }
  }

  private void start() {
    boolean alone = gathered == 1;
    gathered = 0;
    long takenBefore = taken.get();
    loop.detach(this::work);
    if (!alone && !watching) {
      watch(takenBefore);
    }
  }

  private void watch(long takenBefore) {
    watching = true;
    loop.after(
        STALL_MILLIS,
        () -> {
          watching = false;
          long takenNow = taken.get();
          if (!pending.isEmpty() && takenNow == takenBefore) {
            loop.detach(this::work);
          }
          if (!pending.isEmpty()) {
            watch(takenNow);
          }
          deliver();
        });
  }

  private void work() {
    for (Supplier<Runnable> next = pending.poll(); next != null; next = pending.poll()) {
      taken.incrementAndGet();
      outcomes.add(next.get());
    }
    loop.post(this::deliver);
  }

  private void deliver() {
    for (Runnable outcome = outcomes.poll(); outcome != null; outcome = outcomes.poll()) {
      outcome.run();
    }
  }
}
