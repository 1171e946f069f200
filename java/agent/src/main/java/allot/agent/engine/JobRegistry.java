package allot.agent.engine;

import allot.agent.loop.Clock;
import allot.agent.protocol.AdBytes;
import allot.agent.protocol.UserShares;
import allot.agent.state.JobRecord;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.Machine;
import allot.core.slot.Withheld;
import allot.linux.process.ProcessId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The allocations, the queue and every job that the agent knows. Anyone on the loop may read it,
 * and only this package changes it.
 */
public final class JobRegistry {
  private final SortedMap<Long, LiveJob> jobs = new TreeMap<>();
  private final Map<RequestKey, LiveJob> byRequest = new HashMap<>();
  private final Map<String, LiveJob> byCgroup = new HashMap<>();

  /**
   * The jobs whose processes a cgroup does not show, under the pids of their first processes and
   * their wrappers.
   */
  private final Map<Integer, List<LiveJob>> inPlace = new HashMap<>();

  /** More than waiting jobs may take, so that a user whose queue is full can still run one. */
  private final UserShares heap = new UserShares(Runtime.getRuntime().maxMemory() / 2);

  /** A value, which a worker may read. */
  private volatile SchedulerState schedulerState;

  private final Map<String, Withheld> withheld = new TreeMap<>();
  private final Clock clock;
  private long lastNumber;

  @Nullable PoolQuotaCheck poolCheck;
  Runnable whenUseChanges = () -> {};

  private record RequestKey(int pid, long startTicks, String token) {
    RequestKey(ProcessId process, String token) {
      this(process.pid(), process.startTicks(), token);
    }
  }

  JobRegistry(Machine machine, long lastNumber, Clock clock) {
    this.clock = clock;
    this.schedulerState = SchedulerState.of(Allocations.empty(machine));
    this.lastNumber = lastNumber;
  }

  public SchedulerState schedulerState() {
    return schedulerState;
  }

  void change(UnaryOperator<SchedulerState> change) {
    schedulerState = change.apply(schedulerState);
  }

  public Allocations allocations() {
    return schedulerState.allocations();
  }

  public Machine machine() {
    return allocations().machine();
  }

  long nextNumber() {
    return lastNumber + 1;
  }

  void useNumbersUpTo(long last) {
    lastNumber = Math.max(lastNumber, last);
  }

  public Collection<LiveJob> jobs() {
    return Collections.unmodifiableCollection(jobs.values());
  }

  /** A copy of the jobs that have been let start and may have processes. */
  public List<LiveJob> activeJobs() {
    return jobs.values().stream().filter(job -> job.state().isActive()).toList();
  }

  public @Nullable LiveJob job(long number) {
    return jobs.get(number);
  }

  @Nullable LiveJob parentOf(Job job) {
    return job.origin() instanceof Origin.InsideJob inside ? jobs.get(inside.number()) : null;
  }

  @Nullable LiveJob jobOf(ProcessId process, String token) {
    return byRequest.get(new RequestKey(process, token));
  }

  /** The innermost job whose slot holds this cgroup. */
  public @Nullable LiveJob jobAround(String cgroup) {
    for (int end = cgroup.length(); end > 0; end = cgroup.lastIndexOf('/', end - 1)) {
      LiveJob job = byCgroup.get(cgroup.substring(0, end));
      if (job != null) {
        return job;
      }
    }
    return null;
  }

  /** Whether any job has no cgroup, so that only ancestry shows who is inside it. */
  boolean hasJobsInPlace() {
    return !inPlace.isEmpty();
  }

  /** Those of them whose first process or wrapper has this pid. */
  List<LiveJob> jobsInPlaceAt(int pid) {
    return inPlace.getOrDefault(pid, List.of());
  }

  public List<String> stuckSlots() {
    return jobs.values().stream()
        .filter(job -> job.state().isStuck())
        .map(job -> job.claim().slot())
        .toList();
  }

