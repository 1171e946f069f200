package allot.core.pool;

import allot.core.InputException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** One agent's copy of the watched keys, as they all stood at one revision. */
public final class PoolView {
  private final EtcdKeys keys;
  private final SortedMap<String, Holdings> holdings = new TreeMap<>();
  private final SortedMap<String, String> unreadable = new TreeMap<>();
  private final Map<String, Long> written = new HashMap<>();
  private final Map<String, String> presences = new HashMap<>();
  private final Map<String, Guard> guards = new HashMap<>();
  private long revision;

  public PoolView(EtcdKeys keys, long revision, List<Entry> entries) {
    this.keys = keys;
    this.revision = revision;
    apply(entries);
  }

  /** The changes are in order, and include all of each revision that they touch. */
  public void apply(List<Entry> changes) {
    for (Entry entry : changes) {
      revision = Math.max(revision, entry.revision());
      String value = entry.value();
      nameIn(keys.holdings(""), entry).ifPresent(machine -> applyHoldings(machine, entry));
      nameIn(keys.presence(""), entry)
          .ifPresent(machine -> presences.compute(machine, (name, old) -> value));
      nameIn(keys.guard(""), entry)
          .ifPresent(meter -> guards.compute(meter, (name, old) -> Guard.of(entry)));
    }
  }

  private static Optional<String> nameIn(String folder, Entry entry) {
    return entry.key().startsWith(folder)
        ? Optional.of(entry.key().substring(folder.length()))
        : Optional.empty();
  }

  private void applyHoldings(String machine, Entry entry) {
    holdings.remove(machine);
    unreadable.remove(machine);
    written.remove(machine);
    if (entry.value() != null) {
      written.put(machine, entry.revision());
      try {
        holdings.put(machine, Holdings.parse(entry.value()));
      } catch (InputException e) {
        unreadable.put(machine, String.valueOf(e.getMessage()));
      }
    }
  }

  public EtcdKeys keys() {
    return keys;
  }

  public long revision() {
    return revision;
  }

  /** Every machine that has joined and has not been forgotten. */
  public SortedSet<String> machines() {
    return new TreeSet<>(written.keySet());
  }

  /** The SLOT_WEIGHT of every other machine, silent or not. */
  public long weightBeside(String machine) {
    return holdings.values().stream().mapToLong(Holdings::weight).sum()
        - holdingsOf(machine).weight();
  }

  SortedMap<String, Holdings> holdings() {
    return holdings;
  }

  public Holdings holdingsOf(String machine) {
    return holdings.getOrDefault(machine, Holdings.NONE);
  }

  /** The revision of a machine's holdings, or 0 if it has none. */
  public long writtenAt(String machine) {
    return written.getOrDefault(machine, 0L);
  }

  public boolean isPresent(String machine) {
    return presences.containsKey(machine);
  }

  Optional<String> presenceOf(String machine) {
    return Optional.ofNullable(presences.get(machine));
  }

  /** Whether every machine, silent or not, follows the present protocol. */
  boolean isUpgraded() {
    return unreadable.isEmpty()
        && holdings.values().stream().allMatch(each -> each.protocol() >= Holdings.PROTOCOL);
  }

  Map<String, Guard> guards() {
    return guards;
  }

  Guard guardOf(String meter) {
    return guards.getOrDefault(meter, Guard.NONE);
  }

  /** By machine, why its holdings cannot be read. */
  SortedMap<String, String> unreadable() {
    return unreadable;
  }
}
