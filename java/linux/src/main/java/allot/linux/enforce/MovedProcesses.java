package allot.linux.enforce;

import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.Hierarchy;
import allot.linux.cgroup.UserSlice;
import allot.linux.process.ProcessStat;
import allot.linux.process.Self;
import allot.linux.sys.KernelText;
import allot.linux.sys.Stat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The processes of a job that another manager has moved out of allot's cgroups, as the user's
 * systemd does for podman, snaps and tmux. They are found by ancestry and left where they are,
 * since those programs fail if their scope is emptied.
 */
final class MovedProcesses {
  /** A search walks all the job's processes, so without a reason there is one only this often. */
  private static final long SEARCH_MILLIS = 10_000;

  /** A new scope gets its process a little later. */
  private static final long ALERT_MILLIS = 1000;

  private final Hierarchy hierarchy;
  private final Cgroup root;
  private final ProcessTree processTree;
  private final EnclosureSpec spec;
  private volatile boolean any;
  private volatile long alertUntil;
  private volatile long searchedAt = Self.bootMillis();
  private volatile long cpuWhenDue = -1;
  private volatile long cpuAtSearch = -1;

  /** The job's user, where that has been needed. */
  private volatile int uid = -1;

  MovedProcesses(Hierarchy hierarchy, Cgroup root, ProcessTree processTree, EnclosureSpec spec) {
    this.hierarchy = hierarchy;
    this.root = root;
    this.processTree = processTree;
    this.spec = spec;
    processTree.assumeOlderChildren();
  }

  /** With no wrapper to adopt them, orphans are looked for in the scopes of the job's user. */
  void begin() throws IOException {
    Stat first = spec.supervisor() == null ? Stat.of("/proc/" + spec.process().pid()) : null;
    uid = first == null ? uid : first.uid();
  }

  /** Whether the last search found any. */
  boolean exist() {
    return any;
  }

  void expect(int owner) {
    uid = owner;
    alertUntil = Self.bootMillis() + ALERT_MILLIS;
  }

  boolean areLikely() {
    return any || Self.bootMillis() < alertUntil;
  }

  /** Takes the CPU time of the job's cgroup. */
  boolean searchIsDue(long cpuMicros) throws IOException {
    if (!areLikely()) {
      if (Self.bootMillis() - searchedAt < SEARCH_MILLIS) {
        return false;
      }
      if (cpuMicros == cpuAtSearch && noneHasLeft()) {
        searchedAt = Self.bootMillis();
        return false;
      }
    }
    cpuWhenDue = cpuMicros;
    return true;
  }

  /** A job that has not run has no processes but those that the last search found. */
  private boolean noneHasLeft() throws IOException {
    for (ProcessStat process : processTree.known()) {
      Cgroup cgroup = hierarchy.cgroupOf(process.pid());
      if (cgroup == null || !root.contains(cgroup)) {
        return false;
      }
    }
    return true;
  }

  /** Takes the processes that are still in the job's cgroup, whose children may not be. */
  List<ProcessStat> search(List<ProcessStat> inside) throws IOException {
    long cpuMicros = cpuWhenDue;
    processTree.include(inside);
    if (!processTree.hasWrapper()) {
      processTree.includeMarked(inUserManager());
    }
    Set<Integer> stayed = new HashSet<>();
    inside.forEach(process -> stayed.add(process.pid()));
    List<ProcessStat> moved = new ArrayList<>();
    for (ProcessStat process : processTree.find()) {
      Cgroup cgroup = stayed.contains(process.pid()) ? null : hierarchy.cgroupOf(process.pid());
      if (cgroup != null && !root.contains(cgroup)) {
        moved.add(process);
      }
    }
    any = !moved.isEmpty();
    cpuAtSearch = cpuMicros;
    searchedAt = Self.bootMillis();
    return moved;
  }

  boolean userHasNoManager() throws IOException {
    return uid != -1 && !new UserSlice(hierarchy, uid).manager().exists();
  }

  private List<Integer> inUserManager() throws IOException {
    Cgroup manager = uid == -1 ? null : new UserSlice(hierarchy, uid).manager();
    return manager != null && manager.exists() ? manager.allProcesses() : List.of();
  }

  /**
   * Has the kernel slow down each scope that holds only these processes at the job's limit, so that
   * none can run far past it between two samples.
   */
  void throttle(List<ProcessStat> moved, long lastLimit, long limit) throws IOException {
    Set<Integer> pids = new HashSet<>();
    Set<Cgroup> scopes = new HashSet<>();
    for (ProcessStat process : moved) {
      pids.add(process.pid());
      Cgroup cgroup = hierarchy.cgroupOf(process.pid());
      for (; cgroup != null && !cgroup.equals(hierarchy.top()); cgroup = cgroup.parent()) {
        if (cgroup.name().endsWith(".scope")) {
          scopes.add(cgroup);
        }
      }
    }
    for (Cgroup scope : scopes) {
      String high = scope.readLine("memory.high");
      long found = high.equals("max") ? Long.MAX_VALUE : KernelText.number(high);
      if ((found > limit || (found == lastLimit && found != limit))
          && scope.mayWrite("memory.high")
          && pids.containsAll(scope.allProcesses())) {
        scope.writeIfPresent("memory.high", Long.toString(limit));
      }
    }
  }
}
