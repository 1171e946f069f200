package allot.cli.slurm;

import allot.cli.slurm.SlurmJob.State;
import allot.core.InputException;
import allot.core.config.Words;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** The few of its commands that job scripts and workflow engines use. */
record Scontrol(SlurmOptions options) implements Shim {
  /** Lines of attributes, each with the field that gives it. */
  private static final List<String> JOB =
      List.of(
          "JobName=JobName",
          "UserId=User Account=Account Priority=Priority",
          "JobState=State Reason=Reason ExitCode=ExitCode",
          "RunTime=Elapsed TimeLimit=Timelimit",
          "SubmitTime=Submit StartTime=Start EndTime=End",
          "Partition=Partition NodeList=NodeList BatchHost=BatchHost",
          "NumNodes=NNodes NumCPUs=NCPUS TRES=AllocTRES");

  Scontrol() {
    this(new SlurmOptions("oneliner,o details,d quiet,Q", "clusters,M="));
  }

  @Override
  public List<String> run(List<String> operands, Consumer<String> warnings)
      throws IOException, InputException {
    int length =
        operands.size() > 1 && operands.get(0).equals("show") ? 2 : Math.min(1, operands.size());
    String command = String.join(" ", operands.subList(0, length)).toLowerCase(Locale.ROOT);
    List<String> rest = Words.list(String.join(",", operands.subList(length, operands.size())));
    switch (command) {
      case "show job", "show jobs", "show jobid" -> {
        return show(rest.isEmpty() ? SlurmJobs.queued() : SlurmJobs.require(rest));
      }
      case "show hostname", "show hostnames" -> {
        List<String> hosts =
            rest.isEmpty()
                ? Words.list(System.getenv().getOrDefault("SLURM_JOB_NODELIST", ""))
                : rest;
        if (hosts.isEmpty() || String.join("", hosts).contains("[")) {
          throw new InputException(
              "allot's jobs have one host, which SLURM_JOB_NODELIST names inside them");
        }
        return hosts;
      }
      case "hold", "release", "suspend", "resume" -> Scancel.change(command, named(rest));
      case "requeue" -> requeue(named(rest));
      default ->
          throw new InputException(
              "allot's shim has show job, show hostnames, hold, release, suspend, resume and requeue;"
                  + " for the rest see `allot --help`");
    }
    return List.of();
  }

  private static List<SlurmJob> named(List<String> ids) throws IOException, InputException {
    if (ids.isEmpty()) {
      throw new InputException("name a job");
    }
    return SlurmJobs.require(ids);
  }

  private List<String> show(List<SlurmJob> jobs) throws InputException {
    List<String> shown = new ArrayList<>();
    for (SlurmJob job : SlurmJobs.collapsed(jobs)) {
      StringBuilder text = new StringBuilder("JobId=" + job.number());
      if (!job.indices().isEmpty()) {
        text.append(" ArrayJobId=" + job.arrayId() + " ArrayTaskId=" + job.taskIds());
      }
      for (String line : JOB) {
        text.append(options.has("oneliner") || line.equals(JOB.get(0)) ? "" : "\n  ");
        for (String attribute : Words.split(line)) {
          String[] names = attribute.split("=", 2);
          text.append(' ').append(names[0]).append('=').append(Field.named(names[1]).of(job));
        }
      }
      shown.add(text + (options.has("oneliner") ? "" : "\n"));
    }
    return shown;
  }

  /**
   * A job cannot be retried until it has ended, and the caller may be that job, so another does it.
   */
  private static void requeue(List<SlurmJob> jobs) throws IOException, InputException {
    List<SlurmJob> running =
        jobs.stream()
            .filter(job -> job.state() != State.PENDING && !job.state().hasEnded())
            .toList();
    for (SlurmJob job : running) {
      String number = Long.toString(job.number());
      Process submit =
          new ProcessBuilder(
                  Shims.allot(),
                  "submit",
                  "--name=requeue",
                  "--memory=256M",
                  "--output=/dev/null",
                  "--after-any=" + number,
                  "--append=+" + SlurmJobs.REQUEUES + " = " + number,
                  "--",
                  Shims.allot(),
                  "retry",
                  number)
              .redirectOutput(Redirect.DISCARD)
              .redirectError(Redirect.INHERIT)
              .start();
      if (submit.onExit().join().exitValue() != 0) {
        throw new InputException("job " + number + " cannot be requeued");
      }
    }
    Scancel.change("cancel", running);
    Scancel.change("retry", jobs.stream().filter(job -> job.state().hasEnded()).toList());
  }
}
