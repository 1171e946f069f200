package allot.linux.enforce;

import allot.linux.cgroup.Cgroup;
import allot.linux.process.Self;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Moves processes into cgroups, and keeps that quick during a burst of launches.
 *
 * <p>A move first waits for an RCU grace period, of 5 to 25 ms, unless the kernel has been asked
 * for another within about the last one. So while launches follow each other closely, a thread asks
 * it now and then for a move that it must refuse. Where moves never wait, that thread is never
 * started.
 */
final class Mover {
  private final Cgroup root;
  private final Burst burst = new Burst();
  private boolean nudging;

  Mover(Cgroup root) {
    this.root = root;
  }

  void move(int pid, Cgroup destination) throws IOException {
    long began = System.nanoTime();
    destination.adopt(pid);
    noteMove(began, System.nanoTime());
  }

  /** If a move would wait, begins that wait now, beside the work that comes before the move. */
  synchronized void expectMove(Executor elsewhere) {
    long now = System.nanoTime();
    if (!nudging && burst.isCold(now)) {
      burst.expectMove(now);
      nudging = true;
      elsewhere.execute(this::keepNudging);
    }
  }

  private synchronized void noteMove(long began, long ended) {
    burst.noteMove(began, ended);
    if (!nudging && burst.isOn(ended)) {
      nudging = true;
      Self.daemon("allot-nudger", this::keepNudging).start();
    }
  }

  /** The time until the next nudge is due, or null once the burst is over. */
  private synchronized @Nullable Long nextNudge(boolean nudged) {
    long now = System.nanoTime();
    if (nudged) {
      burst.noteNudge(now);
    }
    if (!burst.isOn(now)) {
      nudging = false;
      return null;
    }
    return burst.nanosUntilNudge(now);
  }

  private void keepNudging() {
    for (Long pause = nextNudge(false); pause != null; pause = nextNudge(pause <= 0)) {
      if (pause > 0) {
        LockSupport.parkNanos(pause);
      } else {
        nudge();
      }
    }
  }

  /**
   * A thread cannot leave its process's cgroup, and the kernel says so only after the wait. For a
   * process that does not exist, newer kernels do not wait at all.
   */
  private void nudge() {
    root.attemptWrite("cgroup.threads", Integer.toString(Self.pid()));
  }
}
