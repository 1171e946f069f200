package allot.linux.event;

import allot.linux.sys.Descriptor;
import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import java.io.Closeable;
import java.io.IOException;

/**
 * A client's non-blocking connection, with the credentials that it had when it connected.
 *
 * @param pid 0 if the client is outside our pid namespace
 */
public record Peer(Descriptor socket, int pid, int uid) implements Closeable {
  public int fd() {
    return socket.fd();
  }

  /** Returns 0 if nothing has come yet, and -1 once the client has gone. */
  public int read(byte[] bytes, int offset, int length) throws IOException {
    int count = length == 0 ? Errno.EAGAIN : Native.read(socket.fd(), bytes, offset, length);
    if (count == 0 || count == Errno.ECONNRESET) {
      return -1;
    }
    return count == Errno.EAGAIN ? 0 : Errno.check(count, "read from", this);
  }

  /** Writes as much as the socket takes, and returns how much that was. */
  public int write(byte[] bytes, int offset, int length) throws IOException {
    int done = 0;
    while (done < length) {
      int count = Native.write(socket.fd(), bytes, offset + done, length - done);
      if (count == Errno.EAGAIN) {
        break;
      }
      done += Errno.check(count, "write to", this);
    }
    return done;
  }

  @Override
  public void close() {
    socket.close();
  }

  @Override
  public String toString() {
    return "process " + pid;
  }
}
