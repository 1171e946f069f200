package allot.core.pool;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The writes that a machine makes for the pool as a whole. */
public final class PoolMaintenance {
  /** etcd takes 128 conditions in a transaction. */
  private static final int MOST_KEYS = 100;

  private PoolMaintenance() {}

  /**
   * Deletes the guards of meters that nobody is charged on. A charge that is raised first changes
   * the guard, and so fails this transaction. An agent of protocol 1 could take a new guard for the
   * old one, so nothing is deleted while the pool has one.
   *
   * @param self only the first of the machines that are present does it
   * @param idleSince guards written after this revision are kept
   */
  public static Optional<Transaction> deleteGuards(PoolView view, String self, long idleSince) {
    Optional<String> first = view.machines().stream().filter(view::isPresent).findFirst();
    if (!view.isUpgraded() || !first.equals(Optional.of(self))) {
      return Optional.empty();
    }
    Set<String> charged = new HashSet<>();
    view.holdings().values().forEach(each -> charged.addAll(each.charged().keySet()));
    List<Transaction.Condition> conditions = new ArrayList<>();
    List<Transaction.Change> changes = new ArrayList<>();
    for (Map.Entry<String, Guard> guard : view.guards().entrySet()) {
      long revision = guard.getValue().revision();
      if (revision <= idleSince
          && !charged.contains(guard.getKey())
          && changes.size() < MOST_KEYS) {
        String key = view.keys().guard(guard.getKey());
        conditions.add(new Transaction.Unchanged(key, revision));
        changes.add(Transaction.Change.delete(key));
      }
    }
    return changes.isEmpty() ? Optional.empty() : Optional.of(new Transaction(conditions, changes));
  }

  /** Puts back the holdings of each machine that has not reported since etcd lost its data. */
  public static List<Transaction> restore(PoolView lost, PoolView view) {
    List<Transaction> writes = new ArrayList<>();
    for (Map.Entry<String, Holdings> entry : lost.holdings().entrySet()) {
      if (view.writtenAt(entry.getKey()) == 0) {
        String key = view.keys().holdings(entry.getKey());
        Transaction.Change put = Transaction.Change.put(key, entry.getValue().text());
        writes.add(Transaction.of(new Transaction.Unchanged(key, 0), put));
      }
    }
    return writes;
  }
}
