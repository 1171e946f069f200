package allot.agent.monitor;

import allot.agent.engine.Corrections;
import allot.agent.engine.Engine;
import allot.agent.engine.GroupPaths;
import allot.agent.engine.JobHook;
import allot.agent.engine.LiveJob;
import allot.agent.loop.Errors;
import allot.agent.loop.EventLoop;
import allot.agent.state.JobRecord;
import allot.core.job.Origin;
import allot.core.job.Preemptible;
import allot.core.quota.Group;
import allot.core.quota.Membership;
import allot.core.quota.Meter;
import allot.core.quota.QuotaUsage;
import allot.core.quota.Quotas;
import allot.core.resource.Amounts;
import allot.core.slot.Allocations;
import allot.linux.cgroup.Names;
import allot.linux.enforce.GroupLimits;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps each group's memory.max at its quota, and counts what ended jobs left in it. */
public final class GroupMemoryMonitor implements JobHook {
  private static final Logger LOG = LoggerFactory.getLogger(GroupMemoryMonitor.class);
  private static final long RECOUNT_MILLIS = 2000;

  private final Engine engine;
  private final @Nullable GroupLimits limits;

  /**
   * Workers take turns, and each reads the latest allocations, so an older cap never follows a
   * newer.
   */
  private final Object writing = new Object();

  private final Map<Meter, Long> leftovers = new ConcurrentHashMap<>();

  /** Every group that has been seen, since one that a reload removes must lose its cap. */
  private final Map<String, Meter> known = new ConcurrentHashMap<>();

  /** The group directories that each preemptible job lies in. */
  private final Map<Long, Set<String>> preemptible = new ConcurrentHashMap<>();

  private boolean recountIsDue;

  public GroupMemoryMonitor(Engine engine) {
    this.engine = engine;
    this.limits = engine.services().enforcer().groupLimits().orElse(null);
  }

  /** The directories of a job's groups, the innermost first, with their meters. */
  private Map<String, Meter> groupsOf(JobRecord record) {
    JobRecord.Cgroup cgroup = record.grant() == null ? null : record.grant().cgroup();
    if (limits == null
        || cgroup == null
        || cgroup.path().startsWith(Names.UNGROUPED + "/")
        || record.job().origin() instanceof Origin.InsideJob) {
      return Map.of();
    }
    Map<String, Meter> groups = new LinkedHashMap<>();
    String path = cgroup.path();
    for (String name : Group.lineage(Membership.groupOf(record.job().ad()).orElse(""))) {
      path = path.substring(0, Math.max(0, path.lastIndexOf('/')));
      if (!path.isEmpty()) {
        groups.put(path, new Meter(Meter.Kind.GROUP, name, Amounts.MEMORY));
      }
    }
    known.putAll(groups);
    return groups;
  }

  /** A cap that cannot be applied refuses the job. */
  @Override
  public void prepare(JobRecord record) throws IOException {
    cap(groupsOf(record));
  }

  @Override
  public void cleanUp(JobRecord record) throws IOException {
    count(groupsOf(record));
  }

  private void cap(Map<String, Meter> groups) throws IOException {
    if (limits == null || groups.isEmpty()) {
      return;
    }
    synchronized (writing) {
      QuotaUsage quotaUsage = engine.allocations().quotaUsage();
      for (Map.Entry<String, Meter> group : groups.entrySet()) {
        OptionalLong cap = quotaUsage.capOf(group.getValue());
        long extra = unchargedMibIn(group.getKey());
        limits.cap(
            group.getKey(),
            cap.isEmpty() ? cap : OptionalLong.of(cap.getAsLong() / Meter.UNIT + extra),
            quotaUsage.here(group.getValue()) / Meter.UNIT + extra);
      }
    }
  }

  /** Jobs that started before PREEMPTIBLE_OVER_QUOTA was set stay in their group's directory. */
  private long unchargedMibIn(String directory) {
    Allocations allocations = engine.allocations();
    return preemptible.entrySet().stream()
        .filter(job -> job.getValue().contains(directory))
        .map(job -> allocations.claimOf(job.getKey()))
        .filter(Objects::nonNull)
        .filter(claim -> allocations.isOutsideQuotas(claim.job()))
        .mapToLong(claim -> claim.share().amounts().memoryMib())
        .sum();
  }

  @Override
  public void booked(LiveJob job) {
    if (Preemptible.is(job.record().job())) {
      preemptible.put(job.number, groupsOf(job.record()).keySet());
    }
  }

  private void count(Map<String, Meter> groups) throws IOException {
    if (limits == null || groups.isEmpty()) {
      return;
    }
    synchronized (writing) {
      Map<Meter, Long> found = new HashMap<>();
      for (Map.Entry<String, Meter> group : groups.entrySet()) {
        found.merge(group.getValue(), limits.leftoverMib(group.getKey()) * Meter.UNIT, Long::sum);
      }
      found.forEach(
          (meter, left) -> leftovers.compute(meter, (key, old) -> left == 0 ? null : left));
    }
  }

  @Override
  public void open() throws IOException {
    engine.registry().jobs().forEach(job -> groupsOf(job.record()));
    noteConfigured();
    count(known);
    cap(known);
    noteLeftovers();
  }

  @Override
  public void reconfigured() {
    noteConfigured();
    revise(known);
  }

  private void noteConfigured() {
    Quotas quotas = engine.allocations().quotaUsage().quotas();
    if (limits != null) {
      for (Group group : quotas.groups().values()) {
        known.put(GroupPaths.of(group.name(), quotas), group.meter(Amounts.MEMORY));
      }
    }
  }

  /** A limit that was held above its quota can come down. */
  @Override
  public void released(LiveJob job) {
    preemptible.remove(job.number);
    Map<String, Meter> groups = groupsOf(job.record());
    if (!groups.isEmpty()) {
      noteLeftovers();
      revise(groups);
    }
  }

  private void revise(Map<String, Meter> groups) {
    if (!groups.isEmpty()) {
      Consumer<Exception> warn =
          error -> LOG.warn("cannot cap a group's memory: {}", Errors.describe(error));
      engine.loop().perform(() -> cap(groups), () -> {}, warn);
    }
  }

  /** Nothing tells when a file in tmpfs is deleted, so while any is left it is counted again. */
  private void noteLeftovers() {
    Map<Meter, Long> found = Map.copyOf(leftovers);
    new Corrections(engine).noteLeftovers(found);
    if (!found.isEmpty() && !recountIsDue) {
      recountIsDue = true;
      engine.loop().after(RECOUNT_MILLIS, this::recount);
    }
  }

  private void recount() {
    Map<String, Meter> groups = new HashMap<>(known);
    groups.values().retainAll(leftovers.keySet());
    Runnable next =
        () -> {
          recountIsDue = false;
          noteLeftovers();
        };
    EventLoop.Step step =
        () -> {
          count(groups);
          cap(groups);
        };
    engine.loop().perform(step, next, error -> next.run());
  }
}
