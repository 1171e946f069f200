package allot.agent.engine;

import allot.agent.loop.EventLoop;
import allot.linux.cgroup.Freezer;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessStat;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A process whose exit the loop is waiting for. */
final class ProcessWatch {
  private final Pidfd pidfd;
  private EventLoop.@Nullable Watch watch;

  ProcessWatch(Pidfd pidfd) {
    this.pidfd = pidfd;
  }

  void start(EventLoop loop, Runnable whenExited) throws IOException {
    watch =
        loop.watch(
            pidfd.fd(),
            () -> {
              stop();
              whenExited.run();
            });
  }

  Pidfd pidfd() {
    return pidfd;
  }

  boolean isStopped() {
    return stat().filter(ProcessStat::isStopped).isPresent();
  }

  /** Stopped by a signal, or in a frozen cgroup. Any thread may ask. */
  boolean isSuspended() {
    return isStopped() || Freezer.holds(pidfd.id().pid());
  }

  /** Its process group, or 0 if it has gone. */
  int group() {
    return stat().map(ProcessStat::group).orElse(0);
  }

  /** As the wrapper of a detached job does. */
  boolean leadsSession() {
    return stat().filter(stat -> stat.session() == stat.pid()).isPresent();
  }

  private Optional<ProcessStat> stat() {
    try {
      return Optional.ofNullable(ProcessStat.read(pidfd.id()));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private void stop() {
    if (watch != null) {
      watch.cancel();
    }
  }

  void close() {
    stop();
    pidfd.close();
  }
}
