package allot.cli.view;

import allot.core.job.JobAds;
import allot.core.job.MemoryRange;
import allot.core.job.Preemptible;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.submit.Durations;
import java.util.ArrayList;
import java.util.List;

/** What {@code allot queue} prints: a line for each job, with its slot or what it waits for. */
public final class JobTable {
  private static final int RUNNING = 2;
  /** One reading can fall between two kernels. */
  static final long LEAST_IDLE_SECONDS = 2;

  private static final int COMMAND_WIDTH = 30;
  private static final String REQUEST = "Request";

  private JobTable() {}

  public static List<String> render(List<AdView> jobs) {
    if (jobs.isEmpty()) {
      return List.of("No jobs.");
    }
    Table<AdView> table = new Table<>(jobs);
    table.right("JOB", job -> job.number("ClusterId"));
    table.left("OWNER", job -> job.text("Owner"));
    table.left("STATE", job -> state(job));
    table.right("TIME", job -> job.timeSince(runs(job) ? "JobStartDate" : "QDate"));
    table.right("CPUS", job -> amount(job, Amounts.CPUS));
    table.right("MEMORY", job -> amount(job, Amounts.MEMORY));
    table.left("OTHER", JobTable::otherResources);
    table.left("COMMAND", JobTable::command);
    table.left("SLOT OR REASON", job -> runs(job) ? slot(job) : reason(job));
    long running = jobs.stream().filter(JobTable::runs).count();
    List<String> lines = table.lines("  ");
    lines.add("");
    String count = jobs.size() + (jobs.size() == 1 ? " job: " : " jobs: ");
    lines.add(count + running + " running, " + (jobs.size() - running) + " waiting");
    return lines;
  }

  private static boolean runs(AdView job) {
    return job.number("JobStatus") == RUNNING || job.number("JobStatus") == JobAds.SUSPENDED;
  }

  private static String state(AdView job) {
    if (job.has("SuspendReason")) {
      return job.text("SuspendReason").startsWith("paused") ? "paused" : "suspended";
    }
    return runs(job) ? "running" : "waiting";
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
