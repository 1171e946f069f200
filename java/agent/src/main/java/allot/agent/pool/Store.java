package allot.agent.pool;

import allot.core.pool.Entry;
import allot.core.pool.PoolSettings;
import allot.core.pool.Transaction;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * One connection to one of etcd's endpoints. Every call blocks, for a limited time, and may come
 * from any thread. A write that throws may have been made, or may yet be.
 */
public interface Store extends Closeable {
  /** Makes connections. The one that uses jetcd is found by {@link EtcdLibrary}. */
  interface Connector {
    Store connect(String endpoint, PoolSettings.Tls tls, Duration timeout) throws IOException;
  }

  /** etcd has reached its quota of space, and refuses every write until that is cleared. */
  final class FullException extends IOException {
    public FullException(Throwable cause) {
      super(
          "etcd's database is full; run `etcdctl compact REVISION`, `etcdctl defrag --cluster` and"
              + " `etcdctl alarm disarm`, and give etcd --auto-compaction-retention",
          cause);
    }
  }

  /** Some keys, as they stood at a revision. */
  record Snapshot(long revision, List<Entry> entries) {}

  /**
   * What became of a transaction.
   *
   * @param revision its own if it succeeded; if not, the latest change to a key that it tested
   */
  record Result(boolean succeeded, long revision) {}

  /** Every key that starts with this. */
  Snapshot readAll(String prefix) throws IOException;

  /** An absent key has no value, and revision 0. */
  Entry read(String key) throws IOException;

  Result commit(Transaction transaction) throws IOException;

  /**
   * Reports every change after a revision, in order, until the connection is closed.
   *
   * @param broken hears why, if a change may have been missed; nothing after that can be trusted
   */
  void watch(String prefix, long after, Consumer<List<Entry>> changes, Consumer<String> broken);

  long lease(long seconds) throws IOException;

  /** Throws if the lease has run out. */
  void renew(long lease) throws IOException;

  void revoke(long lease) throws IOException;

  @Override
  void close();
}
