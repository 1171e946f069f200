package allot.agent.monitor;

import allot.agent.config.Locations;
import allot.agent.engine.Services;
import allot.agent.health.Health;
import allot.agent.health.Status;
import allot.agent.loop.Errors;
import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.core.machine.LoginShare;
import allot.core.submit.Sizes;
import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.Hierarchy;
import allot.linux.cgroup.LoginSlice;
import allot.linux.cgroup.Systemd;
import allot.linux.device.Fence;
import allot.linux.enforce.Capabilities;
import allot.linux.enforce.Level;
import allot.linux.process.Self;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds logins to LOGIN_CPUS and LOGIN_MEMORY, and tells {@code doctor} whether it can. */
public final class LoginLimiter {
  private static final Logger LOG = LoggerFactory.getLogger(LoginLimiter.class);
  private static final String KEY = "logins";
  private static final long RECHECK_MILLIS = 5000;

  private final EventLoop loop;
  private final SerialExecutor executor;
  private final Health health;
  private final Path state;
  private final @Nullable LoginSlice slice;

  /** Why this agent will never limit logins. */
  private final @Nullable Status obstacle;

  private LoginShare wanted;
  private Status status = Status.OFF;
  private EventLoop.@Nullable Timer recheck;

  /** What this agent last set. After the start, only the executor's worker uses it. */
  private volatile @Nullable LoginShare applied;

  /** Runs before the loop does, so that the limits are there by the time that the agent answers. */
  public LoginLimiter(Services services, Locations locations, LoginShare share) throws IOException {
    this.loop = services.loop();
    this.executor = new SerialExecutor(loop);
    this.health = services.health();
    this.state = locations.state().toAbsolutePath().normalize();
    Cgroup sessions = Systemd.isRunning() && Self.uid() == 0 ? Fence.userSlice() : null;
    this.slice = sessions == null ? null : new LoginSlice(sessions);
    this.obstacle = obstacleOf(services, locations, sessions);
    this.wanted = share;
    publish(reconcile(share));
  }

  private static @Nullable Status obstacleOf(
      Services services, Locations locations, @Nullable Cgroup sessions) throws IOException {
    if (locations.temporary() != null && locations.state().startsWith(locations.temporary())) {
      return new Status(false, "an agent that serves a single command does not limit logins");
    }
    Capabilities able = services.enforcer().capabilities();
    Hierarchy hierarchy = sessions == null ? null : Hierarchy.unified();
    if (sessions == null || hierarchy == null) {
      return notLimited("that takes a root agent, systemd and cgroup v2; or set them to 0");
    }
    if (able.cpus() != Level.KERNEL || able.memory() != Level.KERNEL) {
      return notLimited("CPUs or memory are only watched; cure that, or set them to 0");
    }
    Cgroup own = hierarchy.cgroupOf(Self.pid());
    if ((own != null && sessions.contains(own))
        || (services.enforcer().root().orElse("") + "/").startsWith(sessions + "/")) {
      return notLimited(
          "the agent or its jobs are in user.slice, and would be held too; run it as a service");
    }
    return null;
  }

  public void follow(LoginShare share) {
    if (!share.equals(wanted)) {
      wanted = share;
      reconcileSoon();
    }
  }

  private void reconcileSoon() {
    LoginShare share = wanted;
    executor.offload(
        () -> reconcile(share),
        this::publish,
        error -> publish(notLimited(Errors.describe(error))));
  }

  /** It may block. */
  private Status reconcile(LoginShare share) {
    try {
      if (slice != null && obstacle == null && !share.isUnlimited()) {
        return apply(slice, share);
      }
      if (slice != null && slice.isLimitedBy(state) && slice.lift()) {
        applied = null;
        LOG.info("lifted the limits on logins");
      }
    } catch (IOException e) {
      return share.isUnlimited()
          ? new Status(true, "logins may still be limited: " + e.getMessage())
          : notLimited(String.valueOf(e.getMessage()));
    }
    return share.isUnlimited() || obstacle == null ? Status.OFF : obstacle;
  }

  private Status apply(LoginSlice logins, LoginShare share) throws IOException {
    // A limit below what logins hold would kill work that was started in good faith.
    long present = logins.memoryLimitMib();
    boolean lowers = share.memoryMib() > 0 && (present == 0 || share.memoryMib() < present);
    boolean deferred = lowers && logins.heldMib() >= share.memoryMib();
    LoginShare next = deferred ? new LoginShare(share.cpus(), present) : share;
    if (!next.equals(applied) || !logins.has(next)) {
      logins.limit(next, state);
      applied = next;
      if (!logins.has(next)) {
        return notLimited("user.slice did not get them; see `systemctl status user.slice`");
      }
    }
    if (deferred) {
      return new Status(
          true,
          ("logins hold more than LOGIN_MEMORY (%s), so that limit waits until they hold less;"
                  + " `systemd-cgtop -m user.slice` shows whose work should move into a job")
              .formatted(Sizes.formatMib(share.memoryMib())));
    }
    List<String> limits = new ArrayList<>();
    if (!share.cpus().isEmpty()) {
      limits.add((share.cpus().size() == 1 ? "CPU " : "CPUs ") + share.cpus());
    }
    if (share.memoryMib() > 0) {
      limits.add(Sizes.formatMib(share.memoryMib()) + " of memory");
    }
    return new Status(false, "all logins together are held to " + String.join(" and ", limits));
  }

  private static Status notLimited(String why) {
    return new Status(true, "LOGIN_CPUS or LOGIN_MEMORY is set, but does not hold logins: " + why);
  }

  private void publish(Status next) {
    if (!next.equals(status)) {
      status = next;
      next.publish(health, KEY, LOG);
    }
    if (recheck != null) {
      recheck.cancel();
    }
    if (obstacle == null && (next.fault() || !wanted.isUnlimited())) {
      recheck = loop.after(RECHECK_MILLIS, this::reconcileSoon);
    }
  }
}
