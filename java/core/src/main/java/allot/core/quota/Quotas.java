package allot.core.quota;

import allot.core.ByName;
import allot.core.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What the configuration says of groups and caps. Amounts are in thousandths.
 *
 * @param groups by name, in any letter case
 * @param caps those that a knob gives to one meter, but for the groups' quotas of SLOT_WEIGHT
 * @param userCaps by resource, for every user who has none of their own
 * @param defaultLimits by set, for concurrency limits that have no knob; the empty name covers all
 */
public record Quotas(
    SortedMap<String, Group> groups,
    Map<Meter, Long> caps,
    SortedMap<String, Long> userCaps,
    SortedMap<String, Long> defaultLimits) {
  private static final Pattern NOT_IN_A_KNOB = Pattern.compile("[^\\w.]");

  public Quotas {
    groups = ByName.copyOf(groups);
    caps = Map.copyOf(caps);
    userCaps = ByName.copyOf(userCaps);
    defaultLimits = ByName.copyOf(defaultLimits);
  }

  /** How a knob spells a group or a user, since a knob's name cannot hold such as - or @. */
  public static String inKnob(String name) {
    return NOT_IN_A_KNOB.matcher(name).replaceAll("_");
  }

  /** The entries of the groups' lists, and the users whose knobs surely spell their names. */
  public List<String> listedAccounts() {
    Set<String> entries = new TreeSet<>();
    groups.values().forEach(group -> entries.addAll(group.members()));
    usersInKnobs().stream().filter(user -> user.matches("[a-z][^_]*")).forEach(entries::add);
    return List.copyOf(entries);
  }

  /** A warning for each knob of one user that several of these users would get. */
  public List<String> clashes(Collection<String> users) {
    Set<String> named = usersInKnobs();
    SortedMap<String, SortedSet<String>> byKnob = new TreeMap<>();
    for (String user : users) {
      byKnob.computeIfAbsent(userInKnob(user), knob -> new TreeSet<>()).add(user);
    }
    List<String> warnings = new ArrayList<>();
    byKnob.forEach(
        (knob, names) -> {
          if (names.size() > 1 && named.contains(knob)) {
            String clash = "USER_*_QUOTA_" + knob + " names each of " + String.join(" and ", names);
            warnings.add(
                Text.printable(clash)
                    + "; to give them different quotas, list each in a group of its own");
          }
        });
    return warnings;
  }

  private Set<String> usersInKnobs() {
    return caps.keySet().stream()
        .filter(meter -> meter.kind() == Meter.Kind.USER)
        .map(Meter::holder)
        .collect(Collectors.toSet());
  }

  /** A knob's name has no letter case, so it is kept in lower case. */
  static String userInKnob(String user) {
    return inKnob(user).toLowerCase(Locale.ROOT);
  }

  /** Whether a user's name or Unix groups decide which caps hold. */
  boolean goByAccount() {
    return !userCaps.isEmpty()
        || !usersInKnobs().isEmpty()
        || groups.values().stream().anyMatch(group -> !group.members().isEmpty());
  }

  boolean isEmpty() {
    return groups.isEmpty() && caps.isEmpty() && userCaps.isEmpty() && defaultLimits.isEmpty();
  }

  /** The meters that knobs name, and every group's SLOT_WEIGHT, whether or not that is capped. */
  public SortedSet<Meter> namedMeters() {
    SortedSet<Meter> meters = new TreeSet<>(caps.keySet());
    groups.values().forEach(group -> meters.add(group.meter(Meter.WEIGHT)));
    return meters;
  }

  /** The meters that stand for the default caps of users and concurrency limits. */
  public List<Meter> defaultMeters() {
    List<Meter> meters = new ArrayList<>();
    userCaps.keySet().forEach(name -> meters.add(new Meter(Meter.Kind.USER, Meter.ANY, name)));
    for (String set : defaultLimits.keySet()) {
      String holder = set.isEmpty() ? Meter.ANY : set + "." + Meter.ANY;
      meters.add(new Meter(Meter.Kind.LIMIT, holder, Meter.COUNT));
    }
    return meters;
  }

  /** The groups that a job of this one is in, itself first. */
  public List<Group> around(String name) {
    List<Group> found = new ArrayList<>(2);
    for (String each : Group.lineage(name)) {
      Group group = groups.get(each);
      if (group != null) {
        found.add(group);
      }
    }
    return found;
  }

  /**
   * The hard cap on a meter.
   *
   * @param totalWeight what dynamic quotas are fractions of
   */
  public OptionalLong capOf(Meter meter, long totalWeight) {
    Long cap = caps.get(meter);
    if (cap == null && meter.kind() == Meter.Kind.USER) {
      Meter named = new Meter(meter.kind(), userInKnob(meter.holder()), meter.resource());
      cap = caps.getOrDefault(named, userCaps.get(meter.resource()));
    } else if (cap == null && meter.kind() == Meter.Kind.LIMIT) {
      String set = meter.holder().substring(0, Math.max(0, meter.holder().indexOf('.')));
      cap = defaultLimits.getOrDefault(set, defaultLimits.get(""));
    } else if (meter.kind() == Meter.Kind.GROUP && meter.resource().equals(Meter.WEIGHT)) {
      Group group = groups.get(meter.holder());
      return group == null || group.acceptsSurplus()
          ? OptionalLong.empty()
          : quotaOf(group, totalWeight);
    }
    return cap == null ? OptionalLong.empty() : OptionalLong.of(cap);
  }

  /** A group's quota of SLOT_WEIGHT, whether or not it may be passed. */
  public OptionalLong quotaOf(Group group, long totalWeight) {
    if (group.quota().isPresent() || group.fraction().isEmpty()) {
      return group.quota();
    }
    Optional<Group> parent = parentOf(group);
    long left = sizeOf(parent, totalWeight);
    double fractions = 0;
    for (Group sibling : groups.values()) {
      if (parentOf(sibling).equals(parent)) {
        left -= sibling.quota().orElse(0);
        fractions += sibling.quota().isEmpty() ? sibling.fraction().orElse(0) : 0;
      }
    }
    double part = group.fraction().getAsDouble() / Math.max(1, fractions);
    return OptionalLong.of(Math.round(Math.max(0, left) * part));
  }

  private long sizeOf(Optional<Group> group, long totalWeight) {
    return group.isEmpty()
        ? totalWeight
        : quotaOf(group.get(), totalWeight)
            .orElseGet(() -> sizeOf(parentOf(group.get()), totalWeight));
  }

  private Optional<Group> parentOf(Group group) {
    int dot = group.name().lastIndexOf('.');
    return dot < 0 ? Optional.empty() : around(group.name().substring(0, dot)).stream().findFirst();
  }
}
