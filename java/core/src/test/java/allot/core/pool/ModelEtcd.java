package allot.core.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** etcd's keys, revisions and transactions, with a log from which a watch can lag. */
final class ModelEtcd {
  static final EtcdKeys KEYS = new EtcdKeys("/allot");

  private final Map<String, Entry> entries = new HashMap<>();
  private final List<List<Entry>> log = new ArrayList<>();

  boolean commit(Transaction transaction) {
    assertThat(transaction.conditions().size()).isLessThanOrEqualTo(128);
    if (!transaction.conditions().stream().allMatch(this::holds)) {
      return false;
    }
    List<Entry> changed = new ArrayList<>();
    for (Transaction.Change change : transaction.changes()) {
      long version = get(change.key()).version() + 1;
      Entry entry = new Entry(change.key(), change.value(), log.size() + 1, version);
      entries.compute(change.key(), (key, old) -> change.value() == null ? null : entry);
      changed.add(entry);
    }
    return log.add(changed);
  }

  void write(String key, String value) {
    commit(new Transaction(List.of(), List.of(new Transaction.Change(key, value, 0))));
  }

  private Entry get(String key) {
    return entries.getOrDefault(key, new Entry(key, null, 0, 0));
  }

  private boolean holds(Transaction.Condition condition) {
    Entry entry = get(condition.key());
    if (condition instanceof Transaction.Unchanged unchanged) {
      return entry.revision() == unchanged.revision();
    }
    return condition instanceof Transaction.VersionAtMost most
        ? entry.version() <= most.version()
        : ((Transaction.Holds) condition).value().equals(entry.value());
  }

  PoolView view() {
    return new PoolView(KEYS, log.size(), List.copyOf(entries.values()));
  }

  /** Gives a view the next revision, if there is one. */
  void advance(PoolView view) {
    if (view.revision() < log.size()) {
      view.apply(log.get((int) view.revision()));
    }
  }
}
