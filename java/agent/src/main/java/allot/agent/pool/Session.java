package allot.agent.pool;

import allot.core.pool.ChargeUpdate;
import allot.core.pool.Checkpoint;
import allot.core.pool.Entry;
import allot.core.pool.LocalState;
import allot.core.pool.Member;
import allot.core.pool.PoolMaintenance;
import allot.core.pool.PoolSettings;
import allot.core.pool.PoolView;
import allot.core.pool.RemoteState;
import allot.core.pool.Transaction;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One connection to etcd: it reads the pool, follows it through a watch, and writes this machine's
 * charges. Each session reads its view afresh, so compaction and restarts cost one read.
 */
final class Session {
  private static final long LONGEST_RENEWAL_MILLIS = 5000;

  /** How long charges on meters with no cap gather before they are written. */
  private static final long GATHER_MILLIS = 1000;

  private static final int MOST_DOUBLINGS = 6;

  /** A checkpoint's revision after a loss, so that a restart does not cut the wait short. */
  private static final long LOST = Long.MAX_VALUE;

  private final Store store;
  private final Inbox inbox;
  private final SessionState state;
  private final long timeoutMillis;
  private final Member self;
  private final PoolView view;
  private final Queue<List<Entry>> changes = new ConcurrentLinkedQueue<>();
  private final List<Entry> commands = new ArrayList<>();
  private volatile @Nullable String broken;
  private @Nullable LongFunction<LocalState> source;
  private @Nullable LocalState localState;
  private long weightBeside;
  private boolean joined;
  private int conflicts;
  private long lastWrite = Inbox.millis();

  /** Guards that were last written by this revision have been idle for a period. */
  private long sweptAt;

  private long nextSweep = Inbox.millis();

  /** The view is out of date until it has reached this revision. */
  private long awaited;

  Session(Store store, Inbox inbox, SessionState state, Duration timeout) throws IOException {
    this.store = store;
    this.inbox = inbox;
    this.state = state;
    this.timeoutMillis = timeout.toMillis();
    PoolSettings settings = state.settings;
    Store.Snapshot all = store.readAll(settings.keys().watched());
    view = new PoolView(settings.keys(), all.revision(), all.entries());
    noticeLoss();
    long lease = store.lease(settings.silentAfterSeconds());
    self = new Member(settings.name(), state.identity, state.run, lease);
    collectCommands(all.entries());
  }

  private void noticeLoss() {
    PoolView last = state.lastView;
    state.lastView = view;
    boolean wentBack = last != null && view.revision() < last.revision();
    if (wentBack && state.lostView == null) {
      state.lostView = last;
    }
    boolean afterLoss = state.checkpoint.revision() == LOST && state.lastWritten > 0;
    long expected = afterLoss ? state.lastWritten : state.checkpoint.revision();
    if (wentBack || view.writtenAt(state.settings.name()) < expected) {
      // If etcd has lost this machine's charges, it may have lost the others' too.
      state.distrustUntil = Inbox.millis() + silenceMillis();
      state.checkpoint = new Checkpoint(LOST, state.checkpoint.caps());
    }
  }

  private long silenceMillis() {
    return state.settings.silentAfterSeconds() * 1000;
  }

  /** Returns once the inbox has been closed. */
  void serve() throws IOException {
    store.watch(
        view.keys().watched(),
        view.revision(),
        batch -> {
          changes.add(batch);
          inbox.signal();
        },
        why -> {
          broken = why;
          inbox.signal();
        });
    long renewal = Math.min(LONGEST_RENEWAL_MILLIS, silenceMillis() / 3);
    long nextRenewal = Inbox.millis() + renewal;
    while (true) {
      boolean leaving = inbox.isClosed();
      if (Inbox.millis() >= nextRenewal) {
        store.renew(self.lease());
        nextRenewal = Inbox.millis() + renewal;
      }
      long due = catchUp() && maintain() ? writeCharges(leaving) : lastWrite + timeoutMillis;
      if (leaving && due == Long.MAX_VALUE) {
        store.revoke(self.lease());
        return;
      }
      inbox.awaitUntil(Math.min(due, nextRenewal));
    }
  }

  /** Returns whether the view has all that the last transaction showed to have happened. */
  private boolean catchUp() throws IOException {
    for (List<Entry> batch = changes.poll(); batch != null; batch = changes.poll()) {
      view.apply(batch);
      collectCommands(batch);
    }
    String why = broken;
    if (why != null) {
      throw new IOException(why);
    }
    if (view.revision() < awaited && Inbox.millis() >= lastWrite + timeoutMillis) {
      throw new IOException("it has stopped reporting changes");
    }
    return view.revision() >= awaited;
  }

