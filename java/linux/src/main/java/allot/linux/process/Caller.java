package allot.linux.process;

import allot.linux.event.Peer;
import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import allot.linux.sys.Stat;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The process at the other end of a connection, as the kernel knows it. */
public final class Caller implements Closeable {
  private final Pidfd process;
  private final @Nullable Pidfd supervisor;

  private record Found(Pidfd handle, int parent) {}

  private Caller(Pidfd process, @Nullable Pidfd supervisor) {
    this.process = process;
    this.supervisor = supervisor;
  }

  /**
   * Takes hold of the process, and of its wrapper if it has one.
   *
   * @param supervised whether the process says that its parent is its wrapper
   * @throws IOException if either has ended, or does not belong to the user who connected
   */
  public static Caller identify(Peer peer, boolean supervised) throws IOException {
    if (peer.pid() <= 0) {
      throw new IOException(
          "the caller is outside the agent's pid namespace; run the agent outside the container");
    }
    int fd = Native.peerPidfd(peer.fd());
    if (fd == Errno.ENOPROTOOPT) {
      // Before Linux 6.5 the pid may have been used again; comparing the uids covers that.
      fd = Native.pidfdOpen(peer.pid());
    }
    Found process = verify(fd, peer.pid(), peer.uid(), "the calling process ");
    Pidfd supervisor = null;
    try {
      if (supervised) {
        int parent = process.parent();
        supervisor =
            verify(Native.pidfdOpen(parent), parent, peer.uid(), "the caller's wrapper ").handle();
        if (supervisor.id().startTicks() > process.handle().id().startTicks()) {
          supervisor.close();
          throw new IOException("the caller's wrapper " + parent + " has ended");
        }
      }
      return new Caller(process.handle(), supervisor);
    } catch (IOException e) {
      process.handle().close();
      throw e;
    }
  }

  /** The pidfd is polled last: if its process is still alive, what was read belongs to it. */
  private static Found verify(int fd, int pid, int uid, String role) throws IOException {
    if (Errno.isGone(fd) || fd == Errno.EINVAL) {
      throw new IOException(role + pid + " has ended");
    }
    Errno.check(fd, "open a pidfd for process", pid);
    try {
      ProcessStat stat = ProcessStat.read(pid);
      // The directory belongs to the effective uid, even if the process is not dumpable.
      Stat directory = Stat.of("/proc/" + pid);
      if (stat == null || directory == null || Native.poll(fd, Native.READABLE, 0) != 0) {
        throw new IOException(role + pid + " has ended");
      }
      if (directory.uid() != uid) {
        throw new IOException(
            role
                + pid
                + " belongs to uid "
                + Integer.toUnsignedString(directory.uid())
                + ", but the connection was made by uid "
                + Integer.toUnsignedString(uid));
      }
      return new Found(new Pidfd(fd, stat.id()), stat.parent());
    } catch (IOException e) {
      Native.close(fd);
      throw e;
    }
  }

  public Pidfd process() {
    return process;
  }

  /** The wrapper under {@code allot run}; null under {@code allot exec}. */
  public @Nullable Pidfd supervisor() {
    return supervisor;
  }

  /** The process itself and then its ancestors, as they are now. */
  public List<ProcessId> lineage() throws IOException {
    return Processes.lineage(process.id());
  }

  @Override
  public void close() {
    process.close();
    if (supervisor != null) {
      supervisor.close();
    }
  }
}
