package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.engine.JobHook;
import allot.agent.engine.LiveJob;
import allot.agent.engine.TaskDirectories;
import allot.agent.loop.Errors;
import allot.core.job.EndCause;
import allot.core.lifecycle.Event;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.linux.enforce.Enclosure;
import allot.linux.scratch.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
public final class DiskMonitor implements JobHook {
  private static final Logger LOG = LoggerFactory.getLogger(DiskMonitor.class);
  private static final long QUICKEST_MILLIS = 1000;

  /** A job's counts take no more than one part in this many of a core. */
  private static final long IDLE_PARTS = 50;

  private interface Directory {
    long usedBytes(List<Integer> processes) throws IOException;
  }

  private record Counted(LiveJob job, Directory scratch, Enclosure enclosure) {}

  /** What each job's own directory holds; nothing for one that could not be read. */
  private record Count(Map<LiveJob, Long> bytes, Map<LiveJob, IOException> errors, long millis) {}

  private final Engine engine;
  private final Set<LiveJob> watchedTops = new HashSet<>();
  private final Set<LiveJob> uncountable = new HashSet<>();

  public DiskMonitor(Engine engine) {
    this.engine = engine;
  }

  @Override
  public void released(LiveJob job) {
    uncountable.remove(job);
  }

  @Override
  public void running(LiveJob job) {
    LiveJob top = job;
    while (top.parent != null) {
      top = top.parent;
    }
    if (directoryOf(job).isPresent() && watchedTops.add(top)) {
      countAfter(QUICKEST_MILLIS, top);
    }
  }

  private static Optional<Directory> directoryOf(LiveJob job) {
    String scratch = job.grant().scratch();
    return scratch == null
        ? TaskDirectories.of(job.record()).map(inSandbox -> inSandbox::usedBytes)
        : Optional.of(new Scratch(Path.of(scratch))::usedBytes);
  }

  private void countAfter(long millis, LiveJob top) {
    engine.loop().after(millis, () -> count(top));
  }

  private void count(LiveJob top) {
    List<Counted> tree = new ArrayList<>();
    for (LiveJob job : top.subtree(each -> each.state().isActive()).toList()) {
      directoryOf(job).ifPresent(scratch -> tree.add(new Counted(job, scratch, job.enclosure())));
    }
    if (tree.isEmpty()) {
      watchedTops.remove(top);
      engine.recordUse(top, top.use().withDisk(0));
      return;
    }
    engine
        .loop()
        .offload(
            () -> measure(tree),
            count -> {
              countAfter(Math.max(QUICKEST_MILLIS, IDLE_PARTS * count.millis()), top);
              count.errors().forEach(this::warnOnce);
              judge(top, count.bytes());
            },
            error -> {
              countAfter(QUICKEST_MILLIS, top);
              warnOnce(top, error);
            });
  }

  /** Runs on a worker. */
  private Count measure(List<Counted> tree) {
    long began = engine.clock().bootMillis();
    Map<LiveJob, Long> bytes = new HashMap<>();
    Map<LiveJob, IOException> errors = new HashMap<>();
    for (Counted each : tree) {
      try {
        bytes.put(each.job(), each.scratch().usedBytes(each.enclosure().pids()));
      } catch (IOException e) {
        errors.put(each.job(), e);
      }
    }
    return new Count(bytes, errors, engine.clock().bootMillis() - began);
  }

  private void warnOnce(LiveJob job, Exception error) {
    if (job.state().isActive() && uncountable.add(job)) {
      LOG.warn("cannot count the disk of job {}: {}", job.number, Errors.describe(error));
    }
  }

  /** Sub-jobs go first, so that what they are killed for is not held against their parent. */
  private void judge(LiveJob job, Map<LiveJob, Long> own) {
    if (!job.state().isActive()) {
      return;
    }
    job.children().forEach(child -> judge(child, own));
    long limit = limitKib(job) << 10;
    while (addUp(job, own) > limit) {
      LiveJob victim = own.getOrDefault(job, 0L) > limit ? job : largestPayload(job);
      engine.post(victim, new Event.Kill(EndCause.DISK, explain(victim, job)));
    }
  }

  private long addUp(LiveJob job, Map<LiveJob, Long> own) {
    long bytes = 0;
    if (job.state().isActive()) {
      long below = job.children().stream().mapToLong(child -> addUp(child, own)).sum();
      bytes = own.getOrDefault(job, 0L) + below;
    }
    engine.recordUse(job, job.use().withDisk(bytes));
    return bytes;
  }

  /** As with memory, a sub-job goes before the job that started it. */
  private static LiveJob largestPayload(LiveJob job) {
    return job.children().stream()
        .filter(child -> child.use().diskBytes() > 0)
        .max(Comparator.comparingLong(child -> child.use().diskBytes()))
        .map(DiskMonitor::largestPayload)
        .orElse(job);
  }

  private static long limitKib(LiveJob job) {
    return job.claim().share().amounts().diskKib();
  }

  private static String explain(LiveJob victim, LiveJob limitOf) {
    String size = Quantities.phrase(Amounts.DISK, limitKib(limitOf));
    return victim.number == limitOf.number
        ? "job %s was killed for writing more than its %s; raise the limit with -d"
            .formatted(victim.number, size)
        : ("job %s was killed: the enclosing %s and its sub-slots wrote more than its %s; give that"
                + " job more with -d")
            .formatted(victim.number, limitOf.claim().slot(), size);
  }
}
