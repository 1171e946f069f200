package allot.core;

import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Maps whose keys are names that ignore letter case, as those of resources and groups do. */
public final class ByName {
  private ByName() {}

  public static <V> SortedMap<String, V> copyOf(Map<String, V> entries) {
    return Collections.unmodifiableSortedMap(mutableCopyOf(entries));
  }

  public static <V> SortedMap<String, V> mutableCopyOf(Map<String, V> entries) {
    SortedMap<String, V> copy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    copy.putAll(entries);
    return copy;
  }
}
