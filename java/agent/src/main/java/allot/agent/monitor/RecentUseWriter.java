package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.agent.state.StoredUse;
import allot.core.schedule.RecentUse;
import allot.linux.process.Self;
import java.io.Closeable;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores users' recent use soon after it changes, and now and then while jobs run. */
public final class RecentUseWriter implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(RecentUseWriter.class);
  private static final long SOON_MILLIS = 2000;
  private static final long WHILE_RUNNING_MILLIS = 600_000;

  private final SerialExecutor executor;
  private final StoredUse store;
  private final Engine jobs;
  private final String bootId;
  private final EventLoop.Timer next;
  private boolean everChanged;
  private boolean changed;
  private boolean failing;

  public RecentUseWriter(EventLoop loop, StoredUse store, Engine jobs) throws IOException {
    this.next = loop.timer(this::save);
    this.executor = new SerialExecutor(loop);
    this.store = store;
    this.jobs = jobs;
    this.bootId = Self.bootId();
    jobs.queue().remember(store.read(clock()).at(jobs.clock().now(), halfLife()), this::changed);
  }

  private void changed() {
    if (!changed) {
      changed = true;
      everChanged = true;
      next.set(SOON_MILLIS);
    }
  }

  private StoredUse.Clock clock() {
    return new StoredUse.Clock(bootId, jobs.clock().bootDateMillis() / 1000);
  }

  private long halfLife() {
    return jobs.schedulerState().ordering().halfLife();
  }

  private RecentUse current() {
    return jobs.schedulerState().use().at(jobs.clock().now(), halfLife());
  }

  private void save() {
    RecentUse use = current();
    StoredUse.Clock clock = clock();
    changed = false;
    if (!jobs.allocations().claims().isEmpty()) {
      next.set(WHILE_RUNNING_MILLIS);
    }
    executor.perform(
        () -> store.write(use, clock),
        () -> failing = false,
        error -> {
          if (!failing) {
            LOG.warn("cannot store users' recent use: {}", error.getMessage());
          }
          failing = true;
        });
  }

  @Override
  public void close() throws IOException {
    if (everChanged) {
      store.write(current(), clock());
    }
  }
}
