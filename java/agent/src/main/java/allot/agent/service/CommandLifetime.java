package allot.agent.service;

import allot.agent.loop.EventLoop;
import allot.agent.protocol.ExitStatus;
import allot.agent.submit.CallerEnvironment;
import allot.core.Text;
import allot.linux.process.Signals;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An agent that serves one command, and ends its jobs when that command ends. */
final class CommandLifetime extends Lifetime {
  private static final Logger LOG = LoggerFactory.getLogger(CommandLifetime.class);
  private static final int INTERRUPTED = 130;
  private static final long CHECK_MILLIS = 10;

  /** How long wrappers get to hear how their jobs ended, and stuck slots to empty. */
  private static final long WRAPPERS_MILLIS = 2000;

  private static final long SLOTS_MILLIS = 30_000;

  private final List<String> command;
  private Optional<ProcessHandle> started = Optional.empty();
  private volatile boolean interrupted;
  private int exitStatus;

  CommandLifetime(List<String> command) {
    this.command = command;
  }

  @Override
  void catchSignals(EventLoop loop) {
    Signals.onTerminate(inLoop(loop, agent -> started.ifPresent(ProcessHandle::destroy)));
    // The terminal's Ctrl-C reaches a running command as well, and is the command's to answer.
    Signals.onInterrupt(() -> interrupted = true);
    reloadOnHangUp(loop, false);
  }

  @Override
  void began(Agent.Running agent) {
    if (interrupted) {
      finish(agent, INTERRUPTED);
      return;
    }
    ProcessBuilder builder = CallerEnvironment.process(command).inheritIO();
    builder.environment().put("ALLOT_SOCKET", agent.locations().socket().toString());
    try {
      Process process = builder.start();
      // Only now, so that the command inherits what nohup may have set.
      reloadOnHangUp(agent.loop(), true);
      started = Optional.of(process.toHandle());
      agent
          .loop()
          .offload(
              process::waitFor,
              status -> finish(agent, status),
              error -> finish(agent, ExitStatus.REFUSED));
    } catch (IOException e) {
      String cause = String.valueOf((e.getCause() == null ? e : e.getCause()).getMessage());
      boolean missing = cause.contains("No such file");
      System.err.println(
          "allot: " + Text.printable(command.get(0)) + ": " + (missing ? "not found" : cause));
      finish(agent, missing ? ExitStatus.NOT_FOUND : ExitStatus.CANNOT_EXECUTE);
    }
  }

  private void finish(Agent.Running agent, int status) {
    exitStatus = status;
    drain(agent, 0);
  }

  private static void drain(Agent.Running agent, long waitedMillis) {
    agent.jobs().killAll("the command that its agent served has ended");
    boolean freed = agent.jobs().books().claims().isEmpty();
    if (agent.jobs().isEmpty() || waitedMillis >= (freed ? WRAPPERS_MILLIS : SLOTS_MILLIS)) {
      if (!freed) {
        LOG.warn("leaving stuck slots behind: {}", agent.jobs().stuckSlots());
      }
      agent.loop().stop();
    } else {
      agent.loop().after(CHECK_MILLIS, () -> drain(agent, waitedMillis + CHECK_MILLIS));
    }
  }

  @Override
  int exitStatus() {
    return exitStatus;
  }
}
