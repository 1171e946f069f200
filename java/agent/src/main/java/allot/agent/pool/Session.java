package allot.agent.pool;

import allot.core.pool.Caps;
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
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The bookkeeper's work on one connection: read the pool, follow it through a watch, and settle.
 * Nothing of the view is carried over from the last session, so compaction and restarts cost a
 * read.
 */
final class Session {
  private static final long LONGEST_BEAT_MILLIS = 5000;

  /** How long charges on meters with no cap gather before they are written. */
  private static final long GATHER_MILLIS = 1000;

  private static final int MOST_DOUBLINGS = 6;

  /** A checkpoint's revision after a loss, so that a restart does not cut the wait short. */
  private static final long LOST = Long.MAX_VALUE;

  /** What outlasts a connection. */
  static final class Memory {
    private final PoolSettings settings;
    private final String identity;
    private final String run = UUID.randomUUID().toString();
    private final ChargeSynchronizer.Listener listener;
    private final Map<Long, Boolean> answered = new HashMap<>();
    private long lastWritten;
    private long distrustUntil = Long.MIN_VALUE;

    /** The last session's view, and the one from before etcd lost its data. */
    private @Nullable PoolView lastView;

    private @Nullable PoolView lostView;
    private volatile Checkpoint checkpoint;
    private volatile ChargeSynchronizer.News told;

    /** The endpoints to try before a new agent goes by the caps of its checkpoint. */
    private int untried;

    Memory(
        PoolSettings settings,
        String identity,
        Checkpoint checkpoint,
        ChargeSynchronizer.Listener listener) {
      this.settings = settings;
      this.identity = identity;
      this.checkpoint = checkpoint;
      this.listener = listener;
      this.untried = settings.endpoints().size();
      this.told = connecting(checkpoint);
    }

    Checkpoint checkpoint() {
      return checkpoint;
    }

    String outage() {
      return Objects.requireNonNullElse(told.outage(), CONNECTING);
    }

    /** The caps that were last seen stay in force. */
    void lose(String why) {
      RemoteState last =
          --untried == 0 ? RemoteState.NONE.under(checkpoint.caps()) : told.outlook();
      tell(new ChargeSynchronizer.News(last, false, why, Map.of()));
    }

    /** Says what a session has read from etcd. */
    private void report(ChargeSynchronizer.News news) {
      untried = 0;
      tell(news);
    }

    private void tell(ChargeSynchronizer.News news) {
      answered.putAll(news.answers());
      if (!news.equals(told)) {
        told = new ChargeSynchronizer.News(news.outlook(), news.member(), news.outage(), Map.of());
        listener.news().accept(news);
      }
    }
  }

  static final String CONNECTING = "the agent is still connecting to etcd";

  /** How a new agent stands: any job may be under a cap that it has yet to hear of. */
  static ChargeSynchronizer.News connecting(Checkpoint checkpoint) {
    RemoteState unheard = RemoteState.NONE.under(checkpoint.caps()).under(Caps.UNKNOWN);
    return new ChargeSynchronizer.News(unheard, false, CONNECTING, Map.of());
  }

  private final Store store;
  private final Inbox inbox;
  private final Memory memory;
  private final long patienceMillis;
  private final Member self;
  private final PoolView view;
  private final Queue<List<Entry>> changes = new ConcurrentLinkedQueue<>();
  private final List<Entry> orders = new ArrayList<>();
  private volatile @Nullable String broken;
  private @Nullable LongFunction<LocalState> source;
  private @Nullable LocalState standing;
  private long weightBeside;
  private boolean joined;
  private int conflicts;
  private long lastWrite = Inbox.millis();

  /** Guards that were last written by this revision have been idle for a period. */
  private long sweptAt;

  private long nextSweep = Inbox.millis();

  /** The view is out of date until it has reached this revision. */
  private long awaited;

  Session(Store store, Inbox inbox, Memory memory, Duration patience) throws IOException {
    this.store = store;
    this.inbox = inbox;
    this.memory = memory;
    this.patienceMillis = patience.toMillis();
    PoolSettings settings = memory.settings;
    Store.Snapshot all = store.readAll(settings.keys().watched());
    view = new PoolView(settings.keys(), all.revision(), all.entries());
    noticeLoss();
    long lease = store.lease(settings.silentAfterSeconds());
    self = new Member(settings.name(), memory.identity, memory.run, lease);
    noteOrders(all.entries());
  }

  private void noticeLoss() {
    PoolView last = memory.lastView;
    memory.lastView = view;
    boolean wentBack = last != null && view.revision() < last.revision();
    if (wentBack && memory.lostView == null) {
      memory.lostView = last;
    }
    boolean afterLoss = memory.checkpoint.revision() == LOST && memory.lastWritten > 0;
    long expected = afterLoss ? memory.lastWritten : memory.checkpoint.revision();
    if (wentBack || view.writtenAt(memory.settings.name()) < expected) {
      // If etcd has lost this machine's charges, it may have lost the others' too.
      memory.distrustUntil = Inbox.millis() + silenceMillis();
      memory.checkpoint = new Checkpoint(LOST, memory.checkpoint.caps());
    }
  }

  private long silenceMillis() {
    return memory.settings.silentAfterSeconds() * 1000;
  }

