package allot.cli.view;

import allot.core.Text;
import allot.core.resource.Amounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** What {@code allot status} prints: condor_status's columns, then allot's own, then the totals. */
public final class SlotTable {
  private static final Set<String> STANDARD_RESOURCES = Set.of("cpus", "memory", "disk", "swap");

  /** The totals block's headings, and the state that each one counts. */
  private static final List<List<String>> STATES =
      List.of(
          List.of("Owner", "Owner"),
          List.of("Claimed", "Claimed"),
          List.of("Unclaimed", "Unclaimed"),
          List.of("Matched", "Matched"),
          List.of("Preempting", "Preempting"),
          List.of("Drain", "Drained"),
          List.of("Backfill", "Backfill"));

  private SlotTable() {}

  /**
   * The table of some of an agent's slots.
   *
   * @param all every slot, parents before their children
   */
  public static List<String> render(List<AdView> shown, List<AdView> all, AdView agent) {
    List<String> lines = new ArrayList<>(renderSlots(shown, all, agent));
    if (!shown.isEmpty()) {
      lines.add("");
      lines.add(enforcement(agent));
      lines.addAll(CardTable.render(agent));
    }
    return lines;
  }

  /** Only the slots and their totals, which is all that a pool's machines have in common. */
  public static List<String> renderSlots(List<AdView> shown, List<AdView> all, AdView agent) {
    if (shown.isEmpty()) {
      return List.of();
    }
    List<String> resources = otherResources(shown);
    Map<String, Integer> depths = depths(all);
    Table table = new Table().left("Name", "OpSys", "Arch", "State", "Activity");
    table.right("LoadAv", "Mem", "ActvtyTime").right(resources.toArray(new String[0]));
    table.right("Job").left("User", "").blankRow();
    for (AdView slot : shown) {
      List<String> cells = new ArrayList<>();
      cells.add("  ".repeat(depths.getOrDefault(shortName(slot), 0)) + slot.text("Name"));
      for (String name : List.of("OpSys", "Arch", "State", "Activity")) {
        cells.add(slot.text(name));
      }
      cells.add(slot.threeDecimals("LoadAvg"));
      cells.add(Long.toString(slot.number(Amounts.MEMORY)));
      cells.add(slot.timeSince("EnteredCurrentActivity"));
      for (String resource : resources) {
        cells.add(slot.amount(resource));
      }
      cells.add(slot.has("JobId") ? Long.toString(slot.number("JobId")) : "-");
      cells.add(slot.has("RemoteOwner") ? slot.text("RemoteOwner") : "-");
      cells.add(remarks(slot, agent));
      table.row(cells);
    }
    List<String> lines = table.lines(" ");
    lines.add("");
    lines.addAll(totals(shown));
    return lines;
  }

  /** The name without its machine: {@code slot1_2}. */
  public static String shortName(AdView slot) {
    String name = slot.text("Name");
    int at = name.indexOf('@');
    return at < 0 ? name : name.substring(0, at);
  }

  /** CPUs, disk if any job has some, and each custom resource, spelt as the ads spell it. */
  private static List<String> otherResources(List<AdView> slots) {
    List<String> resources = new ArrayList<>(List.of(Amounts.CPUS));
    for (AdView slot : slots) {
      if (slot.isTrue("DynamicSlot") && slot.number(Amounts.DISK) > 0) {
        resources.add(Amounts.DISK);
        break;
      }
    }
    Set<String> seen = new HashSet<>(STANDARD_RESOURCES);
    for (AdView slot : slots) {
      for (String resource : slot.text("MachineResources").split(" ", -1)) {
        if (!resource.isEmpty() && seen.add(resource.toLowerCase(Locale.ROOT))) {
          resources.add(spelling(resource, slot));
        }
      }
    }
    return resources;
  }

  private static String spelling(String attribute, AdView slot) {
    for (String name : slot.ad().names()) {
      if (name.equalsIgnoreCase(attribute)) {
        return name;
      }
    }
    return attribute;
  }

  /** How many jobs enclose each slot. One carved from a partitionable slot is at the top. */
  private static Map<String, Integer> depths(List<AdView> slots) {
    Map<String, Integer> depths = new HashMap<>();
    for (AdView slot : slots) {
      if (!slot.text("SlotType").equals("Partitionable")) {
        depths.put(shortName(slot), depths.getOrDefault(slot.text("ParentSlot"), -1) + 1);
      }
    }
    return depths;
  }

  private static String remarks(AdView slot, AdView agent) {
    List<String> remarks = new ArrayList<>();
    for (String level : List.of("CpuEnforcement", "MemoryEnforcement")) {
      String remark = "(" + slot.text(level) + ")";
      if (slot.has(level)
          && agent.has(level)
          && !slot.text(level).equals(agent.text(level))
          && !remarks.contains(remark)) {
        remarks.add(remark);
      }
    }
    if (slot.isTrue("Draining") && !slot.has("JobId")) {
      remarks.add(
          slot.text("DrainReason").isEmpty()
              ? "(draining)"
              : "(draining: " + slot.text("DrainReason") + ")");
    }
    if (slot.isTrue("Absent")) {
      remarks.add("(silent)");
    }
    if (slot.isTrue("CallersSlot")) {
      remarks.add("<- you are here");
    }
    return String.join(" ", remarks);
  }

  private static List<String> totals(List<AdView> slots) {
    Table table = new Table().right("", "Total");
    List<String> counts = new ArrayList<>(List.of("", Integer.toString(slots.size())));
    for (List<String> state : STATES) {
      table.right(state.get(0));
      int count = 0;
      for (AdView slot : slots) {
        count += slot.text("State").equals(state.get(1)) ? 1 : 0;
      }
      counts.add(Integer.toString(count));
    }
    String platform = "  " + slots.get(0).text("Arch") + "/" + slots.get(0).text("OpSys");
    for (String label : List.of(platform, "Total")) {
      counts.set(0, label);
      table.blankRow();
      table.row(counts);
    }
    return table.lines(" ");
  }

  private static String enforcement(AdView agent) {
    return Text.printable(
        "Enforcement: CPUs "
            + agent.text("CpuEnforcement")
            + (agent.isTrue("CpusShared") ? " (shared)" : "")
            + ", memory "
            + agent.text("MemoryEnforcement")
            + ", processes "
            + agent.text("ProcessEnforcement")
            + ", disk "
            + agent.text("DiskEnforcement")
            + (agent.has("DeviceEnforcement") ? ", devices " + agent.text("DeviceEnforcement") : "")
            + (agent.texts("EnforcementReasons").isEmpty() ? "" : "; `allot doctor` says why"));
  }
}
