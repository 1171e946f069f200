package allot.core.slot;

import allot.classad.ClassAd;
import allot.classad.Value;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.MemoryRange;
import allot.core.job.Suspension;
import allot.core.resource.Amounts;
import allot.core.resource.Gpus;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import allot.core.topology.CpuSet;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A job and the slot that it holds.
 *
 * @param job with every request filled in, defaults too
 * @param slot such as {@code slot1_7}; a static slot's own name when the job has it whole
 * @param source the slot that it was taken from
 * @param depth how many jobs enclose this one
 * @param cpusShared whether other slots run on the same CPUs
 * @param defaultMemory whether the job named no amount of memory
 */
public record Claim(
    Job job,
    String slot,
    String source,
    int depth,
    Share share,
    boolean cpusShared,
    boolean defaultMemory,
    long startedAt,
    Suspension suspension) {

  /** Of a job that has never been suspended. */
  public Claim(
      Job job,
      String slot,
      String source,
      int depth,
      Share share,
      boolean cpusShared,
      boolean defaultMemory,
      long startedAt) {
    this(job, slot, source, depth, share, cpusShared, defaultMemory, startedAt, Suspension.NONE);
  }

  /** The configured slot that this one is, or lies within. */
  public String home() {
    int cut = slot.indexOf('_');
    return cut < 0 ? slot : slot.substring(0, cut);
  }

  public boolean isStatic() {
    return slot.equals(source);
  }

  public Claim on(CpuSet cpus) {
    return with(share.withCpus(cpus));
  }

  public Claim with(Share other) {
    return new Claim(
        job, slot, source, depth, other, cpusShared, defaultMemory, startedAt, suspension);
  }

  public Claim with(Suspension other) {
    return new Claim(job, slot, source, depth, share, cpusShared, defaultMemory, startedAt, other);
  }

  public Claim of(Job other) {
    return new Claim(
        other, slot, source, depth, share, cpusShared, defaultMemory, startedAt, suspension);
  }

  public Claim since(long moment) {
    return new Claim(
        job, slot, source, depth, share, cpusShared, defaultMemory, moment, suspension);
  }

  /** The date at which its time limit runs out. Empty if it has none, or its clock is stopped. */
  public OptionalLong endsAt() {
    OptionalLong limit = JobAds.maxRuntimeSeconds(job.ad());
    return limit.isEmpty() || suspension.isActive()
        ? OptionalLong.empty()
        : OptionalLong.of(startedAt + limit.getAsLong() + suspension.earlierMillis() / 1000);
  }

  /** The job's ad, with where it runs and what it was given. */
  public ClassAd.Builder jobAd(String hostname) {
    ClassAd.Builder ad = JobAds.started(job.ad(), slot + "@" + hostname, startedAt);
    for (String resource : share.amounts().names()) {
      ad.put(
          resource + "Provisioned",
          Quantities.isGpu(resource)
              ? Gpus.amount(share.thousandthsOf(resource))
              : Value.of(share.amounts().get(resource)));
    }
    if (suspension.count() > 0) {
      ad.put("TotalSuspensions", suspension.count())
          .put(JobAds.SUSPENDED_SECONDS, suspension.earlierMillis() / 1000);
    }
    if (suspension.isActive()) {
      ad.put("JobStatus", JobAds.SUSPENDED)
          .put("JobState", "Suspended")
          .put("SuspendReason", suspension.reason());
    }
    return depth > 0 ? ad.put("EnclosingSlot", source) : ad;
  }

  public Claim resized(Share other, boolean stillDefaultMemory) {
    return new Claim(
        job, slot, source, depth, other, cpusShared, stillDefaultMemory, startedAt, suspension);
  }

  public Claim withMemory(long mib) {
    return with(share.withAmounts(share.amounts().with(Amounts.MEMORY, mib)));
  }

  /** Present if its memory follows its use. Its share then has what is booked now. */
  public Optional<MemoryRange> memoryRange() {
    return MemoryRange.grantedTo(job.ad());
  }

  /** The memory past which it is killed. */
  public long memoryLimitMib() {
    return memoryRange().map(MemoryRange::max).orElse(share.amounts().memoryMib());
  }

  /** As the job itself sees it, with all the memory that it may come to use. */
  public Claim atCeiling() {
    return memoryRange().map(range -> withMemory(range.max())).orElse(this);
  }
}
