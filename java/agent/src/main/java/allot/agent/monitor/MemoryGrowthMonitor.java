package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.engine.JobHook;
import allot.agent.engine.LiveJob;
import allot.agent.loop.Errors;
import allot.agent.loop.EventLoop;
import allot.core.job.Suspension;
import allot.core.job.Use;
import allot.core.lifecycle.Event;
import allot.core.schedule.MemoryBalancer;
import allot.linux.enforce.MemoryMeter;
import allot.linux.sys.Descriptor;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Measures the jobs whose memory follows their use, and carries out {@link MemoryBalancer}'s plans.
 */
public final class MemoryGrowthMonitor implements JobHook {
  private static final Logger LOG = LoggerFactory.getLogger(MemoryGrowthMonitor.class);

  /** The kernel says when a job needs more, so these counts mainly find what can be taken back. */
  private static final long KERNEL_MILLIS = 500;

  private static final long WATCHED_MILLIS = 100;
  private static final long UNKNOWN = -1;

  private static final class Follower {
    long useMib = UNKNOWN;
    long grewAt;

    /** Its lowest use since then. */
    long grewFromMib;

    boolean counting;
    boolean countAgain;
    @Nullable Descriptor events;
    EventLoop.@Nullable Watch watch;
  }

  private final Engine engine;
  private final Map<LiveJob, Follower> followers = new LinkedHashMap<>();
  private final EventLoop.Timer nextCount;

  public MemoryGrowthMonitor(Engine engine) {
    this.engine = engine;
    this.nextCount = engine.loop().timer(this::countAll);
  }

  @Override
  public void running(LiveJob job) {
    changed(job);
  }

  /** An update can make a job follow its use, or stop that. */
  @Override
  public void changed(LiveJob job) {
    if (job.claim().memoryRange().isPresent()) {
      followers.computeIfAbsent(job, this::follow);
    } else if (!engine.resizer().isBusy(job)) {
      forget(job);
      if (job.suspension().has(Suspension.Cause.MEMORY)) {
        engine.post(job, new Event.Resume(Suspension.Cause.MEMORY));
      }
    }
  }

  private Follower follow(LiveJob job) {
    Follower follower = new Follower();
    try {
      follower.events = job.enclosure().memory().openEvents();
      if (follower.events != null) {
        follower.watch =
            engine.loop().watchChanges(follower.events.fd(), () -> count(job, follower));
      }
    } catch (IOException e) {
      LOG.warn(
          "job {} will grow only as often as it is counted: {}", job.number, Errors.describe(e));
    }
    if (!nextCount.isSet()) {
      nextCount.set(WATCHED_MILLIS);
    }
    return follower;
  }

  private void forget(LiveJob job) {
    Follower follower = followers.remove(job);
    if (follower != null && follower.watch != null) {
      follower.watch.cancel();
    }
    if (follower != null && follower.events != null) {
      follower.events.close();
    }
  }

  @Override
  public void released(LiveJob job) {
    forget(job);
    balance();
  }

  /** Growth goes before new starts. */
  @Override
  public void scheduling() {
    balance();
  }

  /** Those that the kernel cannot slow get no wake-up, and are only as fresh as their samples. */
  private void countAll() {
    Map<LiveJob, MemoryMeter> meters = new HashMap<>();
    followers.keySet().forEach(job -> meters.put(job, job.enclosure().memory()));
    Runnable later =
        () -> {
          boolean watched =
              followers.keySet().stream().anyMatch(job -> job.enclosure().watchesMemory());
          if (!followers.isEmpty()) {
            nextCount.set(watched ? WATCHED_MILLIS : KERNEL_MILLIS);
          }
        };
    engine
        .loop()
        .offload(
            () -> read(meters),
            counts -> {
              counts.forEach(this::note);
              balance();
              later.run();
            },
            error -> later.run());
  }

  /** Runs on a worker. */
  private static Map<LiveJob, Long> read(Map<LiveJob, MemoryMeter> meters) {
    Map<LiveJob, Long> counts = new HashMap<>();
    meters.forEach(
        (job, meter) -> {
          try {
            counts.put(job, meter.workingBytes());
          } catch (IOException e) {
            LOG.debug("cannot count the memory of job {}", job.number, e); // its sample reports it
          }
        });
    return counts;
  }

