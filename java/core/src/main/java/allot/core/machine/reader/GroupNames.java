package allot.core.machine.reader;

import allot.core.InputException;
import allot.core.resource.Amounts;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** The accounting groups: a group exists if any group knob names it. */
final class GroupNames {
  private static final List<String> PREFIXES =
      List.of(
          "GROUP_QUOTA_DYNAMIC_",
          "GROUP_QUOTA_",
          "GROUP_ACCEPT_SURPLUS_",
          "GROUP_AUTOREGROUP_",
          "GROUP_PRIO_FACTOR_",
          "GROUP_MEMBERS_");

  private GroupNames() {}

  static List<String> read(Knobs knobs, Amounts totals) throws InputException {
    SortedSet<String> groups = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    groups.addAll(knobs.list("GROUP_NAMES"));
    List<String> prefixes = new ArrayList<>(PREFIXES);
    totals.names().forEach(resource -> prefixes.add("GROUP_" + resource + "_QUOTA_"));
    for (String rest : knobs.suffixes("GROUP_")) {
      String knob = "GROUP_" + rest;
      prefixes.stream()
          .filter(prefix -> knob.regionMatches(true, 0, prefix, 0, prefix.length()))
          .findFirst()
          .ifPresent(prefix -> groups.add(knob.substring(prefix.length())));
    }
    return List.copyOf(groups);
  }
}
