package allot.agent.engine;

import allot.agent.state.JobRecord;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.quota.Group;
import allot.core.quota.Membership;
import allot.core.quota.Meter;
import allot.core.quota.QuotaUsage;
import allot.core.quota.Quotas;
import allot.core.resource.Amounts;
import allot.linux.cgroup.Names;
import allot.linux.enforce.GroupLimits;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps each group's memory.max at its quota, and the books told of what ended jobs left in it. */
final class GroupMemoryMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(GroupMemoryMonitor.class);
  private static final long RECOUNT_MILLIS = 2000;

  private final Services services;
  private final JobRegistry registry;
  private final @Nullable GroupLimits limits;
  private final Runnable whenFreed;

  /** Workers take turns, and each reads the latest books, so an older cap never follows a newer. */
  private final Object writing = new Object();

  private final Map<Meter, Long> leftovers = new ConcurrentHashMap<>();

  /** Every group that has been seen, since one that a reload removes must lose its cap. */
  private final Map<String, Meter> known = new ConcurrentHashMap<>();

  private boolean recountIsDue;

  GroupMemoryMonitor(Services services, JobRegistry registry, Runnable whenFreed) {
    this.services = services;
    this.registry = registry;
    this.limits = services.enforcer().groupLimits().orElse(null);
    this.whenFreed = whenFreed;
  }

  /** The directory of a new job's slot, below the root. */
  static String directoryOf(Job job, Quotas quotas) {
    return Membership.groupOf(job.ad())
        .filter(group -> quotas.groups().containsKey(group))
        .map(group -> pathOf(group, quotas))
        .orElse(Names.UNGROUPED);
  }

  private static String pathOf(String group, Quotas quotas) {
    int dot = group.lastIndexOf('.');
    Group configured = quotas.groups().get(group);
    String name = configured == null ? group.toLowerCase(Locale.ROOT) : configured.name();
    return (dot < 0 ? "" : pathOf(group.substring(0, dot), quotas) + "/")
        + Names.ofGroup(name.substring(dot + 1));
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

  /** Runs on a worker before a job starts, so that a cap which cannot be applied refuses it. */
  void capAround(JobRecord record) throws IOException {
    cap(groupsOf(record));
  }

  /** Runs on a worker once a job's cgroup is gone, and before its memory is free again. */
  void countAround(JobRecord record) throws IOException {
    count(groupsOf(record));
  }

  private void cap(Map<String, Meter> groups) throws IOException {
    if (limits == null || groups.isEmpty()) {
      return;
    }
    synchronized (writing) {
      QuotaUsage quotaUsage = registry.allocations().quotaUsage();
      for (Map.Entry<String, Meter> group : groups.entrySet()) {
        OptionalLong cap = quotaUsage.capOf(group.getValue());
        limits.cap(
            group.getKey(),
            cap.isEmpty() ? cap : OptionalLong.of(cap.getAsLong() / Meter.UNIT),
            quotaUsage.here(group.getValue()) / Meter.UNIT);
      }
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

  /** After the start, and before any job is admitted. */
  void open() throws IOException {
    registry.jobs().forEach(job -> groupsOf(job.record));
    noteConfigured();
    count(known);
    cap(known);
    noteLeftovers();
  }

  /** After a change of the caps. */
  void refresh() {
    noteConfigured();
    revise(known);
  }

  private void noteConfigured() {
    Quotas quotas = registry.allocations().quotaUsage().quotas();
    if (limits != null) {
      quotas
          .groups()
          .values()
          .forEach(group -> known.put(pathOf(group.name(), quotas), group.meter(Amounts.MEMORY)));
    }
  }

  /** After a job has left the books: a limit that was held above its quota can come down. */
  void released(JobRecord record) {
    Map<String, Meter> groups = groupsOf(record);
    if (!groups.isEmpty()) {
      followLeftovers();
      revise(groups);
    }
  }

  private void revise(Map<String, Meter> groups) {
    if (!groups.isEmpty()) {
      services
          .loop()
          .offload(
              () -> {
                cap(groups);
                return groups;
              },
              done -> {},
              error -> LOG.warn("cannot cap a group's memory: {}", JobMessages.cause(error)));
    }
  }

  /** Nothing tells when a file in tmpfs is deleted, so while any is left it is counted again. */
  private void noteLeftovers() {
    Map<Meter, Long> found = Map.copyOf(leftovers);
    if (!found.equals(registry.allocations().quotaUsage().leftovers())) {
      registry.change(schedulerState -> schedulerState.withLeftovers(found));
    }
    if (!found.isEmpty() && !recountIsDue) {
      recountIsDue = true;
      services.loop().after(RECOUNT_MILLIS, this::recount);
    }
  }

  /** The end of a short job brings no pass by itself, though it may have deleted others' files. */
  private void followLeftovers() {
    Map<Meter, Long> before = registry.allocations().quotaUsage().leftovers();
    noteLeftovers();
    if (!before.equals(registry.allocations().quotaUsage().leftovers())) {
      whenFreed.run();
    }
  }

  private void recount() {
    Map<String, Meter> groups = new HashMap<>(known);
    groups.values().retainAll(leftovers.keySet());
    Runnable next =
        () -> {
          recountIsDue = false;
          followLeftovers();
        };
    services
        .loop()
        .offload(
            () -> {
              count(groups);
              cap(groups);
              return groups;
            },
            done -> next.run(),
            error -> next.run());
  }
}
