package allot.agent.devices;

import allot.agent.config.Locations;
import allot.agent.health.Health;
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

/** Keeps DEVICE_FENCE as the configuration wants it, and tells doctor how it stands. */
public final class FenceService {
  private static final Logger LOG = LoggerFactory.getLogger(FenceService.class);
  private static final String KEY = "fence";

  /** A slice that is stopped loses its filters, and nothing tells us. */
  private static final long RECHECK_MILLIS = 2000;

  private static final String MISSES =
      ". It misses whatever runs outside user.slice: cron and at jobs, services, and containers"
          + " that the Docker daemon starts. Descriptors that were open already keep working";

  private static final String UNFENCE = "; `allot unfence` takes every fence down";

  private record Wish(boolean on, DeviceSet devices) {}

  /** What doctor should say; nothing if it is empty. */
  private record Standing(boolean fault, String sentence) {
    static final Standing OFF = new Standing(false, "");

    static Standing down(String why) {
      return new Standing(true, "DEVICE_FENCE is set, but login sessions are not fenced: " + why);
    }
  }

  private final EventLoop loop;
  private final SerialExecutor executor;
  private final Health health;
  private final @Nullable Cgroup sessions;
  private final @Nullable Fence fence;

  /** Why this agent will never raise a fence. */
  private final @Nullable Standing obstacle;

  private Wish wish = new Wish(false, DeviceSet.EMPTY);
  private Standing standing = Standing.OFF;
  private EventLoop.@Nullable Timer recheck;

  public FenceService(EventLoop loop, Health health, Enforcer enforcer, Locations locations)
      throws IOException {
    this.loop = loop;
    this.executor = new SerialExecutor(loop);
    this.health = health;
    this.sessions = Fence.userSlice();
    boolean able = enforcer.capabilities().devices() == Level.KERNEL;
    this.fence = sessions == null ? null : new Fence(sessions, locations.state());
    if (locations.temporary() != null && locations.state().startsWith(locations.temporary())) {
      obstacle =
          new Standing(false, "DEVICE_FENCE is ignored by an agent that serves a single command");
    } else if (!able) {
      obstacle = Standing.down("devices are only booked; cure that, or unset it");
    } else if ((enforcer.root().orElse("") + "/").startsWith(sessions + "/")) {
      obstacle =
          Standing.down("the jobs would be too; set CGROUP_ROOT to a cgroup outside user.slice");
    } else {
      obstacle = null;
    }
  }

  /** Runs before the loop does, so that the fence is right by the time that the agent answers. */
  public void start(Machine machine) {
    wish = wishOf(machine);
    publish(settle(wish));
  }

  public void follow(Machine machine) {
    Wish next = wishOf(machine);
    if (!next.equals(wish)) {
      wish = next;
      settleSoon();
    }
  }

  private static Wish wishOf(Machine machine) {
    boolean on = machine.settings().deviceFence();
    return new Wish(on, on ? DeviceTable.of(machine.layout()).managed() : DeviceSet.EMPTY);
  }

  private void settleSoon() {
    Wish now = wish;
    executor.offload(
        () -> settle(now), this::publish, error -> publish(Standing.down(error.toString())));
  }

  /** It may block. */
  private Standing settle(Wish wanted) {
    try {
      if (sessions != null && fence != null && obstacle == null && !wanted.devices().isEmpty()) {
        return raise(sessions, fence, wanted.devices());
      }
      if (sessions != null && fence != null && sessions.hasDeviceFilter() && fence.lower()) {
        LOG.info("took the fence off {}", sessions);
      }
    } catch (IOException e) {
      return wanted.on()
          ? Standing.down(String.valueOf(e.getMessage()))
          : new Standing(true, "the fence may still be up: " + e.getMessage() + UNFENCE);
    }
    if (!wanted.on()) {
      return Standing.OFF;
    }
    return obstacle != null
        ? obstacle
        : new Standing(false, "DEVICE_FENCE is set, but there is no managed device to fence");
  }

  private static Standing raise(Cgroup sessions, Fence fence, DeviceSet devices)
      throws IOException {
    if (!sessions.exists() && Files.isDirectory(Path.of("/run/systemd/system"))) {
      // systemd takes the directory as it finds it, so even the first session is fenced.
      sessions.make();
    }
    if (!fence.raise(devices)) {
      return Standing.down("there is no " + sessions + "; run systemd, or unset it");
    }
    int count = devices.nodes().size();
    return new Standing(
        false,
        "DEVICE_FENCE keeps login sessions, root's aside, from opening "
            + (count == 1 ? "1 device" : count + " devices")
            + MISSES
            + (fence.hasNeighbour()
                ? ". An agent with another state directory has a fence too" + UNFENCE
                : ""));
  }

  private void publish(Standing next) {
    if (!next.equals(standing)) {
      standing = next;
      health.faults().withdraw(KEY);
      health.notes().withdraw(KEY);
      if (next.fault()) {
        health.faults().put(KEY, next.sentence());
        LOG.warn(next.sentence());
      } else if (!next.sentence().isEmpty()) {
        health.notes().put(KEY, next.sentence());
        LOG.info(next.sentence());
      }
    }
    if (recheck != null) {
      recheck.cancel();
    }
    if (obstacle == null && (next.fault() || !wish.devices().isEmpty())) {
      recheck = loop.after(RECHECK_MILLIS, this::settleSoon);
    }
  }
}