  private void count(LiveJob job, Follower follower) {
    follower.countAgain = follower.counting;
    if (follower.counting) {
      return;
    }
    follower.counting = true;
    engine
        .loop()
        .offload(
            job.enclosure().memory()::workingBytes,
            bytes -> {
              follower.counting = false;
              // A job that only reads files wakes the agent too, and then nothing has to be
              // decided.
              if (note(job, bytes)) {
                balance();
              }
              if (follower.countAgain) {
                count(job, follower);
              }
            },
            error -> follower.counting = false);
  }

  /** Returns whether its use has risen. */
  private boolean note(LiveJob job, long bytes) {
    Follower follower = followers.get(job);
    boolean watched = job.enclosure().watchesMemory();
    if (follower == null || (watched && job.use().equals(Use.NONE))) {
      return false;
    }
    long before = follower.useMib;
    follower.useMib = Math.max(bytes >> 20, watched ? job.use().memoryMib() : 0);
    if (MemoryBalancer.isGrowth(follower.grewFromMib, follower.useMib)) {
      follower.grewAt = engine.clock().bootMillis();
      follower.grewFromMib = follower.useMib;
    }
    follower.grewFromMib = Math.min(follower.grewFromMib, follower.useMib);
    return follower.useMib > before;
  }

  private void balance() {
    long now = engine.clock().bootMillis();
    Map<LiveJob, MemoryBalancer.Demand> demands = new LinkedHashMap<>();
    followers.forEach(
        (job, follower) -> {
          if (takesPart(job)) {
            demands.put(job, demand(job, follower, now));
          }
        });
    if (demands.isEmpty()) {
      return;
    }
    MemoryBalancer.Balance balance =
        MemoryBalancer.balance(
            engine.schedulerState(), List.copyOf(demands.values()), engine.clock().now());
    demands.forEach(
        (job, demand) -> {
          Long booking = balance.bookings().get(job.number);
          boolean blocked = balance.blocked().contains(job.number);
          // It stands still at once, but goes on only when its new limit is in place.
          if (blocked || (booking == null && !demand.busy())) {
            pause(job, blocked);
          }
          if (booking != null) {
            rebook(job, booking, now);
          }
        });
    VictimStopper stopper = new VictimStopper(engine);
    for (MemoryBalancer.Demand demand : demands.values()) {
      // A blocked job that is being stopped will soon free all that it has.
      if (balance.blocked().contains(demand.job())
          && (VictimStopper.isLeaving(stopper.live(demand.job()))
              || stopper.makeRoomToGrow(demand.job(), demand.use()))) {
        return;
      }
    }
    for (MemoryBalancer.Eviction eviction : balance.evictions()) {
      // It has no memory to save its work with, so a grace would only let it pass its booking.
      LiveJob job = Objects.requireNonNull(engine.registry().job(eviction.job()));
      engine.post(job, new Event.Kill(eviction.cause(), eviction.message()));
    }
  }

  private static boolean takesPart(LiveJob job) {
    return !job.state().hasEnded()
        && !job.state().isStuck()
        && job.claim().memoryRange().isPresent()
        && job.suspension().causes().stream().allMatch(Suspension.Cause.MEMORY::equals);
  }

  private MemoryBalancer.Demand demand(LiveJob job, Follower follower, long now) {
    return new MemoryBalancer.Demand(
        job.number,
        follower.useMib,
        job.runMillis(now),
        now - follower.grewAt,
        job.suspension().isActive() ? now - job.suspension().since() : -1,
        follower.useMib == UNKNOWN || !job.state().isActive() || engine.resizer().isBusy(job));
  }

  private void rebook(LiveJob job, long mib, long now) {
    Follower follower = Objects.requireNonNull(followers.get(job));
    if (mib > job.claim().share().amounts().memoryMib()) {
      follower.grewAt = now;
    }
    // A pass follows either way. After a failure the job waits for its next count.
    engine
        .resizer()
        .resize(
            job,
            job.claim().withMemory(mib),
            failure ->
                failure.ifPresent(
                    why -> {
                      LOG.debug("job {} keeps its booking: {}", job.number, why);
                      follower.useMib = UNKNOWN;
                    }));
  }

  private void pause(LiveJob job, boolean blocked) {
    Suspension.Cause cause = Suspension.Cause.MEMORY;
    if (blocked != job.suspension().has(cause)) {
      engine.post(job, blocked ? new Event.Suspend(cause) : new Event.Resume(cause));
    }
  }
}
