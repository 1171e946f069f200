package allot.core.submit;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.Place;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds a job's ad, and remembers where each attribute was asked for. */
final class JobAdBuilder {
  static final String REQUEST = "Request";
  static final String CPUS = "RequestCpus";
  static final String MEMORY = "RequestMemory";
  static final String DISK = "RequestDisk";
  static final String GPUS = "RequestGPUs";
  static final String REQUIREMENTS = "Requirements";
  static final String MAX_RUNTIME = "MaxRuntime";
  static final String BATCH_NAME = "JobBatchName";

  record Entry(String name, Expr value, Place place) {}

  private final Map<String, Entry> entries = new LinkedHashMap<>();

  void put(Entry entry) {
    entries.put(key(entry.name()), entry);
  }

  void put(String name, Expr value, Place place) {
    put(new Entry(name, value, place));
  }

  void put(String name, Value value, Place place) {
    put(name, Expr.of(value), place);
  }

  void putAll(JobAdBuilder stronger) {
    entries.putAll(stronger.entries);
  }

  @Nullable Entry get(String name) {
    return entries.get(key(name));
  }

  boolean hasGpus() {
    return get(GPUS) != null || get("RequestGPU") != null;
  }

  void remove(String name) {
    entries.remove(key(name));
  }

  /** A copy, so that the builder may be changed while they are read. */
  List<Entry> entries() {
    return new ArrayList<>(entries.values());
  }

  ClassAd toAd() {
    ClassAd.Builder ad = ClassAd.builder();
    for (Entry entry : entries.values()) {
      ad.put(entry.name(), entry.value());
    }
    return ad.build();
  }

  private static String key(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
