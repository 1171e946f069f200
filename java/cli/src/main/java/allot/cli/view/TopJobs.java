package allot.cli.view;

import allot.core.resource.Amounts;
import java.util.ArrayList;
import java.util.List;

/** The lower part of {@code top}: the running jobs and the waiting ones, in the rows given. */
record TopJobs(List<AdView> cards, int width) {
  private static final int NARROW = 60;
  private static final int WIDE = 100;
  private static final int REASON_LINES = 3;
  private static final String INDENT = "    ";

  List<String> running(List<RunningJob> running, int rows) {
    if (running.isEmpty() || rows < 1) {
      return List.of();
    }
    int shown = running.size() < rows ? running.size() : Math.max(0, rows - 2);
    Table<RunningJob> table = new Table<>(running.subList(0, shown));
    table.left("", each -> each.isSubJob() ? '>' : each.mark());
    table.right("JOB", each -> each.job().number("ClusterId"));
    table.left("USER", each -> user(each.job()));
    table.right("CPUS", each -> cpus(each.slot()));
    table.right("MEMORY", each -> memory(each.slot()));
    if (width >= NARROW) {
      if (running.stream().anyMatch(each -> !each.cardIds().isEmpty())) {
        table.left("GPU", this::gpus);
      }
      table.right("TIME", each -> since(each.job(), "JobStartDate"));
    }
    if (width >= WIDE) {
      table.left("CORES", each -> Cells.fit(each.slot().text("AssignedCpus"), 20));
    }
    table.left("COMMAND", TopJobs::command);
    List<String> lines = shown == 0 ? new ArrayList<>() : table.lines(gap());
    if (shown < running.size()) {
      lines.add(more(running.size() - shown, "running"));
    }
    return lines;
  }

  private static String cpus(AdView slot) {
    return Cells.tenths(slot.real("CpusUsage")) + "/" + slot.number(Amounts.CPUS);
  }

  private static String memory(AdView slot) {
    return Cells.size(slot.number("MemoryUsage")) + "/" + Cells.size(slot.number(Amounts.MEMORY));
  }

  private String gpus(RunningJob running) {
    List<String> ids = cards.stream().map(card -> card.text("Id")).toList();
    List<String> names = new ArrayList<>();
    for (String id : running.cardIds()) {
      names.add(ids.contains(id) ? CardTable.numberOf(cards.get(ids.indexOf(id)), cards) : id);
    }
    if (names.isEmpty()) {
      return "-";
    }
    AdView slot = running.slot();
    String busy =
        slot.has("GPUsUsage") ? Cells.percent(slot.real("GPUsUsage") / names.size()) : "?";
    long idle = slot.number("GPUsIdleSeconds");
    String use = idle < JobTable.LEAST_IDLE_SECONDS ? busy : "idle " + Cells.age(idle);
    return use + " on " + Cells.fit(String.join(",", names), 16);
  }

  private static String command(RunningJob running) {
    String activity = running.slot().text("Activity");
    return (activity.equals("Busy") ? "" : "(" + activity + ") ") + JobTable.command(running.job());
  }

  /** Each reason stands beside its job where there is room for it, and otherwise below. */
  List<String> waiting(List<AdView> jobs, int rows) {
    if (jobs.isEmpty() || rows < 1) {
      return List.of();
    }
    List<AdView> first = jobs.subList(0, Math.min(jobs.size(), rows));
    Table<AdView> table = new Table<>(first);
    table.right("JOB", job -> job.number("ClusterId"));
    table.left("USER", this::user);
    table.right("WAITED", job -> since(job, "QDate"));
    table.left("ASKS", TopJobs::request);
    table.left("", job -> "|"); // keeps the padding before the reason, which takes its place
    List<String> heads = table.lines(gap());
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
    String memory = sized ? Cells.size(job.number("RequestMemory")) : "?";
    String request = JobTable.amount(job, Amounts.CPUS) + " CPU " + memory;
    return Cells.fit(others.equals("-") ? request : request + " " + others, 30);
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

  private String gap() {
    return width < NARROW ? " " : "  ";
  }
}
