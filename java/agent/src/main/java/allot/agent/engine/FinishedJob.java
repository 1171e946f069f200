package allot.agent.engine;

import allot.agent.state.JobRecord;
import allot.classad.ClassAd;
import allot.core.explain.Timeline;
import allot.core.job.EndCause;
import allot.core.job.JobAds;
import allot.core.job.MemoryEstimates;
import allot.core.job.Use;
import allot.core.lifecycle.Exit;
import allot.core.lifecycle.JobOutcome;
import allot.core.lifecycle.StopReason;
import allot.core.slot.Claim;
import allot.linux.enforce.Usage;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of a job that is over. It is a value, so any thread may make its ad.
 *
 * @param measured absent if it never started, or if what the kernel knew of it is lost
 * @param endedAt in seconds since 1970; for a job that ended unseen, when that was found
 */
public record FinishedJob(
    JobRecord record,
    String hostname,
    JobOutcome outcome,
    @Nullable Measured measured,
    long endedAt) {
  private static final long REMOVED = 3;
  private static final long COMPLETED = 4;

  /** Left out where they are unknown, so that a request's own values cannot pass for them. */
  private static final Set<String> OUTCOMES =
      Set.of(
          "jobstate",
          "endreason",
          "memoryshortage",
          "exitcode",
          "exitsignal",
          "exitbysignal",
          "remotewallclocktime",
          "cacheusage",
          "gpususage",
          "gpusaverageusage",
          "gpusmemoryusage",
          "gpusmemoryinuse",
          "gpusidleseconds");

  /**
   * What a job used.
   *
   * @param last the last sample while it ran
   * @param total what the kernel had counted at the end
   * @param runMillis absent if no agent saw it end
   */
  public record Measured(Use last, Usage total, OptionalLong runMillis) {}

  /** A job of which only the record is left, and perhaps the exit status. */
  public static FinishedJob unseen(
      JobRecord record, @Nullable Exit exit, String hostname, long now) {
    return new FinishedJob(
        record, hostname, JobOutcome.recovered(record.stop(), exit, true), null, now);
  }

  public EndCause cause() {
    return outcome.cause(JobAds.oomKillsWholeJob(record.job().ad()));
  }

  public long number() {
    return record.job().number();
  }

  /** Why it, or any of its processes, was killed for memory. */
  public @Nullable EndCause memoryKill() {
    EndCause cause = cause();
    if (cause == EndCause.MEMORY || cause == EndCause.MEMORY_SHORTAGE) {
      return cause;
    }
    return outcome.memoryKill();
  }

  /** The job's final ad, which is its record in the history. */
  public ClassAd ad() {
    EndCause cause = cause();
    Exit exit = outcome.exit();
    List<String> reasons = outcome.reasons();
    JobRecord.Grant grant = cause == EndCause.NOT_STARTED ? null : record.grant();
    ClassAd asked = withoutOutcomes(record.job().ad());
    ClassAd.Builder ad =
        grant == null ? asked.toBuilder() : granted(asked, grant.claim().atCeiling());
    long queuedAt = JobAds.queuedAt(asked);
    long waitedUntil = grant == null ? endedAt : grant.claim().startedAt();
    ad.put("JobStatus", grant == null || cause == EndCause.CANCELLED ? REMOVED : COMPLETED)
        .put("Uid", Integer.toUnsignedLong(record.requester().uid()))
        .put("WaitTime", Math.max(0, waitedUntil - queuedAt))
        .put("CompletionDate", endedAt)
        .put("EndCause", cause.word())
        .put("OutOfMemory", memoryKill() != null);
    if (memoryKill() == EndCause.MEMORY_SHORTAGE) {
      ad.put("MemoryShortage", true);
    }
    if (!reasons.isEmpty()) {
      ad.put("EndReason", String.join("; ", reasons));
    }
    if (exit != null) {
      ad.put("ExitBySignal", exit.bySignal())
          .put(exit.bySignal() ? "ExitSignal" : "ExitCode", exit.number());
    }
    if (measured != null) {
      addUse(measured, ad);
    }
    return addEvents(record, ad).build();
  }

  /** Adds what a {@link Timeline} needs beside the dates that every ad has. */
  public static ClassAd.Builder addEvents(JobRecord record, ClassAd.Builder ad) {
    if (record.waitedFor() != null) {
      ad.put(Timeline.WAITED_FOR, record.waitedFor());
    }
    StopReason stop = record.stop();
    if (stop != null && stop.date() > 0) {
      ad.put(Timeline.STOP_DATE, stop.date()).put(Timeline.STOP_REASON, stop.message());
    }
    return ad;
  }

  private static ClassAd withoutOutcomes(ClassAd ad) {
    ClassAd.Builder kept = ad.toBuilder();
    for (String name : ad.names()) {
      String lower = name.toLowerCase(Locale.ROOT);
      if (OUTCOMES.contains(lower)
          || lower.startsWith("assigned")
          || lower.endsWith("provisioned")) {
        kept.remove(name);
      }
    }
    return kept.build();
  }

  private ClassAd.Builder granted(ClassAd asked, Claim claim) {
    ClassAd.Builder ad = claim.of(claim.job().withAd(asked)).jobAd(hostname).build().toBuilder();
    ad.remove("JobState").put("AssignedCpus", claim.share().cpus().toString());
    for (Map.Entry<String, List<String>> named : claim.share().ids().entrySet()) {
      ad.put("Assigned" + named.getKey(), String.join(",", named.getValue()));
    }
    return ad;
  }

  private static void addUse(Measured measured, ClassAd.Builder ad) {
    Usage total = measured.total();
    measured.last().addTo(ad).remove("NumPids").remove("CpusUsage");
    ad.remove("GPUsUsage").remove("GPUsMemoryInUse");
    ad.put("RemoteUserCpu", total.cpuMicros() / 1e6);
    long peak = total.peakMemoryBytes();
    if (peak > 0) {
      ad.put("MemoryUsage", mib(peak))
          .put("ResidentSetSize", peak / 1024)
          .put("ImageSize", peak / 1024);
      if (measured.last().averageMemoryBytes() > 0) {
        ad.put(MemoryEstimates.AVERAGE, mib(measured.last().averageMemoryBytes()));
      }
    } else {
      ad.remove("MemoryUsage").remove("ResidentSetSize").remove("ImageSize");
    }
    if (total.peakCacheBytes() > 0) {
      ad.put("CacheUsage", mib(total.peakCacheBytes()));
    }
    if (measured.runMillis().isPresent()) {
      long millis = measured.runMillis().getAsLong();
      ad.put("RemoteWallClockTime", millis / 1e3)
          .put("CpusUsage", Math.round(total.cpuMicros() / 10.0 / Math.max(1, millis)) / 100.0);
    }
  }

  static long mib(long bytes) {
    return (bytes + (1 << 20) - 1) >> 20;
  }
}
