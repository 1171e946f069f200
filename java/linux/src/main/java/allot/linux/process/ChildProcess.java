package allot.linux.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.linux.sys.Descriptor;
import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import java.io.IOException;

/**
 * A process started with {@code posix_spawn}, which copies nothing of the JVM and needs no thread
 * to wait for it. It has a session of its own, no environment, and a socket as its standard input.
 */
public final class ChildProcess {
  private static final int SIGNAL_BITS = 0x7f;
  private static final int MOST_OUTPUT = 4096;

  private final Pidfd handle;
  private final Descriptor socket;

  private ChildProcess(Pidfd handle, Descriptor socket) {
    this.handle = handle;
    this.socket = socket;
  }

  /** Blocks until the program has been executed. */
  public static ChildProcess spawn(Descriptor program, String name, String argument)
      throws IOException {
    int[] descriptors = new int[2];
    int pid =
        Errno.check(
            Native.spawn(program.fd(), Native.bytes(name), Native.bytes(argument), descriptors),
            "start",
            name);
    Descriptor socket = Descriptor.of(descriptors[1], name);
    try {
      ProcessStat stat = ProcessStat.read(pid);
      if (stat == null) {
        throw new IOException("cannot find the new process " + pid + " in /proc");
      }
      return new ChildProcess(new Pidfd(descriptors[0], stat.id()), socket);
    } catch (IOException e) {
      socket.close();
      Native.pidfdSignal(descriptors[0], Pidfd.SIGKILL);
      Native.close(descriptors[0]);
      Native.reap(pid);
      throw e;
    }
  }

  public Pidfd handle() {
    return handle;
  }

  /** Blocks until the process has taken the bytes. One that cannot be reached is ended. */
  public void send(byte[] bytes) {
    for (int done = 0, count; done < bytes.length; done += count) {
      count = Native.write(socket.fd(), bytes, done, bytes.length - done);
      if (count < 0) {
        Native.pidfdSignal(handle.fd(), Pidfd.SIGKILL);
        return;
      }
    }
  }

  /** Ends its input. What it has written is lost. */
  public void hangUp() {
    socket.close();
  }

  /** Once it has ended: frees it, and gives what it wrote to its socket, or else how it ended. */
  public String reap() {
    byte[] output = new byte[MOST_OUTPUT];
    boolean readable = Native.poll(socket.fd(), Native.READABLE, 0) > 0;
    int length = readable ? Native.read(socket.fd(), output, 0, output.length) : 0;
    int status = Native.reap(handle.id().pid());
    socket.close();
    handle.close();
    if (length > 0) {
      return new String(output, 0, length, UTF_8).strip();
    }
    int signal = status & SIGNAL_BITS;
    if (status < 0) {
      return this + " has ended";
    }
    return this + (signal == 0 ? " exited with " + (status >> 8) : " died of signal " + signal);
  }

  @Override
  public String toString() {
    return "process " + handle.id().pid();
  }
}
