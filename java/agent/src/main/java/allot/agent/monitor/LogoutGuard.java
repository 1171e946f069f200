package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.engine.JobHook;
import allot.agent.engine.LiveJob;
import allot.agent.loop.Errors;
import allot.agent.loop.EventLoop;
import allot.agent.state.JobRecord;
import allot.agent.state.StoredLingering;
import allot.core.job.Origin;
import allot.linux.cgroup.Hierarchy;
import allot.linux.cgroup.Lingering;
import allot.linux.cgroup.Systemd;
import allot.linux.cgroup.UserSlice;
import allot.linux.process.ProcessId;
import allot.linux.process.Self;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a logout from harming jobs. systemd-logind may kill what is in the session, and removes the
 * shared memory, semaphores and runtime directory of a user who has none left. So wrappers leave
 * their sessions, and a user lingers for as long as they have jobs.
 */
public final class LogoutGuard implements JobHook, Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(LogoutGuard.class);

  /** Well within the ten seconds that logind waits after the last logout. */
  private static final long REVIEW_MILLIS = 1000;

  private final Engine engine;
  private final StoredLingering store;
  private final boolean hasSystemd = Systemd.isRunning();
  private final @Nullable Hierarchy hierarchy;
  private boolean reviewing;

  /** The users with jobs for whom logind has been asked. Guarded by this, like the next. */
  private final Set<Integer> covered = new HashSet<>();

  /** Those for whom it was allot that turned lingering on. */
  private final Map<Integer, Lingering> ours;

  public LogoutGuard(Engine engine, StoredLingering store) throws IOException {
    this.engine = engine;
    this.store = store;
    this.hierarchy = hasSystemd && Self.uid() == 0 ? Hierarchy.unified() : null;
    this.ours = new HashMap<>(store.read());
  }

  @Override
  public void open() {
    scheduled();
  }

  @Override
  public void enqueue(JobRecord record) {
    leaveSession(record, record.requester().process());
    leaveSession(record, record.requester().supervisor());
    engine.loop().post(this::scheduled);
  }

  @Override
  public void prepare(JobRecord record) {
    leaveSession(record, record.requester().supervisor());
  }

  private void leaveSession(JobRecord record, @Nullable ProcessId process) {
    if (hierarchy != null && process != null && record.job().origin().equals(Origin.ANYWHERE)) {
      try {
        new UserSlice(hierarchy, record.requester().uid()).leaveSession(process.pid());
      } catch (IOException e) {
        LOG.warn("job {} may end with its session: {}", record.job().number(), Errors.describe(e));
      }
    }
  }

  @Override
  public void running(LiveJob job) {
    scheduled();
  }

  @Override
  public void scheduled() {
    if (hasSystemd && !reviewing) {
      reviewing = true;
      engine.loop().after(REVIEW_MILLIS, this::review);
    }
  }

  private void review() {
    Set<Integer> users = usersWithJobs();
    Runnable next =
        () -> {
          reviewing = false;
          // A job that is submitted on hold reaches no hook, so a user's own agent keeps looking.
          if (Self.uid() != 0 || !users.isEmpty() || !usersWithJobs().isEmpty()) {
            scheduled();
          }
        };
    engine.loop().perform(() -> follow(users), next, error -> next.run());
  }

  /** A user's own agent must itself outlast a logout while submitted jobs wait. */
  private Set<Integer> usersWithJobs() {
    if (Self.uid() != 0) {
      return engine.isEmpty() ? Set.of() : Set.of(Self.uid());
    }
    return engine.registry().jobs().stream()
        .filter(job -> !job.state().hasEnded())
        .map(LiveJob::uid)
        .collect(Collectors.toSet());
  }

  /** Runs on a worker. */
  private synchronized void follow(Set<Integer> users) {
    covered.addAll(ours.keySet());
    for (int uid : Set.copyOf(covered)) {
      if (!users.contains(uid)) {
        covered.remove(uid);
        attempt(uid, "stays lingering", () -> release(uid));
      }
    }
    for (int uid : users) {
      if (Lingering.isNeededBy(uid) && covered.add(uid)) {
        attempt(uid, "must stay logged in while their jobs run", () -> hold(uid));
      }
    }
  }

  private void hold(int uid) throws IOException {
    Optional<Lingering> turnedOn = Lingering.turnOn(uid);
    if (turnedOn.isPresent()) {
      ours.put(uid, turnedOn.get());
      store.write(ours);
    }
  }

  private void release(int uid) throws IOException {
    if (hierarchy != null) {
      new UserSlice(hierarchy, uid).tidy();
    }
    Lingering lingering = ours.remove(uid);
    if (lingering != null) {
      lingering.turnOff(uid);
      store.write(ours);
    }
  }

  private static void attempt(int uid, String consequence, EventLoop.Step step) {
    try {
      step.run();
    } catch (IOException e) {
      LOG.warn("user {} {}: {}", Integer.toUnsignedString(uid), consequence, Errors.describe(e));
    }
  }

  @Override
  public void close() {
    if (hasSystemd) {
      follow(usersWithJobs());
    }
  }
}
