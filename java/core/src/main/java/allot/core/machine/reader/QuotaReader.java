package allot.core.machine.reader;

import allot.classad.Value;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Definition;
import allot.core.config.Words;
import allot.core.knob.Knob;
import allot.core.knob.KnobName;
import allot.core.machine.Ordering;
import allot.core.quota.Charges;
import allot.core.quota.Group;
import allot.core.quota.MemberList;
import allot.core.quota.Meter;
import allot.core.quota.Quotas;
import allot.core.resource.Amounts;
import allot.core.submit.Sizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Reads groups, caps, concurrency limits and the order of service. A group exists if any group knob
 * names it.
 */
final class QuotaReader {
  static final int MAX_GROUPS = 1000;
  private static final int MAX_DEPTH = 8;
  private static final int MAX_PART = 64;
  private static final String LIMIT = "_LIMIT";

  /** The negotiator's knobs that only look like some group's quota. */
  private static final List<String> LOOKALIKES =
      List.of("GROUP_QUOTA_ROUND_ROBIN_RATE", "GROUP_QUOTA_MAX_ALLOCATION_ROUNDS");

  private final Knobs knobs;
  private final Set<String> resources;
  private final Map<Meter, Long> caps = new HashMap<>();

  private QuotaReader(Knobs knobs, Amounts totals) {
    this.knobs = knobs;
    this.resources = totals.names();
  }

  static Quotas read(Knobs knobs, Amounts totals) throws InputException {
    QuotaReader reader = new QuotaReader(knobs, totals);
    SortedMap<String, Group> groups = new TreeMap<>();
    for (String name : reader.groupNames()) {
      groups.put(name, reader.group(name));
    }
    SortedMap<String, Long> userCaps = reader.readUsers();
    SortedMap<String, Long> defaultLimits = reader.readLimits();
    return new Quotas(groups, reader.caps, userCaps, defaultLimits);
  }

  static Ordering ordering(Knobs knobs) throws InputException {
    boolean shortestFirst = knobs.isFirstChoice(Knob.BACKFILL_ORDER, "shortest", "arrival");
    boolean fairShare = knobs.truth(Knob.FAIR_SHARE);
    return new Ordering(
        fairShare,
        knobs.truth(Knob.FAIR_SHARE_GUESS_RUNTIME) && fairShare,
        knobs.truth(Knob.FAIR_SHARE_TAKES_RESERVATION) && fairShare,
        knobs.seconds(Knob.PRIORITY_HALFLIFE, 1),
        knobs.seconds(Knob.FAIR_SHARE_MAX_WAIT, 0),
        shortestFirst,
        knobs.seconds(Knob.BACKFILL_SHORT_JOB, 0));
  }

