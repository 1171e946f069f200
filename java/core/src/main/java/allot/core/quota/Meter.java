package allot.core.quota;

import allot.classad.Value;
import allot.core.resource.Amounts;
import allot.core.resource.Gpus;
import allot.core.resource.Quantities;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thing that jobs are charged to, such as a group's memory. Its amounts are in thousandths of
 * the resource's unit. Only a user's name has letter case.
 */
public final class Meter implements Comparable<Meter> {
  /** The resource of HTCondor's quotas and of fair share. */
  public static final String WEIGHT = "SlotWeight";

  /** The resource of a concurrency limit. */
  public static final String COUNT = "Count";

  public static final long UNIT = 1000;

  /** The holder under which a pool keeps a default cap. */
  public static final String ANY = "*";

  /** Whose meter it is. */
  public enum Kind {
    GROUP,
    USER,
    LIMIT
  }

  private final Kind kind;
  private final String holder;
  private final String resource;
  private final String key;

  public Meter(Kind kind, String holder, String resource) {
    this.kind = kind;
    this.holder = holder;
    this.resource = resource;
    String name = kind == Kind.USER ? holder : lower(holder);
    this.key = lower(kind.name()) + "/" + name + "/" + lower(resource);
  }

  /** The meter that has this {@link #key}, if the text is one. */
  public static Optional<Meter> parse(String key) {
    int first = key.indexOf('/');
    int last = key.lastIndexOf('/');
    for (Kind kind : Kind.values()) {
      if (first < last && key.substring(0, first).equals(lower(kind.name()))) {
        return Optional.of(
            new Meter(kind, key.substring(first + 1, last), spelling(key.substring(last + 1))));
      }
    }
    return Optional.empty();
  }

  private static String spelling(String resource) {
    return Stream.of(WEIGHT, COUNT, Amounts.CPUS, Amounts.MEMORY, Amounts.DISK, "GPUs")
        .filter(resource::equalsIgnoreCase)
        .findFirst()
        .orElse(resource);
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  public Kind kind() {
    return kind;
  }

  public String holder() {
    return holder;
  }

  public String resource() {
    return resource;
  }

  /** Such as {@code group/group_a/memory}. A pool stores it, so it never changes. */
  public String key() {
    return key;
  }

  /** The meters whose caps stand for this one's, nearest first and starting with itself. */
  public List<Meter> coveredBy() {
    List<String> holders =
        switch (kind) {
          case GROUP -> List.of(holder);
          case USER -> List.of(holder, Quotas.userInKnob(holder), ANY);
          case LIMIT -> List.of(holder, holder.substring(0, holder.indexOf('.') + 1) + ANY, ANY);
        };
    return holders.stream().distinct().map(each -> new Meter(kind, each, resource)).toList();
  }

  public boolean isDefault() {
    return holder.endsWith(ANY);
  }

  /** How a sentence names the cap: {@code the memory quota of group a}. */
  public String title() {
    if (kind == Kind.LIMIT) {
      return "the concurrency limit " + holder;
    }
    String what =
        switch (spelling(resource)) {
          case WEIGHT -> "SLOT_WEIGHT";
          case Amounts.CPUS -> "CPU";
          case Amounts.MEMORY -> "memory";
          case Amounts.DISK -> "disk";
          default -> resource;
        };
    return "the " + what + " quota of " + lower(kind.name()) + " " + holder;
  }

  /** An amount for an ad: an integer where it is whole. */
  public static Value inUnits(long thousandths) {
    return Gpus.amount(thousandths);
  }

  /** An amount of this meter as a person would write it. */
  public String format(long thousandths) {
    return thousandths % UNIT == 0
        ? Quantities.amount(resource, thousandths / UNIT)
        : Gpus.format(thousandths);
  }

  @Override
  public int compareTo(Meter other) {
    return key.compareTo(other.key);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Meter that && key.equals(that.key);
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }

  @Override
  public String toString() {
    return key;
  }
}
