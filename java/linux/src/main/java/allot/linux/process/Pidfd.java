package allot.linux.process;

import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/** A handle on one process, which never comes to mean another. Any thread may use or close it. */
public final class Pidfd implements Closeable {
  public static final int SIGKILL = 9;
  public static final int SIGSTOP = 19;

  private final ProcessId id;
  private int fd;

  Pidfd(int fd, ProcessId id) {
    this.fd = fd;
    this.id = id;
  }

  /** Empty if the process has ended, whether or not it was reaped or its pid was used again. */
  public static Optional<Pidfd> open(ProcessId id) throws IOException {
    int fd = Native.pidfdOpen(id.pid());
    // EINVAL: the number now belongs to a thread.
    if (Errno.isGone(fd) || fd == Errno.EINVAL) {
      return Optional.empty();
    }
    Pidfd handle = new Pidfd(Errno.check(fd, "open a pidfd for process", id.pid()), id);
    boolean found = false;
    try {
      ProcessStat stat = ProcessStat.read(id);
      found = stat != null && stat.isAlive();
      return found ? Optional.of(handle) : Optional.empty();
    } finally {
      if (!found) {
        handle.close();
      }
    }
  }

  public ProcessId id() {
    return id;
  }

  /** Readable once the process has exited; -1 once closed. */
  public synchronized int fd() {
    return fd;
  }

  /** False also once this is closed. */
  public boolean isAlive() {
    return !awaitExit(0);
  }

  /** Whether the process ended in time. Other threads' calls wait meanwhile. */
  public synchronized boolean awaitExit(int timeoutMillis) {
    return fd < 0 || Native.poll(fd, Native.READABLE, timeoutMillis) > 0;
  }

  /** Signals a process if it is still there and we may; returns whether that was so. */
  public static boolean trySignal(ProcessId id, int signal) throws IOException {
    try (Pidfd handle = open(id).orElse(null)) {
      return handle != null && Native.pidfdSignal(handle.fd(), signal) == 0;
    }
  }

  @Override
  public synchronized void close() {
    if (fd >= 0) {
      Native.close(fd);
      fd = -1;
    }
  }
}
