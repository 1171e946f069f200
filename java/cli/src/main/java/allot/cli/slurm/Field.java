package allot.cli.slurm;

import allot.cli.slurm.SlurmJob.State;
import allot.cli.view.AdView;
import allot.core.InputException;
import allot.core.Text;
import allot.core.job.UsageTotals;
import allot.core.submit.Moments;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.LongFunction;

/**
 * A column of squeue or sacct.
 *
 * @param names sacct's first, and then others for the same
 * @param letter in squeue's format, or empty
 * @param heading squeue's
 */
record Field(List<String> names, String letter, String heading, Function<SlurmJob, Object> value) {
  private static final String WALL = "RemoteWallClockTime";

  private static final List<Field> ALL =
      List.of(
          of("JobID JobArrayID", "i", "JOBID", SlurmJob::id),
          of("JobIDRaw", "A", "JOBID", SlurmJob::number),
          of("ArrayJobID", "F", "ARRAY_JOB_ID", SlurmJob::arrayId),
          of(
              "ArrayTaskID",
              "K",
              "ARRAY_TASK_ID",
              job -> job.indices().isEmpty() ? "N/A" : job.taskIds()),
          of("JobName Name", "j", "NAME", SlurmJob::name),
          of("User UserName", "u", "USER", SlurmJob::user),
          of("Account", "a", "ACCOUNT", job -> job.ad().text("AcctGroup")),
          of("Partition", "P", "PARTITION", job -> SlurmJob.PARTITION),
          of("Cluster", "", "CLUSTER", job -> SlurmJob.PARTITION),
          of("QOS", "q", "QOS", job -> "normal"),
          of("State", "T", "STATE", SlurmJob::state),
          of("StateCompact", "t", "ST", job -> job.state().code),
          of("Reason", "r", "REASON", Field::reason),
          of(
              "ReasonList",
              "R",
              "NODELIST(REASON)",
              job -> job.state() == State.PENDING ? "(" + reason(job) + ")" : node(job)),
          of("NodeList", "N", "NODELIST", Field::node),
          of("BatchHost", "B", "EXEC_HOST", Field::node),
          of("NNodes NumNodes AllocNodes", "D", "NODES", job -> 1),
          of("AllocCPUS", "", "CPUS", job -> job.ad().number("CpusProvisioned")),
          of("NCPUS NumCPUs ReqCPUS", "C", "CPUS", job -> amount(job, "Cpus")),
          of("ReqMem MinMemory", "m", "MIN_MEMORY", job -> amount(job, "Memory") + "M"),
          of("AllocTRES ReqTRES tres-alloc", "", "TRES_ALLOC", Field::resources),
          of(
              "MaxRSS",
              "",
              "MAX_RSS",
              job ->
                  job.ad().has("ResidentSetSize") ? job.ad().number("ResidentSetSize") + "K" : ""),
          of("Priority PriorityLong", "Q", "PRIORITY", job -> job.ad().number("JobPrio")),
          of(
              "ExitCode exit_code",
              "",
              "EXIT_CODE",
              job -> job.ad().number("ExitCode") + ":" + job.ad().number("ExitSignal")),
          of("Submit SubmitTime", "V", "SUBMIT_TIME", job -> date(job, "QDate")),
          of("Start StartTime", "S", "START_TIME", job -> date(job, "JobStartDate")),
          of("End EndTime", "e", "END_TIME", job -> date(job, "CompletionDate")),
          of("Elapsed", "", "TIME", job -> clock(elapsed(job))),
          of("ElapsedRaw", "", "TIME", Field::elapsed),
          of("TimeUsed", "M", "TIME", job -> brief(elapsed(job))),
          of("Timelimit", "", "TIME_LIMIT", job -> limited(job, Field::clock)),
          of("TimeLimitBrief", "l", "TIME_LIMIT", job -> limited(job, Field::brief)),
          of(
              "TimeLeft",
              "L",
              "TIME_LEFT",
              job -> limited(job, limit -> brief(Math.max(0, limit - elapsed(job))))),
          of("TotalCPU", "", "TOTAL_CPU", job -> clock(job.ad().number("RemoteUserCpu"))),
          of(
              "CPUTime",
              "",
              "CPU_TIME",
              job -> clock(elapsed(job) * job.ad().number("CpusProvisioned"))),
          of(
              "CPUTimeRAW",
              "",
              "CPU_TIME",
              job -> elapsed(job) * job.ad().number("CpusProvisioned")));

