package allot.cli.view;

import allot.core.Text;
import allot.core.resource.Amounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What {@code allot status} prints: condor_status's columns, then allot's own, then the totals. */
public final class SlotTable {
  private static final List<String> STATES =
      List.of("Owner", "Claimed", "Unclaimed", "Matched", "Preempting", "Drained", "Backfill");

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
      List<AdView> cards = agent.ads("Cards");
      if (!cards.isEmpty()) {
        lines.add("");
        lines.addAll(CardTable.render(cards));
      }
    }
    return lines;
  }

  /** Only the slots and their totals, which is all that a pool's machines have in common. */
  public static List<String> renderSlots(List<AdView> shown, List<AdView> all, AdView agent) {
    if (shown.isEmpty()) {
      return List.of();
    }
    Map<String, Integer> depths = depths(all);
    Table<AdView> table = new Table<>(shown);
    table.left(
        "Name", slot -> "  ".repeat(depths.getOrDefault(shortName(slot), 0)) + slot.text("Name"));
    for (String name : List.of("OpSys", "Arch", "State", "Activity")) {
      table.left(name, slot -> slot.text(name));
    }
    table.right("LoadAv", slot -> slot.threeDecimals("LoadAvg"));
    table.right("Mem", slot -> slot.number(Amounts.MEMORY));
    table.right("ActvtyTime", slot -> slot.timeSince("EnteredCurrentActivity"));
    otherResources(shown).forEach(name -> table.right(name, slot -> slot.amount(name)));
    table.right("Job", slot -> slot.has("JobId") ? slot.number("JobId") : "-");
    table.left("User", slot -> slot.textOr("RemoteOwner", "-"));
    table.left("", slot -> remarks(slot, agent));
    List<String> lines = table.lines(" ");
    lines.add(1, "");
    lines.add("");
    lines.addAll(totals(shown));
    return lines;
  }

  /** The name without its machine: {@code slot1_2}. */
  public static String shortName(AdView slot) {
    return slot.text("Name").split("@", -1)[0];
  }

  /** CPUs, disk if any job has some, and each custom resource, spelt as the ads spell it. */
  private static List<String> otherResources(List<AdView> slots) {
    List<String> resources = new ArrayList<>(List.of(Amounts.CPUS));
    if (slots.stream()
        .anyMatch(slot -> slot.isTrue("DynamicSlot") && slot.number(Amounts.DISK) > 0)) {
      resources.add(Amounts.DISK);
    }
    for (AdView slot : slots) {
      for (String name : slot.customResources()) {
        if (resources.stream().noneMatch(name::equalsIgnoreCase)) {
          resources.add(
              slot.ad().names().stream().filter(name::equalsIgnoreCase).findFirst().orElse(name));
        }
      }
    }
    return resources;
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
    Set<String> remarks = new LinkedHashSet<>();
    for (String level : List.of("CpuEnforcement", "MemoryEnforcement")) {
      if (slot.has(level) && agent.has(level) && !slot.text(level).equals(agent.text(level))) {
        remarks.add("(" + slot.text(level) + ")");
      }
    }
    if (slot.isTrue("Draining") && !slot.has("JobId")) {
      String reason = slot.text("DrainReason");
      remarks.add(reason.isEmpty() ? "(draining)" : "(draining: " + reason + ")");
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
    String platform = "  " + slots.get(0).text("Arch") + "/" + slots.get(0).text("OpSys");
    Table<String> table = new Table<>(List.of(platform, "Total"));
    table.right("", label -> label);
    table.right("Total", label -> slots.size());
    for (String state : STATES) {
      long count = slots.stream().filter(slot -> slot.text("State").equals(state)).count();
      table.right(state.equals("Drained") ? "Drain" : state, label -> count);
    }
    List<String> lines = table.lines(" ");
    return List.of(lines.get(0), "", lines.get(1), "", lines.get(2));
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
