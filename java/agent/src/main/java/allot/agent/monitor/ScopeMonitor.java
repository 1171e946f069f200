package allot.agent.monitor;

import allot.agent.engine.LiveJob;
import allot.agent.loop.EventLoop;
import allot.linux.cgroup.Hierarchy;
import allot.linux.cgroup.Systemd;
import allot.linux.cgroup.UserSlice;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Notices when a user's systemd makes a cgroup, since it may be moving a job's process there, and
 * has that user's jobs measured at once.
 */
final class ScopeMonitor {
  private static final long WITH_MANAGER_MILLIS = 100;
  private static final long WITHOUT_MILLIS = 1000;

  private final EventLoop loop;
  private final @Nullable Hierarchy hierarchy;
  private final Consumer<LiveJob> measure;
  private final Map<Integer, Set<LiveJob>> jobsByUid = new HashMap<>();
  private final Map<Integer, String> activityByUid = new HashMap<>();

  ScopeMonitor(EventLoop loop, Consumer<LiveJob> measure) throws IOException {
    this.loop = loop;
    this.hierarchy = Systemd.isRunning() ? Hierarchy.unified() : null;
    this.measure = measure;
  }

  void add(LiveJob job) {
    if (hierarchy != null && job.grant().cgroup() != null) {
      int uid = job.uid();
      if (!jobsByUid.containsKey(uid)) {
        loop.after(WITH_MANAGER_MILLIS, () -> look(uid, new UserSlice(hierarchy, uid)));
      }
      jobsByUid.computeIfAbsent(uid, key -> new HashSet<>()).add(job);
    }
  }

  void remove(LiveJob job) {
    Set<LiveJob> jobs = jobsByUid.get(job.uid());
    if (jobs != null) {
      jobs.remove(job);
    }
  }

  private void look(int uid, UserSlice slice) {
    Set<LiveJob> jobs = jobsByUid.getOrDefault(uid, Set.of());
    if (jobs.isEmpty()) {
      jobsByUid.remove(uid);
      activityByUid.remove(uid);
      return;
    }
    String activity = slice.managerActivity();
    if (!activity.equals(activityByUid.put(uid, activity)) && !activity.isEmpty()) {
      for (LiveJob job : jobs) {
        job.enclosure().expectMovedProcesses(uid);
        measure.accept(job);
      }
    }
    loop.after(activity.isEmpty() ? WITHOUT_MILLIS : WITH_MANAGER_MILLIS, () -> look(uid, slice));
  }
}
