package allot.core.schedule;

import allot.classad.ClassAd;
import allot.core.gpu.GpuShares;
import allot.core.job.WholeCores;
import allot.core.resource.Amounts;
import allot.core.resource.Share;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How much of each resource a waiting job can do without, in whatever order the running jobs end.
 *
 * <p>The job starts only when enough of everything that it lacks has been freed. Whichever jobs
 * free that also free their other resources, and the least that they could free is counted on here.
 *
 * @param spare in thousandths; a resource that is absent does not matter to the job
 * @param awaited cards that no further job may have a part of, since any may come free first
 * @param choosy whether no further job may have all of one either
 */
record Slack(Map<String, Long> spare, Set<Share.Member> awaited, boolean choosy) {
  static final Slack UNLIMITED = new Slack(Map.of(), Set.of(), false);

  /**
   * For a job that would get this claim in an empty slot.
   *
   * @param awaited the cards that would suit it, if too few of them are free
   */
  static Slack of(Claim wanted, Share free, List<Share> running, Set<Share.Member> awaited) {
    Share need = wanted.share();
    Map<String, Long> spare = new HashMap<>();
    for (String resource : need.amounts().names()) {
      // Where only some devices will do, their number says nothing.
      if (need.thousandthsOf(resource) > 0
          && wanted.job().ad().lookup("Require" + resource) == null) {
        long freed = 0;
        for (String lacking : need.amounts().names()) {
          long lack = need.thousandthsOf(lacking) - free.thousandthsOf(lacking);
          freed = lack > 0 ? Math.max(freed, leastFreed(resource, lacking, lack, running)) : freed;
        }
        spare.put(resource, free.thousandthsOf(resource) + freed - need.thousandthsOf(resource));
      }
    }
    if (WholeCores.cpusPerUnit(wanted.job().ad()) > 1) {
      // Even a spare thread may be part of the next core to come free.
      spare.put(Amounts.CPUS, 0L);
    }
    ClassAd job = wanted.job().ad();
    boolean choosy =
        GpuShares.memoryWanted(job) > 0
            || awaited.stream().anyMatch(card -> job.lookup("Require" + card.resource()) != null);
    return new Slack(spare, awaited, choosy);
  }

  /** What one running job holds of the resource that is lacking, and of the one in question. */
  private record Holding(long lacking, long other) {}

  /** A lower bound on what any jobs that make up the lack hold of the resource. */
  private static long leastFreed(String resource, String lacking, long lack, List<Share> running) {
    List<Holding> holders = new ArrayList<>();
    long total = 0;
    for (Share share : running) {
      if (share.thousandthsOf(lacking) > 0) {
        holders.add(new Holding(share.thousandthsOf(lacking), share.thousandthsOf(resource)));
        total += share.thousandthsOf(lacking);
      }
    }
    long unavoidable = 0;
    for (Holding holder : holders) {
      unavoidable += total - holder.lacking() < lack ? holder.other() : 0;
    }
    return Math.max(unavoidable, Math.max(byNumber(holders, lack), byRatio(holders, lack)));
  }

  /** So many jobs must end at the least, and they cannot hold less than the smallest do. */
  private static long byNumber(List<Holding> holders, long lack) {
    holders.sort(Comparator.comparingLong(holder -> -holder.lacking()));
    int count = 0;
    for (long made = 0; made < lack && count < holders.size(); count++) {
      made += holders.get(count).lacking();
    }
    return holders.stream().mapToLong(Holding::other).sorted().limit(count).sum();
  }

  /** Nor less than if the jobs that hold least of it could end in parts. */
  private static long byRatio(List<Holding> holders, long lack) {
    holders.sort(Comparator.comparingDouble(holder -> (double) holder.other() / holder.lacking()));
    double freed = 0;
    long left = lack;
    for (Holding holder : holders) {
      long part = Math.min(left, holder.lacking());
      freed += (double) holder.other() * part / holder.lacking();
      left -= part;
    }
    return (long) freed;
  }

  boolean covers(Share share) {
    // Sums say nothing here: eight cards that are each half free have no room for one whole.
    for (Share.Member card : awaited) {
      long taken = share.thousandthsOf(card.resource(), card.id());
      if (taken > 0 && (choosy || taken < Share.WHOLE)) {
        return false;
      }
    }
    for (Map.Entry<String, Long> entry : spare.entrySet()) {
      if (share.thousandthsOf(entry.getKey()) > Math.max(0, entry.getValue())) {
        return false;
      }
    }
    return true;
  }

  /** After a job with this share has started (-1) or ended (1). */
  Slack plus(int sign, Share share) {
    Map<String, Long> changed = new HashMap<>(spare);
    changed.replaceAll((resource, amount) -> amount + sign * share.thousandthsOf(resource));
    return new Slack(changed, awaited, choosy);
  }
}
