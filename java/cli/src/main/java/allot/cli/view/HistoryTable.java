package allot.cli.view;

import allot.core.job.EndCause;
import allot.core.job.UsageReport;
import allot.core.submit.Durations;
import allot.core.submit.Sizes;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What {@code allot history} prints: a line for each job, with its use beside its grant. */
public final class HistoryTable {
  private static final String NONE = "-";
  private static final String RAN = "RemoteWallClockTime";
  private static final String GPU_USE = "GPUsAverageUsage";
  private static final List<String> SIGNALS =
      List.of(
          "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2",
          "PIPE", "ALRM", "TERM");

  private static final Pattern CANCELLATION = Pattern.compile("cancelled by [^:;]*: .*");

  private HistoryTable() {}

  /** The group and GPU columns appear only if some job has one. */
  public static List<String> render(List<AdView> jobs, ZoneId zone) {
    DateTimeFormatter dates =
        DateTimeFormatter.ofPattern("MM-dd HH:mm", Locale.ROOT).withZone(zone);
    Table<AdView> table = new Table<>(jobs);
    table.right("JOB", job -> job.number("ClusterId"));
    table.left("OWNER", job -> job.text("Owner"));
    if (jobs.stream().anyMatch(job -> job.has("AcctGroup"))) {
      table.left("GROUP", job -> job.textOr("AcctGroup", NONE));
    }
    table.left("ENDED", job -> dates.format(Instant.ofEpochSecond(job.number("CompletionDate"))));
    table.right("WAITED", job -> Durations.format(job.number("WaitTime")));
    table.right("RAN", job -> job.has(RAN) ? UsageReport.duration(job.real(RAN)) : NONE);
    table.right("CPUS", HistoryTable::cpus);
    table.right("MEMORY", HistoryTable::memory);
    if (jobs.stream().anyMatch(job -> job.has(GPU_USE))) {
      table.right("GPU", job -> job.has(GPU_USE) ? Cells.percent(job.real(GPU_USE)) : NONE);
    }
    table.left("COMMAND", JobTable::command);
    table.left("RESULT", HistoryTable::result);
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
    String used = job.has("MemoryUsage") ? Cells.size(job.number("MemoryUsage")) : "?";
    return used + "/" + Cells.size(job.number("MemoryProvisioned"));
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
          case CANCELLED -> cancellation(job);
          default -> cause.phrase();
        };
    boolean said = cause == EndCause.MEMORY || cause == EndCause.MEMORY_SHORTAGE;
    return job.isTrue("OutOfMemory") && !said ? result + "; a process ran out of memory" : result;
  }

  /** A job that never started has no terminal or log to be told its --reason in. */
  private static String cancellation(AdView job) {
    String reason = job.text(job.has("StopReason") ? "StopReason" : "EndReason");
    Matcher given = CANCELLATION.matcher(reason);
    return given.find() ? given.group() : EndCause.CANCELLED.phrase();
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
