package allot.agent.monitor;

import allot.agent.engine.Corrections;
import allot.agent.engine.Engine;
import allot.agent.engine.JobHook;
import allot.agent.engine.LiveJob;
import allot.agent.loop.Errors;
import allot.agent.loop.EventLoop;
import allot.agent.state.JobRecord;
import allot.core.job.Origin;
import allot.core.slot.Allocations;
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

/** Finds the memory that is not there to grant, and has the kernel protect what is granted. */
public final class MemoryMonitor implements JobHook {
  private static final Logger LOG = LoggerFactory.getLogger(MemoryMonitor.class);
  private static final long RECOUNT_MILLIS = 2000;
  private static final long MIB = 1 << 20;

  /**
   * A job that holds a slot.
   *
   * @param protectedMib its grant if it has a top-level cgroup, and otherwise 0
   */
  private record Holder(MemoryMeter meter, @Nullable Long parent, long protectedMib) {}

  private final Engine engine;
  private final Map<Long, Holder> holders = new ConcurrentHashMap<>();
  private volatile UnavailableMemory.@Nullable Reading reading;
  private final Object protecting = new Object();
  private final EventLoop.Timer next;

  /** The machine's memory at the last count, and each job's part of what was shared. */
  private MemoryInfo counted = new MemoryInfo(0, 0);

  private final Map<Long, Long> sharedByJob = new HashMap<>();

  public MemoryMonitor(Engine engine) {
    this.engine = engine;
    this.next = engine.loop().timer(this::recount);
  }

  @Override
  public void open() throws IOException {
    engine.services().health().notes().addSource(this::notes);
    protect();
    count(true);
    settle();
    later();
    // Once the loop runs, since the command of `allot agent -- COMMAND` must not inherit it.
    engine.loop().after(0, MemoryMonitor::protectAgent);
  }

  private static void protectAgent() {
    try {
      OomScore.protectAgent();
    } catch (IOException e) {
      LOG.warn("the agent is not protected from the out-of-memory killer: {}", Errors.describe(e));
    }
  }

  private List<String> notes() {
    String reason = engine.allocations().unavailable().reasonFor(Origin.ANYWHERE);
    return reason.isEmpty() ? List.of() : List.of(reason);
  }

  @Override
  public void booked(LiveJob job) {
    boolean isProtected = job.parent == null && job.grant().cgroup() != null;
    holders.put(
        job.number,
        new Holder(
            job.enclosure().memory(),
            job.parent == null ? null : job.parent.number,
            isProtected ? job.claim().share().amounts().memoryMib() : 0));
  }

  @Override
  public void changed(LiveJob job) {
    booked(job);
    engine
        .loop()
        .perform(
            this::protect,
            () -> {},
            error -> LOG.warn("cannot protect the grants: {}", Errors.describe(error)));
  }

  @Override
  public void prepare(JobRecord record) throws IOException {
    protect();
  }

  private void protect() throws IOException {
    // Workers take turns, so that an older sum never follows a newer.
    synchronized (protecting) {
      long mib = holders.values().stream().mapToLong(Holder::protectedMib).sum();
      engine.services().enforcer().protectFromReclaim(mib);
    }
  }

  @Override
  public synchronized void cleanUp(JobRecord record) throws IOException {
    long job = record.job().number();
    Holder holder = holders.remove(job);
    Holder parent = holder == null || holder.parent() == null ? null : holders.get(holder.parent());
    if (holder != null && parent != null) {
      parent.meter().inherit(holder.meter());
    }
    protect();
    long left = holder == null ? 0 : holder.meter().sharedBytes();
    count(Math.max(left, sharedByJob.getOrDefault(job, 0L)) >= MIB);
  }

  @Override
  public void released(LiveJob job) {
    holders.remove(job.number);
    if (settle()) {
      later();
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
    long left = engine.services().enforcer().leftoverMib();
    reading =
        new UnavailableMemory.Reading(machine.usableBytes() / MIB, shared / MIB, left, inJobs);
  }

  /** Returns whether anything has changed. */
  private boolean settle() {
    UnavailableMemory.Reading latest = reading;
    Allocations allocations = engine.allocations();
    UnavailableMemory found =
        latest == null ? UnavailableMemory.NONE : UnavailableMemory.of(latest, allocations);
    if (found.equals(allocations.unavailable())) {
      return false;
    }
    new Corrections(engine).noteUnavailable(found);
    return true;
  }

  /** Nothing tells when a file in tmpfs is deleted, so while any is missed it is counted often. */
  private void later() {
    long polling = engine.machine().settings().pollingIntervalSeconds() * 1000;
    next.set(isAnyMissed() ? RECOUNT_MILLIS : polling);
  }

  private boolean isAnyMissed() {
    return !engine.allocations().unavailable().equals(UnavailableMemory.NONE);
  }

  private void recount() {
    engine
        .loop()
        .perform(
            () -> {
              count(isAnyMissed());
              protect();
            },
            () -> {
              settle();
              later();
            },
            error -> {
              LOG.warn("cannot count the machine's memory: {}", Errors.describe(error));
              later();
            });
  }
}
