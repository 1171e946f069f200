package allot.core.pool;

import allot.core.quota.Meter;
import allot.core.quota.RemoteUsage;
import allot.core.resource.Amounts;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** Tables of caps by meter key, in which a default stands for the meters that are not listed. */
public final class Caps {
  /** Covers every job, since each is charged for CPUs or, inside another, for limits. */
  public static final Map<String, Long> UNKNOWN =
      Map.of(
          new Meter(Meter.Kind.USER, Meter.ANY, Amounts.CPUS).key(), RemoteUsage.UNKNOWN_CAP,
          new Meter(Meter.Kind.LIMIT, Meter.ANY, Meter.COUNT).key(), RemoteUsage.UNKNOWN_CAP);

  private Caps() {}

  /** One table that gives each meter the lowest cap that any of these gives it. */
  public static Map<String, Long> lowest(Collection<Map<String, Long>> tables) {
    Set<String> meters = new HashSet<>();
    tables.forEach(table -> meters.addAll(table.keySet()));
    Map<String, Long> lowest = new HashMap<>();
    for (String meter : meters) {
      List<String> keys = coveredBy(meter);
      for (Map<String, Long> table : tables) {
        first(table, keys).ifPresent(cap -> lowest.merge(meter, cap, Math::min));
      }
    }
    return lowest;
  }

  static OptionalLong of(Map<String, Long> table, String meter) {
    Long cap = table.get(meter);
    return cap == null ? first(table, coveredBy(meter)) : OptionalLong.of(cap);
  }

  static boolean isDefault(String meter) {
    return Meter.parse(meter).filter(Meter::isDefault).isPresent();
  }

  private static List<String> coveredBy(String meter) {
    return Meter.parse(meter)
        .map(parsed -> parsed.coveredBy().stream().map(Meter::key).toList())
        .orElse(List.of(meter));
  }

  private static OptionalLong first(Map<String, Long> table, List<String> keys) {
    for (String key : keys) {
      Long cap = table.get(key);
      if (cap != null) {
        return OptionalLong.of(cap);
      }
    }
    return OptionalLong.empty();
  }
}
