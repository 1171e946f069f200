package allot.agent.loop;

import allot.linux.event.Poller;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The one thread that owns the agent's state. It sleeps until a descriptor is ready, a timer is due
 * or a worker has finished. Only {@link #post} and {@link #detach} may be called from another
 * thread.
 */
public final class EventLoop {
  private static final long NANOS_PER_MILLI = 1_000_000;

  /** Work that may be slow or hang, and so runs on another thread. */
  public interface Work<T> {
    T run() throws Exception;
  }

  /** Work that has no result. */
  public interface Step {
    void run() throws IOException;
  }

  /** Interest in a descriptor. Cancel it before closing the descriptor. */
  public final class Watch {
    private final int fd;
    private final long token;

    private Watch(int fd, long token) {
      this.fd = fd;
      this.token = token;
    }

    public void alsoWhenWritable(boolean wanted) throws IOException {
      poller.setWritable(fd, token, wanted);
    }

    public void cancel() {
      if (handlers.remove(token) != null) {
        poller.remove(fd);
      }
    }
  }

  /** Something to do later. */
  public final class Timer implements Comparable<Timer> {
    private final Runnable action;
    private long due;
    private long order;

    private Timer(Runnable action) {
      this.action = action;
    }

    /** Replaces any time that was set before. */
    public Timer set(long millis) {
      if (order != 0) {
        cancel();
      }
      due = System.nanoTime() + Math.max(0, millis) * NANOS_PER_MILLI;
      order = ++lastToken;
      timers.add(this);
      return this;
    }

    public boolean isSet() {
      return timers.contains(this);
    }

    public void cancel() {
      timers.remove(this);
    }

    @Override
    public int compareTo(Timer other) {
      return due == other.due ? Long.compare(order, other.order) : Long.signum(due - other.due);
    }
  }

  private final Poller poller;
  private final Clock clock;
  private final Map<Long, Runnable> handlers = new HashMap<>();
  private final TreeSet<Timer> timers = new TreeSet<>();
  private final Queue<Runnable> posted = new ConcurrentLinkedQueue<>();

  private final Workers workers = new Workers();

  private long lastToken;
  private boolean stopped;

  public EventLoop(Poller poller, Clock clock) {
    this.poller = poller;
    this.clock = clock;
  }

  public Clock clock() {
    return clock;
  }

  public Watch watch(int fd, Runnable whenReady) throws IOException {
    long token = ++lastToken;
    poller.add(fd, token);
    handlers.put(token, whenReady);
    return new Watch(fd, token);
  }

  public Watch watchChanges(int fd, Runnable whenChanged) throws IOException {
    long token = ++lastToken;
    poller.addChanges(fd, token);
    handlers.put(token, whenChanged);
    return new Watch(fd, token);
  }

  /** A timer that is not set yet. */
  public Timer timer(Runnable action) {
    return new Timer(action);
  }

  public Timer after(long millis, Runnable action) {
    return timer(action).set(millis);
  }

  public void post(Runnable action) {
    posted.add(action);
    poller.wake();
  }

  /** Runs the work elsewhere, and then one of the two handlers here. */
  public <T> void offload(Work<T> work, Consumer<T> done, Consumer<Exception> failed) {
    Supplier<Runnable> outcome = outcomeOf(work, done, failed);
    workers.run(() -> post(outcome.get()));
  }

  /** As {@link #offload}, for work that has no result. */
  public void perform(Step step, Runnable done, Consumer<Exception> failed) {
    offload(workOf(step), result -> done.run(), failed);
  }

  static Work<Step> workOf(Step step) {
    return () -> {
      step.run();
      return step;
    };
  }

  /** Does the work when asked, and gives the handler that the loop should then run. */
  static <T> Supplier<Runnable> outcomeOf(
      Work<T> work, Consumer<T> done, Consumer<Exception> failed) {
    return () -> {
      try {
        T result = work.run();
        return () -> done.accept(result);
      } catch (Exception e) {
        return () -> failed.accept(e);
      } catch (Error e) {
        return () -> failed.accept(new IllegalStateException(e));
      }
    };
  }

  /** Runs work whose end nobody waits for. */
  public void detach(Runnable work) {
    workers.runAtOnce(work);
  }

  public void stop() {
    stopped = true;
  }

  /**
   * Returns after {@link #stop}. A handler's exception ends it too: jobs outlive the agent, and the
   * next one rebuilds the allocations from their records.
   */
  public void run() throws IOException {
    long[] ready = new long[64];
    while (!stopped) {
      int count = poller.await(ready, millisToNextTimer());
      for (int i = 0; i < count; i++) {
        Runnable handler = handlers.get(ready[i]);
        if (handler != null) {
          handler.run();
        }
      }
      for (Runnable action = posted.poll(); action != null; action = posted.poll()) {
        action.run();
      }
      runDueTimers();
    }
  }

  private void runDueTimers() {
    long now = System.nanoTime();
    while (!timers.isEmpty() && timers.first().due - now <= 0) {
      Timer timer = timers.first();
      timers.remove(timer);
      timer.action.run();
    }
  }

  private int millisToNextTimer() {
    if (timers.isEmpty()) {
      return -1;
    }
    long nanos = Math.max(0, timers.first().due - System.nanoTime());
    return (int) Math.min(Integer.MAX_VALUE, (nanos + NANOS_PER_MILLI - 1) / NANOS_PER_MILLI);
  }
}
