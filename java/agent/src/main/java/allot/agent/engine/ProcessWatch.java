package allot.agent.engine;

import allot.agent.loop.EventLoop;
import allot.linux.cgroup.Freezer;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessStat;
import java.io.IOException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A process whose exit the loop is waiting for. */
final class ProcessWatch {
  private final Pidfd pidfd;
  private EventLoop.@Nullable Watch watch;
  private boolean exited;

  ProcessWatch(Pidfd pidfd) {
    this.pidfd = pidfd;
  }

  void start(EventLoop loop, Runnable whenExited) throws IOException {
    watch =
        loop.watch(
            pidfd.fd(),
            () -> {
              exited = true;
              stop();
              whenExited.run();
            });
  }

  Pidfd pidfd() {
    return pidfd;
  }

  boolean hasExited() {
    return exited;
  }

  boolean isStopped() {
    return is(ProcessStat::isStopped);
  }

  /** Stopped by a signal, or in a frozen cgroup. Any thread may ask. */
  boolean isSuspended() {
    return isStopped() || Freezer.holds(pidfd.id().pid());
  }

  /** As the wrapper of a detached job does. */
  boolean leadsSession() {
    return is(stat -> stat.session() == stat.pid());
  }

  private boolean is(Predicate<ProcessStat> test) {
    try {
      ProcessStat stat = ProcessStat.read(pidfd.id());
      return stat != null && test.test(stat);
    } catch (IOException e) {
      return false;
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
