package allot.agent.engine;

import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.Text;
import allot.core.job.EndCause;
import allot.core.job.JobAds;
import allot.core.lifecycle.Event;
import allot.core.lifecycle.Exit;
import allot.core.lifecycle.Interruption;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.slot.Claim;
import allot.core.submit.Durations;
import allot.core.submit.Sizes;
import allot.linux.enforce.FinalUsage;
import allot.linux.enforce.Usage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the agent and a wrapper tell each other, and the log, about how a job ended. */
public final class JobMessages {
  private static final int MOST_NAMED = 10;

  private JobMessages() {}

  static @Nullable Exit exitIn(Message finish) {
    long signal = numberIn(finish, "signal");
    long code = numberIn(finish, "exit");
    return signal < 0 && code < 0 ? null : new Exit(signal >= 0, signal >= 0 ? signal : code);
  }

  static Interruption interruptionIn(Message finish, long graceMillis) {
    long toGroup = numberIn(finish, "group_signal");
    long signal = Math.max(toGroup, numberIn(finish, "wrapper_signal"));
    long outlived = 1000 * numberIn(finish, "signal_age");
    return signal > 0
        ? new Interruption((int) signal, toGroup > 0).unlessOutlived(outlived, graceMillis)
        : Interruption.NONE;
  }

  static long numberIn(Message message, String key) {
    try {
      return message.text(key).map(Integer::parseInt).orElse(-1);
    } catch (NumberFormatException e) {
      return -1;
    }
  }

  static String leftovers(LiveJob job, List<String> processes) {
    return "job %s left %s running, which allot stopped: %s"
        .formatted(job.number, count(processes), list(processes));
  }

  static String survivors(LiveJob job, List<String> processes, long graceSeconds) {
    return "job %s had %s still running after its KILLING_TIMEOUT of %s, which allot killed: %s"
        .formatted(job.number, count(processes), Durations.format(graceSeconds), list(processes));
  }

  static String abandoned(LiveJob job, List<String> subJobs) {
    String cure = job.outcome().wasInterrupted() ? "" : "; a job must wait for them";
    return "job %s ended before its sub-jobs (%s), which allot stopped%s"
        .formatted(job.number, list(subJobs), cure);
  }

  private static String count(List<String> processes) {
    return processes.size() + (processes.size() == 1 ? " process" : " processes");
  }

  private static String list(List<String> processes) {
    return processes.size() <= MOST_NAMED
        ? String.join(", ", processes)
        : String.join(", ", processes.subList(0, MOST_NAMED)) + " and others";
  }

  static String endedWith(LiveJob sub, LiveJob job, String how) {
    return "job " + sub.number + " was " + how + " with its enclosing job " + job.number;
  }

  /**
   * Says that a job, or one of its processes, was killed for memory.
   *
   * @param limitOf the job whose limit was hit: this one, one around it, or none
   */
  public static String outOfMemory(LiveJob job, @Nullable LiveJob limitOf, boolean wholeJob) {
    String victim = (wholeJob ? "job " : "a process of job ") + job.number + " was killed";
    if (limitOf == null) {
      return ("%s because the machine, or a cgroup around allot's, ran out of memory; the job's own"
              + " limit of %s was not reached")
          .formatted(victim, Sizes.formatMib(job.claim().memoryLimitMib()));
    }
    Claim claim = limitOf.claim();
    long limit = claim.memoryLimitMib();
    String size = Sizes.formatMib(limit) + (claim.defaultMemory() ? " (the default)" : "");
    String more = "-m or --memory, as in " + Quantities.option(Amounts.MEMORY, 2 * limit);
    double asked =
        Evaluator.attribute("RequestMemory", claim.job().ad(), ClassAd.EMPTY, 0).number().orElse(0);
    if (claim.memoryRange().isPresent() && limit < asked) {
      return "%s: out of memory, at the %s that the memory quota allows job %s; have that raised"
          .formatted(victim, size, limitOf.number);
    }
    return limitOf.number == job.number
        ? victim + ": out of memory, at its limit of " + size + "; raise it with " + more
        : "%s: the enclosing %s ran out of memory, at its limit of %s; give that job more with %s"
            .formatted(victim, claim.slot(), size, more);
  }

  public static EndCause memoryCause(LiveJob job, @Nullable LiveJob limitOf) {
    return job.equals(limitOf) ? EndCause.MEMORY : EndCause.MEMORY_SHORTAGE;
  }

  public static String outOfProcesses(LiveJob job, String consequence) {
    return ("job %s %s its limit of %s processes and threads; an administrator can raise"
            + " JOB_MAX_PROCESSES")
        .formatted(job.number, consequence, job.grant().maxProcesses());
  }

  static String stuck(LiveJob job) {
    return ("%s of job %s is stuck: its processes or its cgroup will not go, so it stays booked"
            + " until they do")
        .formatted(job.claim().slot(), job.number);
  }

  /** What the kernel did to a job that is gone. */
  static List<Event> remarksOn(LiveJob job, FinalUsage usage) {
    List<Event> remarks = new ArrayList<>(0);
    if (usage.oomKilled()) {
      LiveJob limitOf = job;
      if (!usage.ownLimitHit()) {
        String hit = usage.enclosingLimitHit().orElse("");
        do {
          limitOf = limitOf.parent;
        } while (limitOf != null && !hit.equals(cgroupOf(limitOf)));
      }
      boolean whole = JobAds.oomKillsWholeJob(job.record.job().ad());
      remarks.add(new Event.Noted(outOfMemory(job, limitOf, whole), memoryCause(job, limitOf)));
    }
    if (usage.processLimitHit()) {
      remarks.add(new Event.Noted(outOfProcesses(job, "was refused new processes at"), null));
    }
    return remarks;
  }

  private static @Nullable String cgroupOf(LiveJob job) {
    JobRecord.Cgroup cgroup = job.grant().cgroup();
    return cgroup == null ? null : cgroup.path();
  }

  static String summary(LiveJob job, Usage total) {
    Amounts amounts = job.claim().atCeiling().share().amounts();
    List<String> remarks = job.outcome().remarks();
    return "job "
        + job.number
        + " of "
        + Text.printable(JobAds.owner(job.record.job().ad()))
        + " ran "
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
        + Sizes.formatMib(amounts.memoryMib())
        + (remarks.isEmpty() ? "" : "; " + String.join("; ", remarks));
  }

  private static String seconds(long millis) {
    return millis / 1000 + "." + millis % 1000 / 100 + millis % 100 / 10 + " s";
  }
}
