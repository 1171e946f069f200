package allot.agent.startup;

import allot.agent.api.socket.Server;
import allot.agent.loop.EventLoop;
import allot.linux.event.Listener;
import allot.linux.event.ServiceManager;
import allot.linux.process.Signals;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An agent that stays until a signal, or a personal one that also leaves when nobody needs it. */
public final class ResidentLifetime extends Lifetime {
  private static final Logger LOG = LoggerFactory.getLogger(ResidentLifetime.class);
  private static final long IDLE_CHECK_MILLIS = 60_000;
  private static final int IDLE_CHECKS = 5;

  private final boolean personal;
  private final Optional<ServiceManager> manager;

  /** Its jobs run on, for the next agent to adopt. */
  public ResidentLifetime(boolean personal) {
    this.personal = personal;
    // A personal agent has the environment of whichever service first ran a job.
    this.manager = personal ? Optional.empty() : ServiceManager.of(System.getenv());
  }

  @Override
  Listener listen(Path socket, boolean everyone) throws IOException {
    return manager.isPresent()
        ? manager.get().listen(socket, everyone)
        : super.listen(socket, everyone);
  }

  @Override
  boolean isStartedOnDemand() {
    return personal;
  }

  @Override
  void catchSignals(EventLoop loop) {
    Signals.onTerminate(() -> loop.post(this::leave));
    Signals.onInterrupt(() -> loop.post(this::leave));
    reloadOnHangUp(loop, true);
  }

  @Override
  void began() {
    manager.ifPresent(systemd -> new Heartbeat(agent().loop(), systemd).start());
    if (personal) {
      System.out.println("ready");
      checkLater(agent().server().acceptedConnections(), 0);
    }
  }

  private void leave() {
    int held = agent().jobs().allocations().claims().size();
    LOG.info(held == 0 ? "stopping" : "stopping; the next agent will adopt {} running jobs", held);
    agent().loop().stop();
  }

  private void checkLater(long accepted, int idleChecks) {
    agent().loop().after(IDLE_CHECK_MILLIS, () -> check(accepted, idleChecks));
  }

  private void check(long accepted, int idleChecks) {
    Server server = agent().server();
    long now = server.acceptedConnections();
    boolean idle = now == accepted && agent().jobs().isEmpty() && server.openConnections() == 0;
    if (idle && idleChecks + 1 == IDLE_CHECKS) {
      leave();
    } else {
      checkLater(now, idle ? idleChecks + 1 : 0);
    }
  }
}
