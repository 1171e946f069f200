package allot.agent.startup;

import allot.agent.loop.EventLoop;
import allot.linux.event.ServiceManager;
import java.io.IOException;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells systemd that the agent serves. It beats on the loop, so a loop that hangs is restarted. */
final class Heartbeat {
  private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);
  private static final int BEATS_PER_TIMEOUT = 4;
  private static final long RETRY_MILLIS = 1000;

  private final EventLoop loop;
  private final ServiceManager manager;
  private boolean failing;

  Heartbeat(EventLoop loop, ServiceManager manager) {
    this.loop = loop;
    this.manager = manager;
  }

  void start() {
    loop.post(() -> beat("READY=1"));
  }

  private void beat(String state) {
    try {
      manager.tell(state);
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        LOG.warn("{}; trying again", e.getMessage());
      }
      failing = true;
      loop.after(RETRY_MILLIS, () -> beat(state));
      return;
    }
    OptionalLong timeout = manager.watchdogMillis();
    if (timeout.isPresent()) {
      loop.after(timeout.getAsLong() / BEATS_PER_TIMEOUT, () -> beat("WATCHDOG=1"));
    }
  }
}
