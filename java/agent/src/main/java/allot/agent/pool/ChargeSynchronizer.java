package allot.agent.pool;

import allot.core.pool.Checkpoint;
import allot.core.pool.Entry;
import allot.core.pool.LocalState;
import allot.core.pool.PoolSettings;
import allot.linux.process.Self;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that writes one machine's charges to etcd, and answers its requests for more. At any
 * failure it drops the connection and begins a new {@link Session} at the next endpoint.
 */
public final class ChargeSynchronizer implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(ChargeSynchronizer.class);
  private static final long LONGEST_CALL_SECONDS = 10;
  private static final long SHORTEST_PAUSE_MILLIS = 100;
  private static final long LONGEST_PAUSE_MILLIS = 3000;
  private static final long CLOSE_MILLIS = 2000;

  /** Both are called on the synchronizer's thread. */
  public record Listener(Consumer<PoolStatus> status, Consumer<Entry> commands) {}

  private final PoolSettings settings;
  private final Store.Connector connector;
  private final SessionState state;
  private final Inbox inbox;
  private final Thread thread = Self.daemon("allot-pool", this::run);
  private volatile @Nullable Store connected;

  public ChargeSynchronizer(
      PoolSettings settings,
      String identity,
      Checkpoint checkpoint,
      Store.Connector connector,
      LongFunction<LocalState> first,
      Listener listener) {
    this.settings = settings;
    this.connector = connector;
    this.inbox = new Inbox(first);
    this.state = new SessionState(settings, identity, checkpoint, listener);
  }

  public void start() {
    thread.start();
  }

  /**
   * Replaces the last local state. It is computed on this object's thread, from the weight of the
   * other machines, on which dynamic quotas depend.
   */
  public void update(LongFunction<LocalState> localState) {
    inbox.put(localState);
  }

  Checkpoint checkpoint() {
    return state.checkpoint;
  }

  boolean isConnected() {
    return connected != null;
  }

  /** The connection, for workers to share. */
  Directory directory() throws IOException {
    Store store = connected;
    if (store == null) {
      throw new IOException(
          Objects.requireNonNullElse(state.reported.outage(), PoolStatus.CONNECTING));
    }
    return new Directory(store, settings.keys());
  }

  private void run() {
    Duration timeout =
        Duration.ofSeconds(Math.min(LONGEST_CALL_SECONDS, settings.silentAfterSeconds()));
    List<String> endpoints = settings.endpoints();
    int next = ThreadLocalRandom.current().nextInt(endpoints.size());
    long pause = SHORTEST_PAUSE_MILLIS;
    while (!inbox.isClosed()) {
      String endpoint = endpoints.get(next);
      next = (next + 1) % endpoints.size();
      long began = Inbox.millis();
      try (Store store = connector.connect(endpoint, settings.tls(), timeout)) {
        Session session = new Session(store, inbox, state, timeout);
        connected = store;
        session.serve();
      } catch (Store.FullException e) {
        state.reportOutage(String.valueOf(e.getMessage()));
      } catch (IOException e) {
        state.reportOutage("etcd at " + endpoint + " cannot be reached: " + e.getMessage());
      } catch (RuntimeException | LinkageError e) {
        LOG.error("the pool's synchronizer met a bug", e);
        state.reportOutage("the agent met a bug, of which its log has more: " + e);
      }
      connected = null;
      boolean lasted = Inbox.millis() - began > 2 * timeout.toMillis();
      pause = lasted ? SHORTEST_PAUSE_MILLIS : Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
      // At random, so that a pool does not come back all at once.
      inbox.pause(ThreadLocalRandom.current().nextLong(pause / 2, pause));
    }
  }

  /** Writes the last local state and revokes the lease, if etcd answers soon. */
  @Override
  public void close() {
    inbox.close();
    try {
      thread.join(CLOSE_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
