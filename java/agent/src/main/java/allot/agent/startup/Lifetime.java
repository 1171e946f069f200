package allot.agent.startup;

import allot.agent.loop.EventLoop;
import allot.linux.event.Listener;
import allot.linux.process.Signals;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides when an agent ends, and what becomes of its jobs then. */
public abstract class Lifetime {
  private Agent.@Nullable Running running;

  Lifetime() {}

  /** Until it is told to stop. Its jobs run on, for the next agent to adopt. */
  public static Lifetime resident() {
    return new ResidentLifetime(false);
  }

  /** The same, but it also leaves after some idle minutes. */
  public static Lifetime personal() {
    return new ResidentLifetime(true);
  }

  /** As long as a command runs, and then the jobs that it has detached. */
  public static Lifetime ofCommand(List<String> command) {
    return new CommandLifetime(command);
  }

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
    began(agent);
  }

  abstract void began(Agent.Running agent);

  /** A signal handler that has the loop do something with the agent. */
  final Runnable inLoop(EventLoop loop, Consumer<Agent.Running> action) {
    return () -> loop.post(() -> action.accept(Objects.requireNonNull(running)));
  }

  final void reloadOnHangUp(EventLoop loop, boolean evenUnderNohup) {
    Signals.onHangUp(
        inLoop(loop, agent -> agent.liveConfig().reload(answer -> {})), evenUnderNohup);
  }

  abstract int exitStatus();
}
