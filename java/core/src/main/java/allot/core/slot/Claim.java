package allot.core.slot;

import allot.classad.ClassAd;
import allot.classad.Value;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.resource.Gpus;
import allot.core.resource.Quantities;
import allot.core.resource.Share;
import allot.core.topology.CpuSet;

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
    long startedAt) {

  /** The configured slot that this one is, or lies within. */
  public String home() {
    int cut = slot.indexOf('_');
    return cut < 0 ? slot : slot.substring(0, cut);
  }

  public boolean isStatic() {
    return slot.equals(source);
  }

  public Claim on(CpuSet cpus) {
    return new Claim(
        job, slot, source, depth, share.withCpus(cpus), cpusShared, defaultMemory, startedAt);
  }

  public Claim of(Job other) {
    return new Claim(other, slot, source, depth, share, cpusShared, defaultMemory, startedAt);
  }

  public Claim since(long moment) {
    return new Claim(job, slot, source, depth, share, cpusShared, defaultMemory, moment);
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
    return depth > 0 ? ad.put("EnclosingSlot", source) : ad;
  }
}
