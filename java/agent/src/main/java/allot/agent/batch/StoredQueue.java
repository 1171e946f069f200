package allot.agent.batch;

import allot.agent.loop.Errors;
import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.agent.protocol.UserShares;
import allot.core.InputException;
import allot.core.batch.Batch;
import allot.core.batch.BatchTable;
import allot.core.batch.Retention;
import allot.core.batch.Segment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.pcollections.TreePSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The table of submitted jobs, and its way to the disk. A change holds at once. All the changes
 * made during one commit share the next.
 */
public final class StoredQueue {
  private static final Logger LOG = LoggerFactory.getLogger(StoredQueue.class);
  private static final long RETRY_MILLIS = 2000;
  private static final long PRUNE_MILLIS = 60_000;

  private final EventLoop loop;
  private final BatchStore store;
  private final SerialExecutor executor;
  private final EventLoop.Timer retry;
  private final EventLoop.Timer prune;
  private final long lastNumber;
  private BatchTable table;
  private Runnable whenChanged = () -> {};
  private List<Consumer<Optional<String>>> waiters = new ArrayList<>();
  private boolean writing;
  private boolean anyForgotten;
  private volatile List<String> faults = List.of();

  StoredQueue(EventLoop loop, BatchStore store, BatchStore.Contents contents) {
    this.loop = loop;
    this.store = store;
    this.executor = new SerialExecutor(loop);
    this.retry = loop.timer(this::write);
    this.prune = loop.timer(this::prune);
    this.table = contents.table();
    this.lastNumber = contents.lastNumber();
  }

  public BatchTable table() {
    return table;
  }

  /** The highest number that had been given out when the agent started. */
  long lastNumber() {
    return lastNumber;
  }

  /** Whether this user's submitted jobs leave any of one user's share of the heap. */
  boolean hasRoomFor(int uid) {
    UserShares heap = new UserShares(Runtime.getRuntime().maxMemory() / 3);
    table.byUser().forEach((user, footprint) -> heap.take(user, footprint.heapBytes()));
    return heap.hasRoomFor(uid);
  }

  public List<String> faults() {
    return faults;
  }

  void whenChanged(Runnable action) {
    whenChanged = action;
  }

  void put(Segment jobs) {
    table = table.with(jobs);
    whenChanged.run();
    if (!writing) {
      writing = true;
      loop.after(0, this::commit);
    }
    if (jobs.hasEnded() && !prune.isSet()) {
      prune.set(PRUNE_MILLIS);
    }
  }

  /** Takes in a new batch, which is on disk already. */
  void addStored(Segment jobs) {
    table = table.with(jobs).withChanged(table.changed());
    whenChanged.run();
  }

  /** Says when the changes so far are on disk, or else why they are not yet. */
  void sync(Consumer<Optional<String>> then) {
    if (isStored()) {
      then.accept(Optional.empty());
    } else {
      waiters.add(then);
      write();
    }
  }

  /** Waits for the same, however long a full disk makes that. */
  void whenStored(Runnable then) {
    sync(
        failure -> {
          if (failure.isEmpty()) {
            then.run();
          } else {
            loop.after(RETRY_MILLIS, () -> whenStored(then));
          }
        });
  }

  boolean isStored() {
    return !writing && table.changed().isEmpty();
  }

  /** Other work on the store, in turn with the commits. */
  <T> void use(Use<T> work, Consumer<T> done, Consumer<Exception> failed) {
    executor.offload(() -> work.on(store), done, failed);
  }

  /** For a worker. A batch never changes, so this need not wait for its turn among the commits. */
  BatchStore.Launch launchOf(Segment job) throws IOException {
    return store.launchOf(job);
  }

  /** It runs on a worker. */
  interface Use<T> {
    T on(BatchStore store) throws IOException, InputException;
  }

  private void write() {
    if (!writing) {
      writing = true;
      commit();
    }
  }

  private void commit() {
    BatchTable written = table;
    boolean forgotten = anyForgotten;
    List<Consumer<Optional<String>>> told = waiters;
    table = table.withChanged(TreePSet.empty());
    anyForgotten = false;
    waiters = new ArrayList<>();
    executor.perform(
        () -> store.write(written, forgotten),
        () -> {
          faults = List.of();
          finish(told, Optional.empty());
        },
        error -> {
          String why = Errors.describe(error);
          if (faults.isEmpty()) {
            LOG.warn("the queue cannot be written, so no submitted job starts: {}", why);
          }
          faults = List.of("the queue cannot be written, so no submitted job starts: " + why);
          table = table.withChanged(table.changed().plusAll(written.changed()));
          anyForgotten |= forgotten;
          retry.set(RETRY_MILLIS);
          finish(told, Optional.of(why));
        });
  }

  private void finish(List<Consumer<Optional<String>>> told, Optional<String> failure) {
    writing = false;
    told.forEach(waiter -> waiter.accept(failure));
    if (!waiters.isEmpty() || (failure.isEmpty() && !table.changed().isEmpty())) {
      write();
    }
  }

  private void prune() {
    for (Batch batch : Retention.expired(table, loop.clock().now())) {
      table = table.without(batch.numbers());
      anyForgotten = true;
    }
    if (anyForgotten) {
      write();
    }
  }
}
