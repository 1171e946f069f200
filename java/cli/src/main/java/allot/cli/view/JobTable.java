package allot.cli.view;

import static java.util.stream.Collectors.joining;

import allot.core.job.JobAds;
import allot.core.job.MemoryRange;
import allot.core.job.Preemptible;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.submit.Durations;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** What {@code allot queue} prints: a line for each job, with its slot or what it waits for. */
public final class JobTable {
  private static final int RUNNING = 2;

  /** One reading can fall between two kernels. */
  static final long LEAST_IDLE_SECONDS = 2;

  private static final int COMMAND_WIDTH = 30;
  private static final String REQUEST = "Request";

  private JobTable() {}

  /** An array is one row if it is to be joined, and otherwise one for each of its parts. */
  public static List<String> render(List<AdView> jobs, boolean joinArrays) {
    if (jobs.isEmpty()) {
      return List.of("No jobs.");
    }
    Table<List<AdView>> table = new Table<>(ArrayRows.of(jobs, joinArrays));
    table.right("JOB", ArrayRows::numbers);
    table.left("OWNER", row -> lead(row).text("Owner"));
    table.left("STATE", row -> state(lead(row)));
    table.right("TIME", row -> lead(row).timeSince(runs(lead(row)) ? "JobStartDate" : "QDate"));
    table.right("CPUS", row -> amount(lead(row), Amounts.CPUS));
    table.right("MEMORY", row -> amount(lead(row), Amounts.MEMORY));
    table.left("OTHER", row -> otherResources(lead(row)));
    table.left("COMMAND", row -> command(lead(row)));
    table.left("SLOT OR REASON", JobTable::slotOrReason);
    List<String> lines = table.lines("  ");
    lines.add("");
    long all = count(jobs, job -> true);
    long held = count(jobs, JobTable::isHeld);
    long running = count(jobs, JobTable::runs);
    lines.add(
        "%s %s: %s running, %s waiting"
                .formatted(all, all == 1 ? "job" : "jobs", running, all - running - held)
            + (held == 0 ? "" : ", " + held + " held"));
    return lines;
  }

  /** The job that stands for a row. */
  private static AdView lead(List<AdView> row) {
    return row.stream().filter(JobTable::runs).findFirst().orElse(row.get(0));
  }

  private static long count(List<AdView> jobs, Predicate<AdView> which) {
    return jobs.stream().filter(which).mapToLong(ArrayRows::count).sum();
  }

  private static String slotOrReason(List<AdView> row) {
    AdView first = row.get(0);
    if (count(row, job -> true) == 1) {
      return runs(first) ? slot(first) : reason(first);
    }
    Map<String, Long> states = new LinkedHashMap<>();
    row.forEach(job -> states.merge(state(job), ArrayRows.count(job), Long::sum));
    return states.entrySet().stream()
            .map(each -> each.getValue() + " " + each.getKey())
            .collect(joining(", "))
        + longestIdle(row)
        + row.stream()
            .filter(job -> !runs(job))
            .findFirst()
            .map(job -> ": " + reason(job))
            .orElse("");
  }

  private static String longestIdle(List<AdView> row) {
    return row.stream()
        .filter(job -> runs(job) && job.number("GPUsIdleSeconds") >= LEAST_IDLE_SECONDS)
        .max(Comparator.comparingLong(job -> job.number("GPUsIdleSeconds")))
        .map(
            job ->
                " (GPUs of job %s idle for %s)"
                    .formatted(
                        job.number("ClusterId"), Durations.format(job.number("GPUsIdleSeconds"))))
        .orElse("");
  }

  private static boolean isHeld(AdView job) {
    return job.has("HoldReason");
  }

  private static boolean runs(AdView job) {
    return job.number("JobStatus") == RUNNING || job.number("JobStatus") == JobAds.SUSPENDED;
  }

  private static String state(AdView job) {
    if (job.has("SuspendReason")) {
      return job.text("SuspendReason").startsWith("paused") ? "paused" : "suspended";
    }
    return runs(job) ? "running" : isHeld(job) ? "held" : "waiting";
  }

  /** What was granted, or else asked for. A request that depends on the slot has no size yet. */
  static String amount(AdView job, String resource) {
    String granted = resource + "Provisioned";
    String name = job.has(granted) ? granted : REQUEST + resource;
    if (job.value(name).number().isEmpty()) {
      return "?";
    }
    if (Quantities.isGpu(resource)) {
      return job.amount(name);
    }
    return Quantities.amount(resource, job.number(name));
  }

  static String otherResources(AdView job) {
    List<String> others = new ArrayList<>();
    for (String name : job.ad().names()) {
      if (name.regionMatches(true, 0, REQUEST, 0, REQUEST.length()) && job.real(name) > 0) {
        String resource = name.substring(REQUEST.length());
        if (!resource.equalsIgnoreCase(Amounts.CPUS)
            && !resource.equalsIgnoreCase(Amounts.MEMORY)) {
          others.add(resource + "=" + amount(job, resource).replace(" ", ""));
        }
      }
    }
    return others.isEmpty() ? "-" : cut(String.join(",", others), 2 * COMMAND_WIDTH);
  }

  /** The job's name if it has one. The program's directory would fill the column. */
  static String command(AdView job) {
    String name = job.text("JobBatchName");
    String program = job.text("Cmd").substring(job.text("Cmd").lastIndexOf('/') + 1);
    return cut(name.isEmpty() ? (program + " " + job.text("Args")).strip() : name, COMMAND_WIDTH);
  }

  private static String cut(String text, int width) {
    return text.codePointCount(0, text.length()) <= width
        ? text
        : text.substring(0, text.offsetByCodePoints(0, width - 3)) + "...";
  }

  private static String reason(AdView job) {
    long left = Math.max(0, job.number("ExpectedStart") - job.nowSeconds());
    return (job.has("ExpectedStart") ? "expected within " + Durations.format(left) + ": " : "")
        + job.text("WaitReason");
  }

  private static String slot(AdView job) {
    String slot = job.text("RemoteHost").split("@", -1)[0];
    if (job.has(MemoryRange.CEILING)) {
      slot += ", up to " + Quantities.amount(Amounts.MEMORY, job.number(MemoryRange.CEILING));
    }
    if (job.value(Preemptible.ATTRIBUTE).isTrue()) {
      slot += ", preemptible";
    }
    if (job.number("GPUsIdleSeconds") >= LEAST_IDLE_SECONDS) {
      slot += ", GPUs idle for " + Durations.format(job.number("GPUsIdleSeconds"));
    }
    return job.has("SuspendReason") ? slot + ": " + job.text("SuspendReason") : slot;
  }
}
