package allot.agent.engine;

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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The books, the queue and every job that the agent knows. Only the loop's thread touches it. */
final class JobRegistry {
  private final SortedMap<Long, LiveJob> jobs = new TreeMap<>();
  private final Map<RequestKey, LiveJob> byRequest = new HashMap<>();
  private final Map<String, LiveJob> byCgroup = new HashMap<>();

  /** The jobs that have no cgroup, under the pids of their first processes and their wrappers. */
  private final Map<Integer, List<LiveJob>> inPlace = new HashMap<>();

  /** More than waiting jobs may take, so that a user whose queue is full can still run one. */
  private final UserShares heap = new UserShares(Runtime.getRuntime().maxMemory() / 2);

  /** A value, which a worker may read. */
  private volatile SchedulerState schedulerState;

  private @Nullable PoolQuotaCheck gate;
  private Runnable whenUseChanges = () -> {};
  private long lastNumber;

  private record RequestKey(int pid, long startTicks, String token) {
    RequestKey(ProcessId process, String token) {
      this(process.pid(), process.startTicks(), token);
    }
  }

  JobRegistry(Machine machine, long lastNumber) {
    this.schedulerState = SchedulerState.of(Allocations.empty(machine));
    this.lastNumber = lastNumber;
  }

  SchedulerState schedulerState() {
    return schedulerState;
  }

  void change(UnaryOperator<SchedulerState> change) {
    schedulerState = change.apply(schedulerState);
  }

  @Nullable PoolQuotaCheck gate() {
    return gate;
  }

  void guardWith(PoolQuotaCheck newGate) {
    gate = newGate;
  }

  void whenUseChanges(Runnable action) {
    whenUseChanges = action;
  }

  Allocations allocations() {
    return schedulerState.allocations();
  }

  Machine machine() {
    return allocations().machine();
  }

  void use(Machine machine) {
    schedulerState = schedulerState.on(machine);
  }

  long nextNumber() {
    return lastNumber + 1;
  }

  Collection<LiveJob> jobs() {
    return jobs.values();
  }

  /** A copy of the jobs in one stage, safe to end while going through. */
  List<LiveJob> jobsIn(LiveJob.Stage stage) {
    List<LiveJob> found = new ArrayList<>(jobs.values());
    found.removeIf(job -> job.stage != stage);
    return found;
  }

  @Nullable LiveJob job(long number) {
    return jobs.get(number);
  }

  @Nullable LiveJob parentOf(Job job) {
    return job.origin() instanceof Origin.InsideJob inside ? jobs.get(inside.number()) : null;
  }

  @Nullable LiveJob jobOf(ProcessId process, String token) {
    return byRequest.get(new RequestKey(process, token));
  }

  /** The innermost job whose slot holds this cgroup. */
  @Nullable LiveJob jobAround(String cgroup) {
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
    heap.take(job.record.requester().uid(), job.heapBytes);
    jobs.put(job.number, job);
    byRequest.put(keyOf(job), job);
    lastNumber = Math.max(lastNumber, job.number);
    if (job.parent != null) {
      job.parent.children.add(job);
    }
  }

  /** Puts a claim on the books, unless the scheduler has. */
  void claim(Claim claim) {
    if (allocations().claimOf(claim.job().number()) == null) {
      schedulerState = schedulerState.started(claim);
    }
    whenUseChanges.run();
  }

  /** Takes a job out of the queue or the books. */
  void unclaim(long job) {
    boolean booked = allocations().claimOf(job) != null;
    schedulerState = schedulerState.without(job, Services.now());
    if (booked) {
      whenUseChanges.run();
      if (gate != null) {
        gate.released(job);
      }
    }
  }

  void book(LiveJob job) {
    claim(job.claim());
    JobRecord.Cgroup cgroup = job.grant().cgroup();
    if (cgroup == null) {
      pidsOf(job).forEach(pid -> inPlace.computeIfAbsent(pid, key -> new ArrayList<>(1)).add(job));
    } else {
      byCgroup.put(cgroup.path(), job);
    }
  }

  /** Takes a job out of the queue or the books, but still knows of it. */
  void release(LiveJob job) {
    boolean granted = job.record.grant() != null && allocations().claimOf(job.number) != null;
    unclaim(job.number);
    if (granted) {
      JobRecord.Cgroup cgroup = job.grant().cgroup();
      if (cgroup == null) {
        for (int pid : pidsOf(job)) {
          inPlace.computeIfPresent(pid, (key, at) -> at.remove(job) && at.isEmpty() ? null : at);
        }
      } else {
        byCgroup.remove(cgroup.path());
      }
    }
    if (job.parent != null) {
      job.parent.children.remove(job);
    }
  }

  /** Brings the books into line with a running job's changed record. */
  void rebook(LiveJob job) {
    schedulerState = schedulerState.corrected(allocations().amended(job.claim()));
  }

  void withhold(Withheld withheld) {
    schedulerState = schedulerState.corrected(allocations().withholding(withheld));
  }

  void forget(LiveJob job) {
    heap.giveBack(job.record.requester().uid(), job.heapBytes);
    job.heapBytes = 0;
    jobs.remove(job.number);
    byRequest.remove(keyOf(job));
    if (job.lastCall != null) {
      job.lastCall.cancel();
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
