package allot.agent.loop;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Work that must happen in order: each piece starts once the one before it has been handled. */
public final class SerialExecutor {
  private static final Logger LOG = LoggerFactory.getLogger(SerialExecutor.class);

  private final EventLoop loop;
  private final Queue<Runnable> pending = new ArrayDeque<>(2);
  private boolean busy;

  public SerialExecutor(EventLoop loop) {
    this.loop = loop;
  }

  public <T> void offload(EventLoop.Work<T> work, Consumer<T> done, Consumer<Exception> failed) {
    pending.add(
        () ->
            loop.offload(
                work,
                result -> {
                  done.accept(result);
                  next();
                },
                error -> {
                  failed.accept(error);
                  next();
                }));
    if (!busy) {
      next();
    }
  }

  public void perform(EventLoop.Step step, Runnable done, Consumer<Exception> failed) {
    offload(EventLoop.workOf(step), result -> done.run(), failed);
  }

  /** For a step whose failure is only logged, after these words. */
  public void run(String failure, EventLoop.Step step) {
    perform(step, () -> {}, error -> LOG.warn("{}: {}", failure, Errors.describe(error)));
  }

  public boolean isBusy() {
    return busy;
  }

  private void next() {
    Runnable start = pending.poll();
    busy = start != null;
    if (start != null) {
      start.run();
    }
  }
}
