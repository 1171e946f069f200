package allot.cli.view;

import allot.core.resource.Amounts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The lower part of {@code top}: the running jobs and the waiting ones, in the rows given. */
record TopJobs(List<AdView> cards, int width) {
  private static final int NARROW = 60;
  private static final int WIDE = 100;
  private static final int REASON_LINES = 3;
  private static final String INDENT = "    ";

  private record Column<T>(String heading, boolean right, Function<T, String> cell) {}

  List<String> running(List<RunningJob> holdings, int rows) {
    if (holdings.isEmpty() || rows < 1) {
      return List.of();
    }
    int shown = holdings.size() < rows ? holdings.size() : Math.max(0, rows - 2);
    List<Column<RunningJob>> columns = new ArrayList<>();
    columns.add(new Column<>("", false, h -> h.isSubJob() ? ">" : String.valueOf(h.mark())));
    columns.add(new Column<>("JOB", true, h -> Long.toString(h.job().number("ClusterId"))));
    columns.add(new Column<>("USER", false, h -> user(h.job())));
    columns.add(new Column<>("CPUS", true, TopJobs::cpus));
    columns.add(new Column<>("MEMORY", true, TopJobs::memory));
    if (width >= NARROW) {
      if (holdings.stream().anyMatch(h -> !h.cardIds().isEmpty())) {
        columns.add(new Column<>("GPU", false, this::gpus));
      }
      columns.add(new Column<>("TIME", true, h -> since(h.job(), "JobStartDate")));
    }
    if (width >= WIDE) {
      columns.add(new Column<>("CORES", false, h -> Cells.fit(h.slot().text("AssignedCpus"), 20)));
    }
    columns.add(new Column<>("COMMAND", false, TopJobs::command));
    List<String> lines =
        shown == 0 ? new ArrayList<>() : table(columns, holdings.subList(0, shown));
    if (shown < holdings.size()) {
      lines.add(more(holdings.size() - shown, "running"));
    }
    return lines;
  }

  private static String cpus(RunningJob holding) {
    AdView slot = holding.slot();
    return Cells.tenths(slot.real("CpusUsage")) + "/" + slot.number(Amounts.CPUS);
  }

  private static String memory(RunningJob holding) {
    AdView slot = holding.slot();
    return Cells.size(slot.number("MemoryUsage")) + "/" + Cells.size(slot.number(Amounts.MEMORY));
  }

  private String gpus(RunningJob holding) {
    List<String> ids = cards.stream().map(card -> card.text("Id")).toList();
    List<String> names = new ArrayList<>();
    for (String id : holding.cardIds()) {
      names.add(ids.contains(id) ? Integer.toString(ids.indexOf(id)) : id);
    }
    if (names.isEmpty()) {
      return "-";
    }
    AdView slot = holding.slot();
    String busy =
        slot.has("GPUsUsage") ? Cells.percent(slot.real("GPUsUsage") / names.size()) : "?";
    return busy + " on " + Cells.fit(String.join(",", names), 16);
  }

  private static String command(RunningJob holding) {
    String activity = holding.slot().text("Activity");
    return (activity.equals("Busy") ? "" : "(" + activity + ") ") + JobTable.command(holding.job());
  }

  /** Each reason stands beside its job where there is room for it, and otherwise below. */
  List<String> waiting(List<AdView> jobs, int rows) {
    if (jobs.isEmpty() || rows < 1) {
      return List.of();
    }
    List<Column<AdView>> columns = new ArrayList<>();
    columns.add(new Column<>("JOB", true, job -> Long.toString(job.number("ClusterId"))));
    columns.add(new Column<>("USER", false, this::user));
    columns.add(new Column<>("WAITED", true, job -> since(job, "QDate")));
    columns.add(new Column<>("ASKS", false, TopJobs::request));
    columns.add(new Column<>("", false, job -> "|"));
    List<AdView> first = jobs.subList(0, Math.min(jobs.size(), rows));
    List<String> heads = table(columns, first);
    List<String> lines = new ArrayList<>(List.of(heads.get(0)));
    int shown = 0;
    for (AdView job : first) {
      String head = heads.get(shown + 1);
      List<String> ofJob = withReason(head.substring(0, head.length() - 1), reason(job));
      if (lines.size() + ofJob.size() + (shown + 1 < jobs.size() ? 1 : 0) > rows) {
        break;
      }
      lines.addAll(ofJob);
      shown++;
    }
    if (shown == 0) {
      lines.clear();
    } else if (width >= WIDE) {
      lines.set(0, pad(heads.get(0), heads.get(1).length() - 1) + "REASON");
    }
    if (shown < jobs.size()) {
      lines.add(more(jobs.size() - shown, "waiting"));
    }
    return lines;
  }

  private static String pad(String text, int length) {
    return text + " ".repeat(Math.max(0, length - text.length()));
  }

  private List<String> withReason(String head, String reason) {
    List<String> lines = new ArrayList<>();
    String indent = width >= WIDE ? " ".repeat(head.length()) : INDENT;
    if (width < WIDE) {
      lines.add(head.stripTrailing());
    }
    for (String part : Cells.wrap(reason, width - indent.length(), REASON_LINES)) {
      lines.add((lines.isEmpty() ? head : indent) + part);
    }
    return lines;
  }

  private static String reason(AdView job) {
    long wait = job.number("ExpectedStart") - job.nowSeconds();
    return job.text("WaitReason") + (wait > 0 ? "; starts within " + Cells.age(wait) : "");
  }

  private static String request(AdView job) {
    String others = JobTable.otherResources(job);
    boolean sized = job.value("RequestMemory").number().isPresent();
    return Cells.fit(
        JobTable.amount(job, Amounts.CPUS)
            + " CPU "
            + (sized ? Cells.size(job.number("RequestMemory")) : "?")
            + (others.equals("-") ? "" : " " + others),
        30);
  }

  private String user(AdView job) {
    return Cells.fit(job.text("Owner"), width < NARROW ? 6 : 12);
  }

  private static String since(AdView job, String moment) {
    return Cells.age(job.nowSeconds() - job.number(moment));
  }

  private static String more(int count, String state) {
    return "and " + count + " more " + state + ": see allot queue";
  }

  private <T> List<String> table(List<Column<T>> columns, List<T> rows) {
    Table table = new Table();
    for (Column<T> column : columns) {
      table = column.right() ? table.right(column.heading()) : table.left(column.heading());
    }
    for (T row : rows) {
      table.row(columns.stream().map(column -> column.cell().apply(row)).toList());
    }
    return table.lines(width < NARROW ? " " : "  ");
  }
}
