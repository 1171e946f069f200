package allot.cli.view;

import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.topology.CpuSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;

/** The upper part of {@code top}: a bar for each resource, a map of the cores, and the cards. */
record TopMachine(List<AdView> slots, List<RunningJob> running, List<AdView> cards, int width) {
  private static final String TOTAL = "Total";
  private static final int LABEL = 8;
  private static final int CORES_IN_A_GROUP = 8;
  private static final int LONGEST_BAR = 40;
  private static final int SHORTEST_BAR = 5;

  private record Bar(String label, double used, double held, double total, String figures) {}

  /** In a bar, # is used, - is held but idle, and the rest is free. */
  List<String> resources() {
    List<Bar> bars = new ArrayList<>();
    bars.add(bar("CPUs", Amounts.CPUS, sum("CpusUsage"), TopMachine::cpus));
    bars.add(bar("Memory", Amounts.MEMORY, sum("MemoryUsage"), mib -> Cells.size((long) mib)));
    if (sum(Amounts.DISK) > 0) {
      bars.add(bar("Disk", Amounts.DISK, sum("DiskUsage"), kib -> Cells.size((long) kib / 1024)));
    }
    for (String name : otherResources()) {
      bars.add(bar(name, name, -1, Cells::amount));
    }
    int room = width - LABEL - 3 - bars.stream().mapToInt(b -> b.figures.length()).max().orElse(0);
    return bars.stream().map(bar -> draw(bar, Math.min(LONGEST_BAR, room))).toList();
  }

  /** Those that no other line shows. MachineResources may be in lower case, and totals are not. */
  private List<String> otherResources() {
    if (slots.isEmpty()) {
      return List.of();
    }
    AdView slot = slots.get(0);
    List<String> names = slot.customResources();
    return slot.ad().names().stream()
        .filter(total -> total.startsWith(TOTAL) && slot.number(total) > 0)
        .map(total -> total.substring(TOTAL.length()))
        .filter(name -> names.stream().anyMatch(name::equalsIgnoreCase))
        .filter(name -> cards.isEmpty() || !Quantities.isGpu(name))
        .toList();
  }

  private static String cpus(double count) {
    return Cells.amount(Math.round(count * 10) / 10.0);
  }

  private Bar bar(String label, String resource, double used, DoubleFunction<String> shown) {
    double total = slots.isEmpty() ? 0 : slots.get(0).real(TOTAL + resource);
    double held = sum(resource);
    String figures = shown.apply(held) + " held of " + shown.apply(total);
    return new Bar(
        label, used, held, total, used < 0 ? figures : shown.apply(used) + " used, " + figures);
  }

  private double sum(String attribute) {
    return running.stream().mapToDouble(each -> each.slot().real(attribute)).sum();
  }

  private static String draw(Bar bar, int length) {
    String label = label(bar.label());
    if (length < SHORTEST_BAR) {
      return label + bar.figures();
    }
    int used = (int) Math.round(length * part(bar.used(), bar.total()));
    int held = Math.max(used, (int) Math.ceil(length * part(bar.held(), bar.total())));
    return label
        + ("[" + "#".repeat(used) + "-".repeat(held - used) + " ".repeat(length - held) + "] ")
        + bar.figures();
  }

  private static double part(double amount, double total) {
    return total > 0 ? Math.max(0, Math.min(1, amount / total)) : 0;
  }

  private static String label(String text) {
    return String.format(Locale.ROOT, "%-" + LABEL + "s", Cells.fit(text, LABEL - 1));
  }

  /** A character for each CPU: its holder's letter, a dot if free, a star if jobs share it. */
  List<String> cores() {
    CpuSet all = CpuSet.EMPTY;
    for (AdView slot : slots) {
      all = all.union(RunningJob.cpusOf(slot));
    }
    char[] marks = new char[all.stream().max().orElse(-1) + 1];
    Arrays.fill(marks, ' ');
    all.stream().forEach(cpu -> marks[cpu] = '.');
    for (RunningJob each : running) {
      RunningJob.cpusOf(each.slot()).stream()
          .forEach(cpu -> marks[cpu] = marks[cpu] == '.' ? each.mark() : '*');
    }
    int perRow = CORES_IN_A_GROUP * Math.max(1, (width - LABEL + 1) / (CORES_IN_A_GROUP + 1));
    List<String> rows = new ArrayList<>();
    for (int first = 0; first < marks.length; first += perRow) {
      StringBuilder row = new StringBuilder();
      for (int cpu = first; cpu < Math.min(marks.length, first + perRow); cpu++) {
        row.append(cpu > first && cpu % CORES_IN_A_GROUP == 0 ? " " : "").append(marks[cpu]);
      }
      if (!row.toString().isBlank()) {
        rows.add((label("CPU " + first) + row).stripTrailing());
      }
    }
    return rows;
  }

  /** A line for each card, under the number that the list of jobs gives it. */
  List<String> cardLines() {
    Table<AdView> table = new Table<>(cards);
    table.left("", card -> "%-6s".formatted("GPU " + CardTable.numberOf(card, cards)));
    table.left("", this::holdersOf);
    table.right(
        "", card -> card.has("Utilization") ? Cells.percent(card.real("Utilization")) : "?");
    table.right("", TopMachine::memory);
    table.left("", card -> describe(card) + " (" + card.text("Id") + ")");
    return table.lines("  ").subList(1, cards.size() + 1);
  }

  private static String memory(AdView card) {
    String used = card.has("MemoryUsedMb") ? Cells.size(card.number("MemoryUsedMb")) : "?";
    return used + "/" + Cells.size(card.number("GlobalMemoryMb"));
  }

  private static String describe(AdView card) {
    double booked = card.real("Booked");
    String part = booked > 0 && booked < 1 ? Cells.percent(booked) + " held, " : "";
    return card.isTrue("Online") ? part + card.text("DeviceName") : card.text("OfflineReason");
  }

  /** Only who holds each card, for a screen with few rows. */
  List<String> cardsInBrief() {
    List<String> words = new ArrayList<>();
    cards.forEach(card -> words.add(CardTable.numberOf(card, cards) + ":" + holdersOf(card)));
    return cards.isEmpty()
        ? List.of()
        : Cells.wrap(label("GPUs") + String.join(" ", words), width, 2);
  }

  private String holdersOf(AdView card) {
    StringBuilder marks = new StringBuilder();
    for (RunningJob each : running) {
      if (each.cardIds().contains(card.text("Id"))) {
        marks.append(each.mark());
      }
    }
    if (!card.isTrue("Online")) {
      return (marks.isEmpty() ? "" : marks + ",") + CardTable.state(card);
    }
    return marks.isEmpty() ? "free" : marks.toString();
  }
}
