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
  private static final long NEVER = Long.MAX_VALUE;

  /** Commits that nobody waits for are this far apart, so that many short jobs share one. */
  private static final long PAUSE_MILLIS = 25;

  private static final long MOST_LAG_MILLIS = 100;

  private final EventLoop loop;
  private final BatchStore store;
  private final SerialExecutor executor;
  private final EventLoop.Timer next;
  private final EventLoop.Timer prune;
  private final long lastNumber;
  private BatchTable table;
  private Runnable whenChanged = () -> {};
  private List<Consumer<Optional<String>>> waiters = new ArrayList<>();
  private List<Runnable> patient = new ArrayList<>();
  private boolean writing;

  /** Since boot: the last commit's start, its oldest change, and the oldest change after it. */
  private long committedAt;

  private long writingSince = NEVER;
  private long unstoredSince = NEVER;

  private boolean anyForgotten;
  private volatile List<String> faults = List.of();

  StoredQueue(EventLoop loop, BatchStore store, BatchStore.Contents contents) {
    this.loop = loop;
    this.store = store;
    this.executor = new SerialExecutor(loop);
    this.next = loop.timer(this::write);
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
    putStep(jobs);
    whenChanged.run();
  }

  /** The same for the dispatcher's own changes, of which it need not be told. */
  void putStep(Segment jobs) {
    table = table.with(jobs);
    unstoredSince = Math.min(unstoredSince, loop.clock().bootMillis());
    commitSoon();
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

  /** As {@link #whenStored}, for what is in no hurry. */
  void afterNextCommit(Runnable then) {
    patient.add(then);
    commitSoon();
  }

  /** Whether the disk has every change but those of the last moment. */
  boolean keepsUp() {
    long oldest = Math.min(unstoredSince, writingSince);
    return faults.isEmpty() && loop.clock().bootMillis() - MOST_LAG_MILLIS < oldest;
  }

  boolean isStored() {
    return !writing && table.changed().isEmpty();
  }

  /** Other work on the store, in turn with the commits. */
  <T> void use(Use<T> work, Consumer<T> done, Consumer<Exception> failed) {
    executor.offload(() -> work.on(store), done, failed);
  }

  /** For a worker's reading. A batch never changes, so that need not wait among the commits. */
  BatchStore store() {
    return store;
  }

  /** It runs on a worker. */
  interface Use<T> {
    T on(BatchStore store) throws IOException, InputException;
  }

  private void commitSoon() {
    if (!writing && !next.isSet()) {
      next.set(committedAt + PAUSE_MILLIS - loop.clock().bootMillis());
    }
  }

  private void write() {
    if (!writing) {
      commit();
    }
  }

  private void commit() {
    next.cancel();
    writing = true;
    writingSince = Math.min(writingSince, unstoredSince);
    unstoredSince = NEVER;
    committedAt = loop.clock().bootMillis();
    List<Runnable> stored = patient;
    patient = new ArrayList<>();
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
          writingSince = NEVER;
          stored.forEach(Runnable::run);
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
          patient.addAll(0, stored);
          next.set(RETRY_MILLIS);
          finish(told, Optional.of(why));
        });
  }

  private void finish(List<Consumer<Optional<String>>> told, Optional<String> failure) {
    writing = false;
    told.forEach(waiter -> waiter.accept(failure));
    if (!waiters.isEmpty()) {
      write();
    } else if (!table.changed().isEmpty() || !patient.isEmpty()) {
      commitSoon();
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