  private SortedSet<String> groupNames() throws InputException {
    SortedSet<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : knobs.list(Knob.GROUP_NAMES)) {
      names.add(checked(name, Knob.GROUP_NAMES));
    }
    Set<String> listed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : names) {
      if (!listed.add(Quotas.inKnob(name))) {
        knobs.warn(
            Knob.GROUP_NAMES,
            "two groups are both written %s in a knob, and so get the same quotas and members; rename one"
                .formatted(Quotas.inKnob(name)));
      }
    }
    List<String> prefixes =
        new ArrayList<>(
            List.of(
                Knob.GROUP_QUOTA_DYNAMIC.stem(),
                Knob.GROUP_QUOTA.stem(),
                Knob.SURPLUS_OF_GROUP.stem(),
                Knob.AUTOREGROUP_OF_GROUP.stem(),
                "GROUP_PRIO_FACTOR_",
                Knob.GROUP_MEMBERS.stem()));
    resources.forEach(resource -> prefixes.add(Knob.GROUP_RESOURCE_QUOTA.with(resource).stem()));
    for (String rest : knobs.suffixes("GROUP_")) {
      KnobName knob = Knob.MACRO.with("GROUP_" + rest);
      Optional<String> prefix =
          prefixes.stream()
              .filter(each -> Words.startsWithIgnoreCase(knob.key(), each))
              .findFirst();
      if (prefix.isPresent() && !LOOKALIKES.contains(Words.upper(knob.key()))) {
        String name = knob.key().substring(prefix.get().length());
        if (!listed.contains(name) && names.add(checked(name, knob)) && !listed.isEmpty()) {
          knobs.warn(
              knob,
              "%s makes a group %s, which GROUP_NAMES does not list; correct the name, or list it"
                  .formatted(knob, name));
        }
      }
    }
    if (names.size() > MAX_GROUPS) {
      throw knobs.wrong(Knob.GROUP_NAMES, "there are over " + MAX_GROUPS + " groups; use fewer");
    }
    return names;
  }

  /** Each part of the name becomes a cgroup's. */
  private String checked(String name, KnobName knob) throws InputException {
    String part = "[\\w-]{1," + MAX_PART + "}";
    if (!name.matches(part + "(\\." + part + "){0," + (MAX_DEPTH - 1) + "}")) {
      throw knobs.wrong(
          knob,
          "%s cannot name a group; write letters, digits, _ and - without quotes, in up to %s parts of %s joined by dots"
              .formatted(Text.quoted(name), MAX_DEPTH, MAX_PART));
    }
    return name;
  }

  private Group group(String name) throws InputException {
    String suffix = Quotas.inKnob(name);
    for (String resource : resources) {
      amount(Knob.GROUP_RESOURCE_QUOTA.with(resource, suffix), resource)
          .ifPresent(cap -> caps.put(new Meter(Meter.Kind.GROUP, name, resource), cap));
    }
    OptionalDouble fraction = number(Knob.GROUP_QUOTA_DYNAMIC.with(suffix));
    if (fraction.orElse(0) > 1) {
      throw knobs.wrong(
          Knob.GROUP_QUOTA_DYNAMIC.with(suffix), "it is above 1; write a fraction, such as 0.25");
    }
    List<String> members = MemberList.parse(knobs.text(Knob.GROUP_MEMBERS.with(suffix)).orElse(""));
    for (String member : members) {
      if (!member.matches("@?[^@\"'“”*;][^\"'“”*;]*")) {
        throw knobs.wrong(
            Knob.GROUP_MEMBERS.with(suffix),
            Text.quoted(member) + " is no user or @unixgroup; list them with commas and no quotes");
      }
    }
    boolean surplus = truth(Knob.SURPLUS_OF_GROUP.with(suffix), Knob.GROUP_ACCEPT_SURPLUS);
    boolean regroup = truth(Knob.AUTOREGROUP_OF_GROUP.with(suffix), Knob.GROUP_AUTOREGROUP);
    return new Group(
        name,
        amount(Knob.GROUP_QUOTA.with(suffix), Meter.WEIGHT),
        fraction,
        surplus || regroup,
        members);
  }

  private boolean truth(KnobName own, Knob general) throws InputException {
    boolean otherwise = knobs.truth(general);
    return knobs.text(own).isPresent() ? knobs.truth(own) : otherwise;
  }

  private SortedMap<String, Long> readUsers() throws InputException {
    SortedMap<String, Long> everyones = new TreeMap<>();
    for (String resource : resources) {
      KnobName ofUser = Knob.QUOTA_OF_USER.with(Words.upper(resource));
      amount(Knob.USER_QUOTA.with(Words.upper(resource)), resource)
          .ifPresent(cap -> everyones.put(resource, cap));
      for (String user : knobs.suffixes(ofUser.stem())) {
        Meter meter = new Meter(Meter.Kind.USER, user.toLowerCase(Locale.ROOT), resource);
        amount(ofUser.with(user), resource).ifPresent(cap -> caps.put(meter, cap));
      }
    }
    return everyones;
  }

  private SortedMap<String, Long> readLimits() throws InputException {
    SortedMap<String, Long> defaults = new TreeMap<>();
    amount(Knob.CONCURRENCY_LIMIT_DEFAULT, Meter.COUNT).ifPresent(cap -> defaults.put("", cap));
    for (String set : knobs.suffixes(Knob.CONCURRENCY_LIMIT_OF_SET.stem())) {
      amount(Knob.CONCURRENCY_LIMIT_OF_SET.with(set), Meter.COUNT)
          .ifPresent(cap -> defaults.put(set, cap));
    }
    for (Definition definition : knobs.configuration.definitions()) {
      String knob = definition.knob();
      String name = knob.substring(0, Math.max(0, knob.length() - LIMIT.length()));
      if (Words.upper(knob).endsWith(LIMIT)
          && Charges.isLimitName(name)
          && definition.isAssigned()
          && UnheededKnobs.instead(knob).isEmpty()) {
        readLimit(
            Knob.CONCURRENCY_LIMIT.with(name),
            new Meter(Meter.Kind.LIMIT, name.toLowerCase(Locale.ROOT), Meter.COUNT));
      }
    }
    return defaults;
  }

  /** A site's own macro may end in _LIMIT too, so one that is no number does not stop the agent. */
  private void readLimit(KnobName knob, Meter meter) {
    try {
      amount(knob, Meter.COUNT).ifPresent(cap -> caps.put(meter, cap));
    } catch (InputException noNumber) {
      String use = "$(" + Words.upper(knob.key());
      if (knobs.configuration.definitions().stream()
          .noneMatch(other -> Words.upper(other.text()).contains(use))) {
        caps.put(meter, 0L);
        knobs.warn(knob, knob + " is not a number, so no job can have " + meter.title());
      }
    }
  }

  private OptionalLong amount(KnobName knob, String resource) throws InputException {
    boolean memory = resource.equals(Amounts.MEMORY);
    if (memory || resource.equals(Amounts.DISK)) {
      return knobs.text(knob).isEmpty()
          ? OptionalLong.empty()
          : OptionalLong.of(knobs.size(knob, memory ? Sizes.MIB : Sizes.KIB) * Meter.UNIT);
    }
    OptionalDouble number = number(knob);
    return number.isEmpty()
        ? OptionalLong.empty()
        : OptionalLong.of(Charges.thousandths(number.getAsDouble()));
  }

  private OptionalDouble number(KnobName knob) throws InputException {
    String text = knobs.text(knob).orElse("");
    if (text.isEmpty()) {
      return OptionalDouble.empty();
    }
    knobs.refuseGroupedDigits(knob, text);
    Value value = knobs.constant(text);
    OptionalDouble number = value.number();
    if (value instanceof Value.Bool || !(number.orElse(-1) >= 0)) {
      throw knobs.wrong(
          knob, Text.quoted(text) + " is not a number from 0 up; write one, such as 8 or 0.5");
    }
    return number;
  }
}