  private static Field of(
      String names, String letter, String heading, Function<SlurmJob, Object> value) {
    return new Field(List.of(names.split(" ", -1)), letter, heading, value);
  }

  static Field named(String name) throws InputException {
    for (Field field : ALL) {
      if (field.letter().equals(name) || field.names().stream().anyMatch(name::equalsIgnoreCase)) {
        return field;
      }
    }
    List<String> known =
        ALL.stream()
            .map(field -> name.length() == 1 ? field.letter() : field.names().get(0))
            .filter(text -> !text.isEmpty())
            .toList();
    throw new InputException(
        "allot's shim has no field " + Text.quoted(name) + ", only " + String.join(" ", known));
  }

  /** Control characters are escaped, so that no job's name can pass for another row. */
  String of(SlurmJob job) {
    return Text.printable(value.apply(job).toString());
  }

  /** Padded on the left if the width is positive, and cut to it. Zero is any width. */
  static String fit(String text, int width) {
    return width == 0
        ? text
        : String.format(Locale.ROOT, "%" + width + "." + Math.abs(width) + "s", text);
  }

  private static String reason(SlurmJob job) {
    String why = job.ad().text("WaitReason");
    if (job.state() != State.PENDING) {
      return "None";
    } else if (job.ad().has("HoldReason")) {
      return why.contains("allot retry") ? "DependencyNeverSatisfied" : "JobHeldUser";
    } else if (why.contains("comes after")) {
      return "Dependency";
    }
    return why.contains("begins at")
        ? "BeginTime"
        : why.contains("at once") ? "JobArrayTaskLimit" : "Resources";
  }

  private static String node(SlurmJob job) {
    return job.state() == State.PENDING
        ? ""
        : job.ad().text("RemoteHost").replaceAll(".*@|\\..*", "");
  }

  private static long amount(SlurmJob job, String resource) {
    AdView ad = job.ad();
    String name =
        ad.has(resource + "Provisioned") ? resource + "Provisioned" : "Request" + resource;
    return (long) Math.ceil(UsageTotals.number(ad.ad(), name));
  }

  private static String resources(SlurmJob job) {
    long gpus = amount(job, "GPUs");
    return "cpu="
        + amount(job, "Cpus")
        + (gpus > 0 ? ",gres/gpu=" + gpus : "")
        + ",mem="
        + amount(job, "Memory")
        + "M,node=1";
  }

  private static long elapsed(SlurmJob job) {
    AdView ad = job.ad();
    if (job.state().hasEnded()) {
      return ad.number(WALL);
    }
    return job.state() == State.PENDING
        ? 0
        : Math.max(0, ad.nowSeconds() - ad.number("JobStartDate"));
  }

  private static String limited(SlurmJob job, LongFunction<String> form) {
    return job.ad().has("MaxRuntime") ? form.apply(job.ad().number("MaxRuntime")) : "UNLIMITED";
  }

  private static String date(SlurmJob job, String attribute) {
    return job.ad().has(attribute)
        ? Moments.format(job.ad().number(attribute), ZoneId.systemDefault()).replace(' ', 'T')
        : "Unknown";
  }

  private static String clock(long seconds) {
    return (seconds < 86_400 ? "" : seconds / 86_400 + "-")
        + String.format(
            Locale.ROOT, "%02d:%02d:%02d", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
  }

  private static String brief(long seconds) {
    return clock(seconds).replaceFirst("^(00:)?0?", "");
  }
}
