package allot.cli.view;

import allot.core.job.EndCause;
import allot.core.job.UsageReport;
import allot.core.submit.Durations;
import allot.core.submit.Sizes;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What {@code allot history} prints: a line for each job, with its use beside its grant. */
public final class HistoryTable {
  private static final String NONE = "-";
  private static final List<String> SIGNALS =
      List.of(
          "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2",
          "PIPE", "ALRM", "TERM");

  private HistoryTable() {}

  /** The group and GPU columns appear only if some job has one. */
  public static List<String> render(List<AdView> jobs, ZoneId zone) {
    boolean groups = jobs.stream().anyMatch(job -> job.has("AcctGroup"));
    boolean gpus = jobs.stream().anyMatch(job -> job.has("GPUsAverageUsage"));
    DateTimeFormatter dates =
        DateTimeFormatter.ofPattern("MM-dd HH:mm", Locale.ROOT).withZone(zone);
    Table table = new Table().right("JOB").left("OWNER");
    if (groups) {
      table.left("GROUP");
    }
    table.left("ENDED").right("WAITED", "RAN", "CPUS", "MEMORY");
    if (gpus) {
      table.right("GPU");
    }
    table.left("COMMAND", "RESULT");
    for (AdView job : jobs) {
      List<String> cells = new ArrayList<>();
      cells.add(Long.toString(job.number("ClusterId")));
      cells.add(job.text("Owner"));
      if (groups) {
        cells.add(job.has("AcctGroup") ? job.text("AcctGroup") : NONE);
      }
      cells.add(dates.format(Instant.ofEpochSecond(job.number("CompletionDate"))));
      cells.add(Durations.format(job.number("WaitTime")));
      cells.add(
          job.has("RemoteWallClockTime")
              ? UsageReport.duration(job.real("RemoteWallClockTime"))
              : NONE);
      cells.add(cpus(job));
      cells.add(memory(job));
      if (gpus) {
        cells.add(job.has("GPUsAverageUsage") ? Cells.percent(job.real("GPUsAverageUsage")) : NONE);
      }
      cells.add(JobTable.command(job));
      cells.add(result(job));
      table.row(cells);
    }
    return table.lines("  ");
  }

  private static String cpus(AdView job) {
    if (!job.has("CpusProvisioned")) {
      return NONE;
    }
    String used = job.has("CpusUsage") ? Cells.tenths(job.real("CpusUsage")) : "?";
    return used + "/" + job.number("CpusProvisioned");
  }

  private static String memory(AdView job) {
    if (!job.has("MemoryProvisioned")) {
      return NONE;
    }
    return (job.has("MemoryUsage") ? Cells.size(job.number("MemoryUsage")) : "?")
        + "/"
        + Cells.size(job.number("MemoryProvisioned"));
  }

  private static String result(AdView job) {
    EndCause cause = EndCause.of(job.text("EndCause")).orElse(null);
    if (cause == null) {
      return job.text("EndCause");
    }
    String result =
        switch (cause) {
          case EXITED -> "exit " + job.number("ExitCode");
          case SIGNAL -> signal(job.number("ExitSignal"));
          case MEMORY -> cause.phrase() + memoryFigures(job);
          case TIME_LIMIT -> cause.phrase() + " of " + Durations.format(job.number("MaxRuntime"));
          default -> cause.phrase();
        };
    return cause != EndCause.MEMORY
            && cause != EndCause.MEMORY_SHORTAGE
            && job.isTrue("OutOfMemory")
        ? result + "; a process ran out of memory"
        : result;
  }

  private static String memoryFigures(AdView job) {
    return ": limit "
        + Sizes.formatMib(job.number("MemoryProvisioned"))
        + (job.has("MemoryUsage") ? ", peak " + Sizes.formatMib(job.number("MemoryUsage")) : "");
  }

  private static String signal(long number) {
    boolean named = number >= 1 && number <= SIGNALS.size();
    return "signal " + number + (named ? " (" + SIGNALS.get((int) number - 1) + ")" : "");
  }
}
