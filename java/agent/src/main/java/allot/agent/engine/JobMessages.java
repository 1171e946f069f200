package allot.agent.engine;

import allot.agent.protocol.ExitStatus;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.core.Text;
import allot.core.job.EndCause;
import allot.core.job.JobAds;
import allot.core.job.UsageReport;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.slot.Claim;
import allot.core.submit.Sizes;
import allot.linux.enforce.FinalUsage;
import allot.linux.enforce.Usage;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the agent says, to the user and in its log, about how a job ended. */
final class JobMessages {
  /** A line for every job. It has a name of its own so that it can be turned off alone. */
  static final Logger JOB_LOG = LoggerFactory.getLogger("jobs");

  private static final String SIGKILL = "9";

  private JobMessages() {}

  static String cause(Exception error) {
    return error.getMessage() == null || error instanceof RuntimeException
        ? error.toString()
        : error.getMessage();
  }

  /**
   * Says that a job, or one of its processes, was killed for memory.
   *
   * @param limitOf the job whose limit was hit: this one, one around it, or none
   */
  static String outOfMemory(LiveJob job, @Nullable LiveJob limitOf, boolean wholeJob) {
    String victim = (wholeJob ? "job " : "a process of job ") + job.number + " was killed";
    if (limitOf == null) {
      return victim
          + " because the machine, or a cgroup around allot's, ran out of memory; the job's own"
          + " limit of "
          + Sizes.formatMib(job.claim().share().amounts().memoryMib())
          + " was not reached";
    }
    Claim claim = limitOf.claim();
    long limit = claim.share().amounts().memoryMib();
    String size = Sizes.formatMib(limit) + (claim.defaultMemory() ? " (the default)" : "");
    String more = "-m or --memory, as in " + Quantities.option(Amounts.MEMORY, 2 * limit);
    return limitOf.number == job.number
        ? victim + ": out of memory, at its limit of " + size + "; raise it with " + more
        : victim
            + ": the enclosing "
            + claim.slot()
            + " ran out of memory, at its limit of "
            + size
            + "; give that job more with "
            + more;
  }

  static EndCause memoryCause(LiveJob job, @Nullable LiveJob limitOf) {
    return job.equals(limitOf) ? EndCause.MEMORY : EndCause.MEMORY_SHORTAGE;
  }

  static String outOfProcesses(LiveJob job, String consequence) {
    return "job "
        + job.number
        + " "
        + consequence
        + " its limit of "
        + job.grant().maxProcesses()
        + " processes and threads; an administrator can raise JOB_MAX_PROCESSES";
  }

  static String stuck(LiveJob job) {
    return job.claim().slot()
        + " of job "
        + job.number
        + " is stuck: its processes or its cgroup will not go, so it stays booked until they do";
  }

  static void noteRemains(LiveJob job, FinalUsage remains) {
    job.total = remains.usage();
    if (remains.oomKilled()) {
      LiveJob limitOf = job;
      if (!remains.ownLimitHit()) {
        String hit = remains.enclosingLimitHit().orElse("");
        do {
          limitOf = limitOf.parent;
        } while (limitOf != null && !hit.equals(cgroupOf(limitOf)));
      }
      job.memoryKill = memoryCause(job, limitOf);
      job.remarks.add(outOfMemory(job, limitOf, JobAds.oomKillsWholeJob(job.record.job().ad())));
    }
    if (remains.processLimitHit()) {
      job.remarks.add(outOfProcesses(job, "was refused new processes at"));
    }
  }

  private static @Nullable String cgroupOf(LiveJob job) {
    JobRecord.Cgroup cgroup = job.grant().cgroup();
    return cgroup == null ? null : cgroup.path();
  }

  static void tellStart(LiveJob job, JobHook listener) {
    double byThisAgent = (job.grantedAtNanos - job.knownAtNanos) / 1e9;
    // The ad has whole seconds only, but includes the wait under earlier agents.
    double queuedAt = (double) JobAds.queuedAt(job.record.job().ad());
    listener.started(
        Math.max(byThisAgent, job.claim().startedAt() - queuedAt - 1),
        (System.nanoTime() - job.grantedAtNanos) / 1e9);
  }

  static FinishedJob.@Nullable Exit exitIn(Message finish) {
    boolean bySignal = finish.text("signal").isPresent();
    try {
      String number = finish.text(bySignal ? "signal" : "exit").orElse("");
      return new FinishedJob.Exit(bySignal, Long.parseLong(number));
    } catch (NumberFormatException e) {
      return null;
    }
  }

  /** The answer to the wrapper's {@code finish}. */
  static Message done(LiveJob job, Message finish) {
    Message done = new Message("done");
    JobRecord.Stop stop = job.record.stop();
    if (stop != null) {
      done.add("message", stop.message());
    }
    done.addAll("message", job.remarks);
    if (job.stuck) {
      done.add("message", stuck(job));
    } else if (finish.isYes("usage") && job.total != null) {
      done.addAll("message", UsageReport.of(Endings.describe(job, "").ad()));
    }
    if (stop != null && stop.status().isPresent()) {
      done.add("status", stop.status().getAsLong());
    } else if (job.memoryKill != null && finish.text("signal").orElse("").equals(SIGKILL)) {
      done.add("status", ExitStatus.OUT_OF_MEMORY);
    }
    return done;
  }

  static String summary(LiveJob job) {
    String owner = Text.printable(JobAds.owner(job.record.job().ad()));
    String line = "job " + job.number + " of " + owner + " " + usage(job);
    return job.remarks.isEmpty() ? line : line + "; " + String.join("; ", job.remarks);
  }

  private static String usage(LiveJob job) {
    Usage total = Objects.requireNonNull(job.total);
    Amounts amounts = job.claim().share().amounts();
    return "ran "
        + seconds(job.endedAt - job.grant().grantedAt())
        + " in "
        + job.claim().slot()
        + ", using "
        + seconds(total.cpuMicros() / 1000)
        + " of CPU time on "
        + Quantities.phrase(Amounts.CPUS, amounts.cpus())
        + " and at most "
        + Sizes.formatMib(FinishedJob.mib(total.peakMemoryBytes()))
        + " of its "
        + Sizes.formatMib(amounts.memoryMib());
  }

  private static String seconds(long millis) {
    return millis / 1000 + "." + millis % 1000 / 100 + millis % 100 / 10 + " s";
  }
}
