package allot.agent.pool;

import allot.core.pool.Checkpoint;
import allot.core.pool.Entry;
import allot.core.pool.LocalState;
import allot.core.pool.PoolSettings;
import allot.core.pool.RemoteState;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that keeps one machine's holdings in etcd true to its books, and answers its asks. At
 * any failure it drops the connection and begins a new {@link Session} at the next endpoint.
 */
public final class ChargeSynchronizer implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(ChargeSynchronizer.class);
  private static final long LONGEST_CALL_SECONDS = 10;
  private static final long SHORTEST_PAUSE_MILLIS = 100;
  private static final long LONGEST_PAUSE_MILLIS = 3000;
  private static final long FAREWELL_MILLIS = 2000;

  /**
   * How the pool stands.
   *
   * @param member whether this agent is connected, and holds its name
   * @param outage why nothing can be granted, if nothing can; no ask is answered meanwhile
   * @param answers to asks, by their ids
   */
  public record News(
      RemoteState outlook, boolean member, @Nullable String outage, Map<Long, Boolean> answers) {}

  /** Both are called on the bookkeeper's thread. */
  public record Listener(Consumer<News> news, Consumer<Entry> orders) {}

  private final PoolSettings settings;
  private final Store.Connector connector;
  private final Session.Memory memory;
  private final Inbox inbox;
  private final Thread thread = new Thread(this::run, "allot-pool");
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
    this.memory = new Session.Memory(settings, identity, checkpoint, listener);
    thread.setDaemon(true);
  }

  public void start() {
    thread.start();
  }

  /**
   * Replaces what was said before. The standing is worked out on the bookkeeper's thread, from the
   * weight of the other machines, on which dynamic quotas depend.
   */
  public void update(LongFunction<LocalState> standing) {
    inbox.put(standing);
  }

  Checkpoint checkpoint() {
    return memory.checkpoint();
  }

  boolean isConnected() {
    return connected != null;
  }

  /** The connection, for others to share. */
  Store store() throws IOException {
    Store store = connected;
    if (store == null) {
      throw new IOException(memory.outage());
    }
    return store;
  }

  private void run() {
    Duration patience =
        Duration.ofSeconds(Math.min(LONGEST_CALL_SECONDS, settings.silentAfterSeconds()));
    List<String> endpoints = settings.endpoints();
    int next = ThreadLocalRandom.current().nextInt(endpoints.size());
    long pause = SHORTEST_PAUSE_MILLIS;
    while (!inbox.isClosed()) {
      String endpoint = endpoints.get(next);
      next = (next + 1) % endpoints.size();
      long began = Inbox.millis();
      try (Store store = connector.connect(endpoint, settings.tls(), patience)) {
        Session session = new Session(store, inbox, memory, patience);
        connected = store;
        session.serve();
      } catch (Store.FullException e) {
        memory.lose(String.valueOf(e.getMessage()));
      } catch (IOException e) {
        memory.lose("etcd at " + endpoint + " cannot be reached: " + e.getMessage());
      } catch (RuntimeException | LinkageError e) {
        LOG.error("the pool's bookkeeping met a bug", e);
        memory.lose("the agent met a bug, of which its log has more: " + e);
      }
      connected = null;
      boolean lasted = Inbox.millis() - began > 2 * patience.toMillis();
      pause = lasted ? SHORTEST_PAUSE_MILLIS : Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
      // At random, so that a pool does not come back all at once.
      inbox.pause(ThreadLocalRandom.current().nextLong(pause / 2, pause));
    }
  }

  /** Reports the last standing and says goodbye, if etcd answers soon. */
  @Override
  public void close() {
    inbox.close();
    try {
      thread.join(FAREWELL_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
