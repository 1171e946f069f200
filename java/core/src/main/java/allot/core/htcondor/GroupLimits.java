package allot.core.htcondor;

import allot.core.ByName;
import allot.core.config.Words;
import allot.core.quota.Group;
import allot.core.quota.Meter;
import allot.core.quota.Quotas;
import allot.core.resource.Amounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Groups' hard caps as HTCondor's concurrency limits: the negotiator gets each limit, and the
 * schedd a transform that charges the group's jobs to it.
 *
 * @param caps in thousandths
 */
public record GroupLimits(SortedMap<Meter, Long> caps) {
  private static final String PREFIX = "allot_";

  /** Matches the names of {@link #knobs}. */
  public static final String KNOBS = PREFIX + ".*_LIMIT";

  /** A factory's jobs are transformed twice, and a subgroup's transform covers its parents. */
  private static final String TRANSFORM =
      """
      JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) %1$s
      JOB_TRANSFORM_%1$s @=end
        REQUIREMENTS %2$s && !regexp("AllotOwnLimits", unparse(ConcurrencyLimits))
        COPY ConcurrencyLimits AllotOwnLimits
        SET ConcurrencyLimits join(",", {AllotOwnLimits, %3$s})
      @end""";

  private static final String REFUSAL =
      """
      SUBMIT_REQUIREMENT_NAMES = $(SUBMIT_REQUIREMENT_NAMES) %1$s
      SUBMIT_REQUIREMENT_%1$s = (%2$s && %3$s > %4$s) =!= true
      SUBMIT_REQUIREMENT_%1$s_REASON = "The job needs more than %5$s, which is %6$s; ask for less.\"""";

  /** Keeps the hard caps of groups. HTCondor has quotas of SLOT_WEIGHT itself. */
  public static GroupLimits of(Map<Meter, Long> all) {
    SortedMap<Meter, Long> caps = new TreeMap<>(all);
    caps.keySet()
        .removeIf(
            meter -> meter.kind() != Meter.Kind.GROUP || meter.resource().equals(Meter.WEIGHT));
    return new GroupLimits(caps);
  }

  /** The negotiator's knobs, with their values. */
  public SortedMap<String, String> knobs() {
    Map<String, String> knobs = new TreeMap<>();
    caps.forEach((meter, cap) -> knobs.put(name(meter) + "_LIMIT", number(cap)));
    return ByName.copyOf(knobs);
  }

  /** Lines of HTCondor's configuration. */
  public List<String> configuration() {
    List<String> lines = new ArrayList<>();
    knobs().forEach((knob, value) -> lines.add(knob + " = " + value));
    TreeSet<String> groups = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    caps.keySet().forEach(meter -> groups.add(meter.holder()));
    for (String group : groups.descendingSet()) {
      List<String> charges = new ArrayList<>();
      for (Map.Entry<Meter, Long> cap : caps.entrySet()) {
        if (Group.lineage(group).stream().anyMatch(cap.getKey().holder()::equalsIgnoreCase)) {
          charges.add(charge(cap.getKey(), cap.getValue()));
        }
      }
      String name = PREFIX + inName(group);
      lines.add(TRANSFORM.formatted(name, isIn(group), String.join(", ", charges)));
    }
    caps.forEach(
        (meter, cap) ->
            lines.add(
                REFUSAL.formatted(
                    name(meter),
                    isIn(meter.holder()),
                    rounded(meter.resource()),
                    number(cap),
                    meter.title(),
                    meter.format(cap))));
    return lines;
  }

  /** Jobs of the local and scheduler universes, and those sent to a grid, take no slot here. */
  private static String isIn(String group) {
    return "!member(JobUniverse, {7, 9, 12}) && regexp(\"^%s[.]\", strcat(AccountingGroup ?: AcctGroup ?: \"\", \".\"), \"i\")"
        .formatted(group.replace(".", "[.]"));
  }

  /**
   * The result must not be undefined for want of a slot: the schedd would then take the job for one
   * with no limit, and give it the rest of a partitionable slot without asking the negotiator.
   * Nothing is written for an amount of 0, which HTCondor would count as 1.
   */
  private static String charge(Meter meter, long cap) {
    String resource = meter.resource();
    String request = "Request" + resource;
    String amount =
        "(TARGET.SlotType =?= \"Static\" ? TARGET.%s ?: 0 : !isUndefined(%s) ? %s : unparse(%s) == \"\" ? 0 : %s)"
            .formatted(resource, request, rounded(resource), request, number(cap));
    return "%s > 0 ? strcat(\"%s:\", %s) : undefined".formatted(amount, name(meter), amount);
  }

  /** What a partitionable slot gives for the request. */
  private static String rounded(String resource) {
    return List.of(Amounts.CPUS, Amounts.MEMORY, Amounts.DISK).contains(resource)
        ? "($(MODIFY_REQUEST_EXPR_REQUEST" + Words.upper(resource) + "))"
        : "Request" + resource;
  }

  private static String name(Meter meter) {
    return PREFIX + meter.resource().toLowerCase(Locale.ROOT) + "_" + inName(meter.holder());
  }

  /** A dot in a limit's name means a set of limits. */
  private static String inName(String group) {
    return Quotas.inKnob(group).replace(".", "__").toLowerCase(Locale.ROOT);
  }

  private static String number(long thousandths) {
    return Meter.inUnits(thousandths).toString();
  }
}