  /** Returns once the inbox has been closed. */
  void serve() throws IOException {
    store.watch(
        view.keys().watched(),
        view.revision(),
        batch -> {
          changes.add(batch);
          inbox.ring();
        },
        why -> {
          broken = why;
          inbox.ring();
        });
    long beat = Math.min(LONGEST_BEAT_MILLIS, silenceMillis() / 3);
    long nextBeat = Inbox.millis() + beat;
    while (true) {
      boolean leaving = inbox.isClosed();
      if (Inbox.millis() >= nextBeat) {
        store.renew(self.lease());
        nextBeat = Inbox.millis() + beat;
      }
      long due = catchUp() && keepUp() ? settle(leaving) : lastWrite + patienceMillis;
      if (leaving && due == Long.MAX_VALUE) {
        store.revoke(self.lease());
        return;
      }
      inbox.awaitUntil(Math.min(due, nextBeat));
    }
  }

  /** Returns whether the view has all that the last transaction showed to have happened. */
  private boolean catchUp() throws IOException {
    for (List<Entry> batch = changes.poll(); batch != null; batch = changes.poll()) {
      view.apply(batch);
      noteOrders(batch);
    }
    String why = broken;
    if (why != null) {
      throw new IOException(why);
    }
    if (view.revision() < awaited && Inbox.millis() >= lastWrite + patienceMillis) {
      throw new IOException("it has stopped reporting changes");
    }
    return view.revision() >= awaited;
  }

  /**
   * Does the pool's {@link PoolMaintenance}, and returns whether the view still has all that
   * matters.
   */
  private boolean keepUp() throws IOException {
    PoolView lost = memory.lostView;
    // By half time the machines that are not silent have reported for themselves.
    if (lost != null && Inbox.millis() >= memory.distrustUntil - silenceMillis() / 2) {
      for (Transaction write : PoolMaintenance.restore(lost, view)) {
        awaited = Math.max(awaited, store.commit(write).revision());
        lastWrite = Inbox.millis();
      }
      memory.lostView = null;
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

  private void noteOrders(List<Entry> entries) {
    String folder = view.keys().order(self.name(), "");
    for (Entry entry : entries) {
      if (entry.version() == 1 && entry.key().startsWith(folder)) {
        orders.add(entry);
      }
    }
  }

  /** Makes at most one transaction, and returns when to come again if nothing happens first. */
  private long settle(boolean leaving) throws IOException {
    LocalState now = currentStanding();
    boolean trusted = Inbox.millis() >= memory.distrustUntil;
    RemoteState outlook = RemoteState.of(view, self.name(), now);
    if (trusted) {
      long revision = memory.lastWritten > 0 ? memory.lastWritten : memory.checkpoint.revision();
      memory.checkpoint = new Checkpoint(revision, outlook.caps());
    } else {
      outlook = outlook.under(memory.checkpoint.caps());
    }
    Optional<String> rival = self.rival(view, memory.lastWritten > 0);
    if (rival.isPresent()) {
      joined = false;
      orders.clear();
      memory.report(new ChargeSynchronizer.News(outlook, false, rival.get(), Map.of()));
      return Long.MAX_VALUE;
    }
    String outage = outlook.fault();
    if (outage == null && !trusted) {
      outage = "etcd had lost this machine's charges, so the others have time to report theirs";
    }
    Map<Long, Boolean> closed = new HashMap<>(memory.answered);
    if (outage != null || !joined) {
      now.asks().forEach(ask -> closed.putIfAbsent(ask.id(), false));
    }
    ChargeUpdate settlement = ChargeUpdate.of(view, self, now, outlook, closed);
    if (joined) {
      memory.report(
          new ChargeSynchronizer.News(outlook, true, outage, answers(settlement.refused(), false)));
      orders.forEach(memory.listener.orders());
      orders.clear();
    }
    Transaction transaction = settlement.transaction();
    if (transaction == null) {
      joined = true;
      return Long.MAX_VALUE;
    }
    if (!settlement.urgent() && !leaving && Inbox.millis() < lastWrite + GATHER_MILLIS) {
      return lastWrite + GATHER_MILLIS;
    }
    if (commit(transaction)) {
      joined = true;
      memory.report(
          new ChargeSynchronizer.News(outlook, true, outage, answers(settlement.granted(), true)));
    }
    return Long.MIN_VALUE / 2;
  }

  private LocalState currentStanding() {
    LongFunction<LocalState> latest = inbox.standing();
    long weight = view.weightBeside(self.name());
    if (standing == null || !latest.equals(source) || weight != weightBeside) {
      weightBeside = weight;
      source = latest;
      standing = latest.apply(weight);
      memory
          .answered
          .keySet()
          .retainAll(standing.asks().stream().map(LocalState.Ask::id).collect(Collectors.toSet()));
    }
    return standing;
  }

  private boolean commit(Transaction transaction) throws IOException {
    Store.Result result = store.commit(transaction);
    awaited = Math.max(result.revision(), view.revision() + 1);
    if (result.succeeded()) {
      memory.lastWritten = result.revision();
      if (memory.checkpoint.revision() != LOST) {
        memory.checkpoint = new Checkpoint(result.revision(), memory.checkpoint.caps());
      }
      conflicts = 0;
    } else {
      // Someone else has won. Those who lost must not all try again together.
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