  /**
   * Does the pool's {@link PoolMaintenance}, and returns whether the view still has all that
   * matters.
   */
  private boolean maintain() throws IOException {
    PoolView lost = state.lostView;
    // By half time the machines that are not silent have reported for themselves.
    if (lost != null && Inbox.millis() >= state.distrustUntil - silenceMillis() / 2) {
      for (Transaction write : PoolMaintenance.restore(lost, view)) {
        awaited = Math.max(awaited, store.commit(write).revision());
        lastWrite = Inbox.millis();
      }
      state.lostView = null;
    }
    if (Inbox.millis() >= nextSweep) {
      Optional<Transaction> sweep = PoolMaintenance.deleteGuards(view, self.name(), sweptAt);
      if (joined && sweep.isPresent()) {
        store.commit(sweep.get());
      }
      sweptAt = view.revision();
      nextSweep = Inbox.millis() + silenceMillis();
    }
    return view.revision() >= awaited;
  }

  private void collectCommands(List<Entry> entries) {
    String folder = view.keys().order(self.name(), "");
    for (Entry entry : entries) {
      if (entry.version() == 1 && entry.key().startsWith(folder)) {
        commands.add(entry);
      }
    }
  }

  /** Makes at most one transaction, and returns when to come again if nothing happens first. */
  private long writeCharges(boolean leaving) throws IOException {
    LocalState local = currentLocalState();
    boolean trusted = Inbox.millis() >= state.distrustUntil;
    RemoteState remote = RemoteState.of(view, self.name(), local);
    if (trusted) {
      long revision = state.lastWritten > 0 ? state.lastWritten : state.checkpoint.revision();
      state.checkpoint = new Checkpoint(revision, remote.caps());
    } else {
      remote = remote.under(state.checkpoint.caps());
    }
    Optional<String> rival = self.rival(view, state.lastWritten > 0);
    if (rival.isPresent()) {
      joined = false;
      commands.clear();
      state.report(PoolStatus.disconnected(remote, rival.get()));
      return Long.MAX_VALUE;
    }
    String outage = remote.fault();
    if (outage == null && !trusted) {
      outage = "etcd had lost this machine's charges, so the others have time to report theirs";
    }
    Map<Long, Boolean> closed = new HashMap<>(state.answered);
    if (outage != null || !joined) {
      local.asks().forEach(ask -> closed.putIfAbsent(ask.id(), false));
    }
    ChargeUpdate update = ChargeUpdate.of(view, self, local, remote, closed);
    if (joined) {
      state.report(new PoolStatus(remote, true, outage, answers(update.refused(), false)));
      commands.forEach(state.listener.commands());
      commands.clear();
    }
    Transaction transaction = update.transaction();
    if (transaction == null) {
      joined = true;
      return Long.MAX_VALUE;
    }
    if (!update.urgent() && !leaving && Inbox.millis() < lastWrite + GATHER_MILLIS) {
      return lastWrite + GATHER_MILLIS;
    }
    if (commit(transaction)) {
      joined = true;
      state.report(new PoolStatus(remote, true, outage, answers(update.granted(), true)));
    }
    return Long.MIN_VALUE / 2;
  }

  private LocalState currentLocalState() {
    LongFunction<LocalState> latest = inbox.localState();
    long weight = view.weightBeside(self.name());
    if (localState == null || !latest.equals(source) || weight != weightBeside) {
      weightBeside = weight;
      source = latest;
      localState = latest.apply(weight);
      state
          .answered
          .keySet()
          .retainAll(
              localState.asks().stream().map(LocalState.Ask::id).collect(Collectors.toSet()));
    }
    return localState;
  }

  private boolean commit(Transaction transaction) throws IOException {
    Store.Result result = store.commit(transaction);
    awaited = Math.max(result.revision(), view.revision() + 1);
    if (result.succeeded()) {
      state.lastWritten = result.revision();
      if (state.checkpoint.revision() != LOST) {
        state.checkpoint = new Checkpoint(result.revision(), state.checkpoint.caps());
      }
      conflicts = 0;
    } else {
      // Another machine wrote first. Back off at random, so that the losers do not retry together.
      conflicts = Math.min(conflicts + 1, MOST_DOUBLINGS);
      inbox.pause(ThreadLocalRandom.current().nextLong(2L << conflicts));
    }
    lastWrite = Inbox.millis();
    return result.succeeded();
  }

  private static Map<Long, Boolean> answers(List<Long> asks, boolean answer) {
    return asks.stream().collect(Collectors.toMap(id -> id, id -> answer));
  }
}
