package allot.core.machine;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** Immutable maps whose keys are resource names, which ignore letter case. */
final class ByName {
  private ByName() {}

  static <V> Map<String, V> copyOf(Map<String, V> entries) {
    Map<String, V> copy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    copy.putAll(entries);
    return Collections.unmodifiableMap(copy);
  }
}
