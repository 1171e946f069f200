package allot.agent.engine;

import allot.agent.loop.EventLoop;
import allot.core.job.Origin;
import allot.core.slot.UnavailableMemory;
import allot.linux.enforce.MemoryMeter;
import allot.linux.enforce.OomScore;
import allot.linux.host.MemoryInfo;
import allot.linux.host.SharedMemory;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the books told of memory that is not there to grant, and the kernel of what is granted. */
final class MemoryMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(MemoryMonitor.class);
  private static final long RECOUNT_MILLIS = 2000;
  private static final long MIB = 1 << 20;

  /**
   * A job that holds a slot.
   *
   * @param protectedMib its grant if it has a top-level cgroup, and otherwise 0
   */
  private record Holder(MemoryMeter meter, @Nullable Long parent, long protectedMib) {}

  private final Services services;
  private final JobRegistry registry;
  private final Runnable whenChanged;
  private final Map<Long, Holder> holders = new ConcurrentHashMap<>();
  private volatile UnavailableMemory.@Nullable Reading reading;
  private final Object protecting = new Object();
  private EventLoop.@Nullable Timer next;

  /** The machine's memory at the last count, and each job's part of what was shared. */
  private MemoryInfo counted = new MemoryInfo(0, 0);

  private final Map<Long, Long> sharedByJob = new HashMap<>();

  MemoryMonitor(Services services, JobRegistry registry, Runnable whenChanged) {
    this.services = services;
    this.registry = registry;
    this.whenChanged = whenChanged;
  }

  /** After adoption, and before any job is admitted. */
  void open() throws IOException {
    services.health().notes().addSource(this::notes);
    protect();
    count(true);
    settle();
    later();
    // Once the loop runs, since the command of `allot agent -- COMMAND` must not inherit it.
    services.loop().after(0, MemoryMonitor::protectAgent);
  }

  private static void protectAgent() {
    try {
      OomScore.protectAgent();
    } catch (IOException e) {
      LOG.warn(
          "the agent is not protected from the out-of-memory killer: {}", JobMessages.cause(e));
    }
  }

  private List<String> notes() {
    String reason = registry.allocations().unavailable().reasonFor(Origin.ANYWHERE);
    return reason.isEmpty() ? List.of() : List.of(reason);
  }

  void booked(LiveJob job) {
    boolean isProtected = job.parent == null && job.grant().cgroup() != null;
    holders.put(
        job.number,
        new Holder(
            job.enclosure().memory(),
            job.parent == null ? null : job.parent.number,
            isProtected ? job.claim().share().amounts().memoryMib() : 0));
  }

  /** Runs on a worker, before a job starts among other times. */
  void protect() throws IOException {
    // Workers take turns, so that an older sum never follows a newer.
    synchronized (protecting) {
      services
          .enforcer()
          .protectFromReclaim(holders.values().stream().mapToLong(Holder::protectedMib).sum());
    }
  }

  /** Runs on a worker once a job's processes are gone, and before its memory is free again. */
  synchronized void ended(long job) throws IOException {
    Holder holder = holders.remove(job);
    Holder parent = holder == null || holder.parent() == null ? null : holders.get(holder.parent());
    if (holder != null && parent != null) {
      parent.meter().inherit(holder.meter());
    }
    protect();
    long left = holder == null ? 0 : holder.meter().sharedBytes();
    count(Math.max(left, sharedByJob.getOrDefault(job, 0L)) >= MIB);
  }

  /** After a job has left the books, and before any other is given its memory. */
  void released(long job) {
    holders.remove(job);
    if (settle()) {
      later();
      whenChanged.run();
    }
  }

  /** It reads every running job's statistics, so it is skipped while nothing seems to change. */
  private synchronized void count(boolean always) throws IOException {
    MemoryInfo machine = MemoryInfo.now();
    if (!always
        && machine.usableBytes() == counted.usableBytes()
        && Math.abs(machine.sharedBytes() - counted.sharedBytes()) < MIB) {
      return;
    }
    counted = machine;
    sharedByJob.clear();
    long unowned = machine.sharedBytes();
    Map<Long, Long> inJobs = new HashMap<>();
    for (Map.Entry<Long, Holder> job : holders.entrySet()) {
      MemoryMeter meter = job.getValue().meter();
      long bytes = meter.sharedBytes();
      sharedByJob.put(job.getKey(), bytes);
      unowned -= job.getValue().parent() == null ? bytes : 0;
      if (bytes >= MIB) {
        inJobs.put(job.getKey(), meter.leftoverBytes() / MIB);
      }
    }
    // The machine's figure also has what the system's reserve is for: /run, and graphics buffers.
    long shared = unowned < MIB ? 0 : Math.min(unowned, SharedMemory.totalBytes());
    reading =
        new UnavailableMemory.Reading(
            machine.usableBytes() / MIB, shared / MIB, services.enforcer().leftoverMib(), inJobs);
  }

  /** Returns whether the books have changed. */
  private boolean settle() {
    UnavailableMemory.Reading latest = reading;
    UnavailableMemory found =
        latest == null
            ? UnavailableMemory.NONE
            : UnavailableMemory.of(latest, registry.allocations());
    if (found.equals(registry.allocations().unavailable())) {
      return false;
    }
    registry.change(
        schedulerState -> schedulerState.corrected(schedulerState.allocations().lacking(found)));
    return true;
  }

  /** Nothing tells when a file in tmpfs is deleted, so while any is missed it is counted often. */
  private void later() {
    if (next != null) {
      next.cancel();
    }
    long millis =
        registry.allocations().unavailable().equals(UnavailableMemory.NONE)
            ? registry.machine().settings().pollingIntervalSeconds() * 1000
            : RECOUNT_MILLIS;
    next = services.loop().after(millis, this::recount);
  }

  private void recount() {
    services
        .loop()
        .offload(
            () -> {
              count(!registry.allocations().unavailable().equals(UnavailableMemory.NONE));
              protect();
              return this;
            },
            done -> {
              if (settle()) {
                whenChanged.run();
              }
              later();
            },
            error -> {
              LOG.warn("cannot count the machine's memory: {}", JobMessages.cause(error));
              later();
            });
  }
}
