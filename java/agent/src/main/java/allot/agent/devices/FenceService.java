package allot.agent.devices;

import allot.agent.config.Locations;
import allot.agent.engine.Services;
import allot.agent.health.Health;
import allot.agent.health.Status;
import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.core.device.DeviceSet;
import allot.core.slot.DeviceTable;
import allot.core.slot.Machine;
import allot.linux.cgroup.Cgroup;
import allot.linux.device.Fence;
import allot.linux.enforce.Enforcer;
import allot.linux.enforce.Level;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps DEVICE_FENCE as the configuration wants it, and reports its state to doctor. */
public final class FenceService {
  private static final Logger LOG = LoggerFactory.getLogger(FenceService.class);
  private static final String KEY = "fence";

  /** A slice that is stopped loses its filters, and nothing tells us. */
  private static final long RECHECK_MILLIS = 2000;

  private static final String MISSES =
      ". It misses whatever runs outside user.slice: cron and at jobs, services, and containers"
          + " that the Docker daemon starts. Descriptors that were open already keep working";

  private static final String UNFENCE = "; `allot unfence` takes every fence down";

  private record Desired(boolean on, DeviceSet devices) {}

  private final EventLoop loop;
  private final SerialExecutor executor;
  private final Health health;
  private final @Nullable Cgroup sessions;
  private final @Nullable Fence fence;

  /** Why this agent will never raise a fence. */
  private final @Nullable Status obstacle;

  private Desired desired = new Desired(false, DeviceSet.EMPTY);
  private Status status = Status.OFF;
  private EventLoop.@Nullable Timer recheck;

  public FenceService(Services services, Locations locations) throws IOException {
    Enforcer enforcer = services.enforcer();
    this.loop = services.loop();
    this.executor = new SerialExecutor(loop);
    this.health = services.health();
    this.sessions = Fence.userSlice();
    boolean able = enforcer.capabilities().devices() == Level.KERNEL;
    this.fence = sessions == null ? null : new Fence(sessions, locations.state());
    if (locations.temporary() != null && locations.state().startsWith(locations.temporary())) {
      obstacle =
          new Status(false, "DEVICE_FENCE is ignored by an agent that serves a single command");
    } else if (!able) {
      obstacle = down("devices are only booked; cure that, or unset it");
    } else if ((enforcer.root().orElse("") + "/").startsWith(sessions + "/")) {
      obstacle = down("the jobs would be too; set CGROUP_ROOT to a cgroup outside user.slice");
    } else {
      obstacle = null;
    }
  }

  /** Runs before the loop does, so that the fence is right by the time that the agent answers. */
  public void start(Machine machine) {
    desired = desiredOf(machine);
    publish(reconcile(desired));
  }

  public void follow(Machine machine) {
    Desired next = desiredOf(machine);
    if (!next.equals(desired)) {
      desired = next;
      reconcileSoon();
    }
  }

  private static Desired desiredOf(Machine machine) {
    boolean on = machine.settings().deviceFence();
    return new Desired(on, on ? DeviceTable.of(machine.layout()).managed() : DeviceSet.EMPTY);
  }

  private void reconcileSoon() {
    Desired now = desired;
    executor.offload(() -> reconcile(now), this::publish, error -> publish(down(error.toString())));
  }

  /** It may block. */
  private Status reconcile(Desired wanted) {
    try {
      if (sessions != null && fence != null && obstacle == null && !wanted.devices().isEmpty()) {
        return raise(sessions, fence, wanted.devices());
      }
      if (sessions != null && fence != null && sessions.hasDeviceFilter() && fence.lower()) {
        LOG.info("took the fence off {}", sessions);
      }
    } catch (IOException e) {
      return wanted.on()
          ? down(String.valueOf(e.getMessage()))
          : new Status(true, "the fence may still be up: " + e.getMessage() + UNFENCE);
    }
    if (!wanted.on()) {
      return Status.OFF;
    }
    return obstacle != null
        ? obstacle
        : new Status(false, "DEVICE_FENCE is set, but there is no managed device to fence");
  }

  private static Status raise(Cgroup sessions, Fence fence, DeviceSet devices) throws IOException {
    if (!sessions.exists() && Files.isDirectory(Path.of("/run/systemd/system"))) {
      // systemd takes the directory as it finds it, so even the first session is fenced.
      sessions.make();
    }
    if (!fence.raise(devices)) {
      return down("there is no " + sessions + "; run systemd, or unset it");
    }
    int count = devices.nodes().size();
    return new Status(
        false,
        "DEVICE_FENCE keeps login sessions, root's aside, from opening "
            + (count == 1 ? "1 device" : count + " devices")
            + MISSES
            + (fence.hasNeighbour()
                ? ". An agent with another state directory has a fence too" + UNFENCE
                : ""));
  }

  private static Status down(String why) {
    return new Status(true, "DEVICE_FENCE is set, but login sessions are not fenced: " + why);
  }

  private void publish(Status next) {
    if (!next.equals(status)) {
      status = next;
      next.publish(health, KEY, LOG);
    }
    if (recheck != null) {
      recheck.cancel();
    }
    if (obstacle == null && (next.fault() || !desired.devices().isEmpty())) {
      recheck = loop.after(RECHECK_MILLIS, this::reconcileSoon);
    }
  }
}