  private static List<Integer> pidsOf(LiveJob job) {
    int process = job.record.requester().process().pid();
    ProcessId wrapper = job.record.requester().supervisor();
    return wrapper == null ? List.of(process) : List.of(process, wrapper.pid());
  }

  /** Whether the agent can remember another job of this user's, beside those in any stage. */
  boolean hasRoomFor(int uid) {
    return heap.hasRoomFor(uid);
  }

  void add(LiveJob job) {
    job.heapBytes = AdBytes.of(job.record.job().ad());
    heap.take(job.uid(), job.heapBytes);
    jobs.put(job.number, job);
    byRequest.put(keyOf(job), job);
    useNumbersUpTo(job.number);
    if (job.parent != null) {
      job.parent.children.add(job);
    }
  }

  /** A submitted job has got its processes. */
  void rekey(LiveJob job, JobRecord.Requester requester) {
    byRequest.remove(keyOf(job));
    job.record = job.record.by(requester);
    byRequest.put(keyOf(job), job);
  }

  /** Books a claim, unless the scheduler has. */
  void claim(Claim claim) {
    if (allocations().claimOf(claim.job().number()) == null) {
      schedulerState = schedulerState.started(claim);
    }
    whenUseChanges.run();
  }

  /** Takes a job out of the queue, or frees its slot. */
  void unclaim(long job) {
    boolean booked = allocations().claimOf(job) != null;
    schedulerState = schedulerState.without(job, clock.now());
    if (booked) {
      whenUseChanges.run();
      if (poolCheck != null) {
        poolCheck.released(job);
      }
    }
  }

  void book(LiveJob job) {
    claim(job.claim());
    JobRecord.Cgroup cgroup = job.grant().cgroup();
    if (cgroup == null || job.record.htcondorCgroup().isPresent()) {
      indexByPids(job);
    } else {
      byCgroup.put(cgroup.path(), job);
    }
  }

  /** A caller in a scope that its job was moved to is still inside that job. */
  void noteMovedProcesses(LiveJob job) {
    if (job.state().isActive() && job.enclosure().hasMovedProcesses()) {
      indexByPids(job);
    }
  }

  private void indexByPids(LiveJob job) {
    for (int pid : pidsOf(job)) {
      if (!jobsInPlaceAt(pid).contains(job)) {
        inPlace.computeIfAbsent(pid, key -> new ArrayList<>(1)).add(job);
      }
    }
  }

  /** Takes a job out of the queue or frees its slot, but still knows of it. */
  void release(LiveJob job) {
    unclaim(job.number);
    for (int pid : pidsOf(job)) {
      inPlace.computeIfPresent(pid, (key, at) -> at.remove(job) && at.isEmpty() ? null : at);
    }
    JobRecord.Cgroup cgroup = job.isGranted() ? job.grant().cgroup() : null;
    if (cgroup != null) {
      byCgroup.remove(cgroup.path());
    }
    if (job.parent != null) {
      job.parent.children.remove(job);
    }
  }

  /** Replaces the record of a job that is queued or holds a slot, for other dates or CPUs. */
  void amend(LiveJob job, JobRecord record) {
    job.record = record;
    schedulerState =
        job.isGranted()
            ? schedulerState.corrected(allocations().amended(job.claim()))
            : schedulerState.queued(record.job());
  }

  Withheld sumWithheld(String source, Withheld part) {
    withheld.put(source, part);
    return withheld.values().stream().reduce(Withheld.NOTHING, Withheld::and);
  }

  void forget(LiveJob job) {
    heap.giveBack(job.uid(), job.heapBytes);
    jobs.remove(job.number);
    byRequest.remove(keyOf(job));
    if (job.client != null) {
      job.client.close();
    }
    if (job.process != null) {
      job.process.close();
    }
    if (job.supervisor != null) {
      job.supervisor.close();
    }
  }

  private static RequestKey keyOf(LiveJob job) {
    return new RequestKey(job.record.requester().process(), job.record.requester().token());
  }
}
