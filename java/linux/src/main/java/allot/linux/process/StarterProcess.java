package allot.linux.process;

import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import java.io.IOException;
import java.util.OptionalInt;
import jnr.posix.POSIX;
import jnr.posix.POSIXFactory;

/** The child that the wrapper forked before it became this JVM, and the socket that leads to it. */
public record StarterProcess(int pid, int socket) {
  private static final int SIGNAL_BITS = 0x7f;
  private static final int EINTR = 4;

  public static OptionalInt pidIfAny() {
    Integer pid = Integer.getInteger("allot.starter.pid");
    return pid == null ? OptionalInt.empty() : OptionalInt.of(pid);
  }

  public static StarterProcess get() throws IOException {
    return new StarterProcess(
        pidIfAny()
            .orElseThrow(() -> new IOException("no starter runs; start allot through bin/allot")),
        Integer.getInteger("allot.starter.fd", -1));
  }

  public void send(byte[] bytes) throws IOException {
    int done = 0;
    while (done < bytes.length) {
      done +=
          Errno.check(
              Native.write(socket, bytes, done, bytes.length - done), "reach", "the starter");
    }
  }

  public byte[] receive(int length) throws IOException {
    byte[] bytes = new byte[length];
    int done = 0;
    while (done < length) {
      int got = Errno.check(Native.read(socket, bytes, done, length - done), "hear", "the starter");
      if (got == 0) {
        throw new IOException("the process that starts the jobs has ended");
      }
      done += got;
    }
    return bytes;
  }

  /** Its exit status as a shell gives it. */
  public int waitFor() throws IOException {
    int[] status = new int[1];
    POSIX posix = POSIXFactory.getNativePOSIX();
    while (posix.waitpid(pid, status, 0) < 0) {
      if (posix.errno() != EINTR) {
        throw new Errno(-posix.errno(), "wait for", "process " + pid);
      }
    }
    int signal = status[0] & SIGNAL_BITS;
    return signal == 0 ? (status[0] >> 8) & 0xff : 128 + signal;
  }
}
