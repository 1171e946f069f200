package allot.agent.startup;

import allot.agent.loop.EventLoop;
import allot.linux.event.Listener;
import allot.linux.process.Signals;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides when an agent ends, and what becomes of its jobs then. */
public abstract class Lifetime {
  private Agent.@Nullable Running running;

  /** Called before the agent has made anything. The handlers run once the loop does. */
  abstract void catchSignals(EventLoop loop);

  Listener listen(Path socket, boolean everyone) throws IOException {
    return Listener.bind(socket, everyone);
  }

  /** Whether a client that finds no socket starts another agent. */
  boolean isStartedOnDemand() {
    return false;
  }

  /** Called once the agent listens, just before its loop runs. */
  final void begin(Agent.Running agent) {
    running = agent;
    began();
  }

  abstract void began();

  final Agent.Running agent() {
    return Objects.requireNonNull(running);
  }

  final void reloadOnHangUp(EventLoop loop, boolean evenUnderNohup) {
    Runnable reload = () -> agent().liveConfig().reload(answer -> {});
    Signals.onHangUp(() -> loop.post(reload), evenUnderNohup);
  }

  int exitStatus() {
    return 0;
  }
}
