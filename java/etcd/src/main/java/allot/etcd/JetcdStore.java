package allot.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.agent.pool.Store;
import allot.core.Text;
import allot.core.pool.Entry;
import allot.core.pool.Transaction;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.Watch;
import io.etcd.jetcd.kv.GetResponse;
import io.etcd.jetcd.kv.TxnResponse;
import io.etcd.jetcd.op.Cmp;
import io.etcd.jetcd.op.CmpTarget;
import io.etcd.jetcd.op.Op;
import io.etcd.jetcd.options.DeleteOption;
import io.etcd.jetcd.options.GetOption;
import io.etcd.jetcd.options.PutOption;
import io.etcd.jetcd.options.WatchOption;
import io.etcd.jetcd.watch.WatchEvent;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;

/** Translates between the pool's values and jetcd's. */
final class JetcdStore implements Store {
  private static final GetOption KEYS_ONLY = GetOption.builder().withKeysOnly(true).build();

  private final Client client;
  private final Duration patience;

  JetcdStore(Client client, Duration patience) {
    this.client = client;
    this.patience = patience;
  }

  @Override
  public Snapshot readAll(String prefix) throws IOException {
    GetOption all = GetOption.builder().isPrefix(true).build();
    GetResponse found = call(() -> client.getKVClient().get(bytes(prefix), all));
    return new Snapshot(
        found.getHeader().getRevision(), found.getKvs().stream().map(JetcdStore::entry).toList());
  }

  @Override
  public Entry read(String key) throws IOException {
    List<KeyValue> found = call(() -> client.getKVClient().get(bytes(key))).getKvs();
    return found.isEmpty() ? new Entry(key, null, 0, 0) : entry(found.get(0));
  }

  @Override
  public Result commit(Transaction transaction) throws IOException {
    Cmp[] tests = transaction.conditions().stream().map(JetcdStore::test).toArray(Cmp[]::new);
    Op[] writes = transaction.changes().stream().map(JetcdStore::write).toArray(Op[]::new);
    Op[] reads =
        transaction.conditions().stream()
            .map(Transaction.Condition::key)
            .distinct()
            .map(key -> Op.get(bytes(key), KEYS_ONLY))
            .toArray(Op[]::new);
    TxnResponse response =
        call(() -> client.getKVClient().txn().If(tests).Then(writes).Else(reads).commit());
    if (response.isSucceeded()) {
      return new Result(true, response.getHeader().getRevision());
    }
    return new Result(
        false,
        response.getGetResponses().stream()
            .flatMap(read -> read.getKvs().stream())
            .mapToLong(KeyValue::getModRevision)
            .max()
            .orElse(0));
  }

  private static Cmp test(Transaction.Condition condition) {
    ByteSequence key = bytes(condition.key());
    if (condition instanceof Transaction.Unchanged unchanged) {
      return new Cmp(key, Cmp.Op.EQUAL, CmpTarget.modRevision(unchanged.revision()));
    }
    if (condition instanceof Transaction.VersionAtMost most) {
      return new Cmp(key, Cmp.Op.LESS, CmpTarget.version(most.version() + 1));
    }
    return new Cmp(
        key, Cmp.Op.EQUAL, CmpTarget.value(bytes(((Transaction.Holds) condition).value())));
  }

  private static Op write(Transaction.Change change) {
    ByteSequence key = bytes(change.key());
    return change.value() == null
        ? Op.delete(key, DeleteOption.DEFAULT)
        : Op.put(
            key, bytes(change.value()), PutOption.builder().withLeaseId(change.lease()).build());
  }

  @Override
  public void watch(
      String prefix, long after, Consumer<List<Entry>> changes, Consumer<String> broken) {
    // Without a leader, a member that is cut off from the rest would look merely quiet.
    WatchOption option =
        WatchOption.builder()
            .isPrefix(true)
            .withRevision(after + 1)
            .withRequireLeader(true)
            .build();
    Watch.Listener listener =
        Watch.listener(
            response -> changes.accept(response.getEvents().stream().map(this::change).toList()),
            error -> broken.accept(causeOf(error)),
            () -> broken.accept("it ended the watch"));
    client.getWatchClient().watch(bytes(prefix), option, listener);
  }

  private Entry change(WatchEvent event) {
    Entry entry = entry(event.getKeyValue());
    return event.getEventType() == WatchEvent.EventType.DELETE
        ? new Entry(entry.key(), null, entry.revision(), 0)
        : entry;
  }

  @Override
  public long lease(long seconds) throws IOException {
    return call(() -> client.getLeaseClient().grant(seconds)).getID();
  }

  @Override
  public void renew(long lease) throws IOException {
    if (call(() -> client.getLeaseClient().keepAliveOnce(lease)).getTTL() <= 0) {
      throw new IOException("this machine's lease has run out");
    }
  }

  @Override
  public void revoke(long lease) throws IOException {
    call(() -> client.getLeaseClient().revoke(lease));
  }

  @Override
  public void close() {
    client.close();
  }

  /** jetcd throws at once if another thread has closed the connection. */
  private <T> T call(Supplier<CompletableFuture<T>> request) throws IOException {
    try {
      return request.get().get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw new IOException("no answer in " + patience.toSeconds() + " s", e);
    } catch (ExecutionException | RuntimeException e) {
      String cause = causeOf(e);
      throw cause.contains("database space exceeded")
          ? new FullException(e)
          : new IOException(cause, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
  }

  /** The innermost message is the one that names the cause. */
  private static String causeOf(Throwable error) {
    String message = error.toString();
    boolean tls = false;
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      message = Objects.requireNonNullElse(cause.getMessage(), message);
      tls |= cause instanceof SSLException;
    }
    String first = Text.printable(message.lines().findFirst().orElse(""));
    if (first.contains("Network closed")) {
      // All that a client learns when it speaks plain HTTP to a port that wants TLS.
      return "it closed the connection; if it uses TLS, check the POOL_ETCD_*_FILE knobs";
    }
    return tls ? first + "; check the POOL_ETCD_*_FILE knobs against etcd's certificates" : first;
  }

  private static Entry entry(KeyValue stored) {
    return new Entry(
        stored.getKey().toString(UTF_8),
        stored.getValue().toString(UTF_8),
        stored.getModRevision(),
        stored.getVersion());
  }

  private static ByteSequence bytes(String text) {
    return ByteSequence.from(text, UTF_8);
  }
}
