package allot.agent.engine;

import allot.core.job.EndCause;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.linux.enforce.Enclosure;
import allot.linux.process.Self;
import allot.linux.scratch.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts scratch directories, and kills a job that is over its disk. It goes on under a quota,
 * which an owner can leave and which does not cover sub-slots.
 *
 * <p>A job and its sub-jobs are counted together, so that no fresh figure is added to a stale one,
 * and apart from their memory, whose samples must not wait for a large tree.
 */
final class DiskMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(DiskMonitor.class);
  private static final long QUICKEST_MILLIS = 1000;

  /** A job's counts take no more than one part in this many of a core. */
  private static final long IDLE_PARTS = 50;

  private record Counted(LiveJob job, Scratch scratch, Enclosure enclosure) {}

  /** What each job's own directory holds; nothing for one that could not be read. */
  private record Count(Map<LiveJob, Long> bytes, Map<LiveJob, IOException> errors, long millis) {}

  private final Services services;
  private final JobTerminator terminator;
  private final Set<LiveJob> watchedTops = new HashSet<>();

  DiskMonitor(Services services, JobTerminator terminator) {
    this.services = services;
    this.terminator = terminator;
  }

  void watch(LiveJob job) {
    LiveJob top = job;
    while (top.parent != null) {
      top = top.parent;
    }
    if (job.grant().scratch() != null && watchedTops.add(top)) {
      countAfter(QUICKEST_MILLIS, top);
    }
  }

  private void countAfter(long millis, LiveJob top) {
    services.loop().after(millis, () -> count(top));
  }

  private void count(LiveJob top) {
    List<Counted> tree = new ArrayList<>();
    collect(top, tree);
    if (tree.isEmpty()) {
      watchedTops.remove(top);
      top.diskBytes = 0;
      return;
    }
    services
        .loop()
        .offload(
            () -> measure(tree),
            count -> {
              countAfter(Math.max(QUICKEST_MILLIS, IDLE_PARTS * count.millis()), top);
              count.errors().forEach(DiskMonitor::warnOnce);
              judge(top, count.bytes());
            },
            error -> {
              countAfter(QUICKEST_MILLIS, top);
              warnOnce(top, error);
            });
  }

  private static void collect(LiveJob job, List<Counted> tree) {
    if (job.stage == LiveJob.Stage.RUNNING) {
      String scratch = job.grant().scratch();
      if (scratch != null) {
        tree.add(new Counted(job, new Scratch(Path.of(scratch)), job.enclosure()));
      }
      job.children.forEach(child -> collect(child, tree));
    }
  }

  /** Runs on a worker. */
  private static Count measure(List<Counted> tree) {
    long began = Self.bootMillis();
    Map<LiveJob, Long> bytes = new HashMap<>();
    Map<LiveJob, IOException> errors = new HashMap<>();
    for (Counted each : tree) {
      try {
        bytes.put(each.job(), each.scratch().usedBytes(each.enclosure().pids()));
      } catch (IOException e) {
        errors.put(each.job(), e);
      }
    }
    return new Count(bytes, errors, Self.bootMillis() - began);
  }

  private static void warnOnce(LiveJob job, Exception error) {
    if (job.stage == LiveJob.Stage.RUNNING && !job.unmeasurable) {
      LOG.warn("cannot count the disk of job {}: {}", job.number, JobMessages.cause(error));
      job.unmeasurable = true;
    }
  }

  /**
   * Sub-jobs are judged first, so that what they are killed for is not held against their parent.
   */
  private void judge(LiveJob job, Map<LiveJob, Long> own) {
    if (job.stage != LiveJob.Stage.RUNNING) {
      return;
    }
    List.copyOf(job.children).forEach(child -> judge(child, own));
    long limit = limitKib(job) << 10;
    while (addUp(job, own) > limit) {
      LiveJob victim = own.getOrDefault(job, 0L) > limit ? job : largestPayload(job);
      terminator.kill(victim, EndCause.DISK, explain(victim, job));
    }
  }

  private static long addUp(LiveJob job, Map<LiveJob, Long> own) {
    job.diskBytes = 0;
    if (job.stage == LiveJob.Stage.RUNNING) {
      long below = job.children.stream().mapToLong(child -> addUp(child, own)).sum();
      job.diskBytes = own.getOrDefault(job, 0L) + below;
    }
    return job.diskBytes;
  }

  /** As with memory, a sub-job goes before the job that started it. */
  private static LiveJob largestPayload(LiveJob job) {
    return job.children.stream()
        .filter(child -> child.diskBytes > 0)
        .max(Comparator.comparingLong(child -> child.diskBytes))
        .map(DiskMonitor::largestPayload)
        .orElse(job);
  }

  private static long limitKib(LiveJob job) {
    return job.claim().share().amounts().diskKib();
  }

  private static String explain(LiveJob victim, LiveJob limitOf) {
    String size = Quantities.phrase(Amounts.DISK, limitKib(limitOf));
    String killed = "job " + victim.number + " was killed";
    return victim.number == limitOf.number
        ? killed + " for writing more than its " + size + "; raise the limit with -d"
        : killed
            + ": the enclosing "
            + limitOf.claim().slot()
            + " and its sub-slots wrote more than its "
            + size
            + "; give that job more with -d";
  }
}
