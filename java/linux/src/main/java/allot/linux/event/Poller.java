package allot.linux.event;

import allot.linux.sys.Descriptor;
import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Waits for many descriptors at once. Each is known by a token, any but {@code Long.MIN_VALUE}. */
public final class Poller implements Closeable {
  private static final int ADD = 1;
  private static final int DELETE = 2;
  private static final int MODIFY = 3;
  private static final int EDGE_TRIGGERED = 1 << 31;
  private static final long WAKE_TOKEN = Long.MIN_VALUE;

  private static final byte[] ONE =
      ByteBuffer.allocate(8).order(ByteOrder.nativeOrder()).putLong(1).array();

  private final Descriptor epoll;
  private final Descriptor wakeup;

  private Poller(Descriptor epoll, Descriptor wakeup) {
    this.epoll = epoll;
    this.wakeup = wakeup;
  }

  public static Poller open() throws IOException {
    Descriptor epoll = Descriptor.of(Native.epollCreate(), "an epoll set");
    Poller poller = new Poller(epoll, Descriptor.of(Native.eventfd(), "an eventfd"));
    // Every write is an edge, so the counter never needs reading.
    poller.control(ADD, poller.wakeup.fd(), Native.READABLE | EDGE_TRIGGERED, WAKE_TOKEN);
    return poller;
  }

  /** Reports the token for as long as the descriptor is readable. */
  public void add(int fd, long token) throws IOException {
    control(ADD, fd, Native.READABLE, token);
  }

  /** Reports the token once for each change of a kernel file, which is always readable. */
  public void addChanges(int fd, long token) throws IOException {
    control(ADD, fd, Native.READABLE | EDGE_TRIGGERED, token);
  }

  /** Whether to report the token also while the descriptor is writable. */
  public void setWritable(int fd, long token, boolean wanted) throws IOException {
    control(MODIFY, fd, Native.READABLE | (wanted ? Native.WRITABLE : 0), token);
  }

  /** Does nothing for a descriptor that is not watched. */
  public void remove(int fd) {
    Native.epollControl(epoll.fd(), DELETE, fd, 0, 0);
  }

  private void control(int operation, int fd, int events, long token) throws Errno {
    int result = Native.epollControl(epoll.fd(), operation, fd, events, token);
    if (result < 0) {
      throw new Errno(result, "watch descriptor", fd);
    }
  }

  /**
   * Stores the tokens that are ready and returns their number, which is 0 after a wake or a signal.
   *
   * @param timeoutMillis -1 for none
   */
  public int await(long[] tokens, int timeoutMillis) throws IOException {
    int count =
        Errno.check(Native.epollWait(epoll.fd(), tokens, timeoutMillis), "wait for", "events");
    for (int i = 0; i < count; i++) {
      if (tokens[i] == WAKE_TOKEN) {
        System.arraycopy(tokens, i + 1, tokens, i, count - i - 1);
        return count - 1;
      }
    }
    return count;
  }

  /** Ends the present or the next {@link #await}, from any thread. */
  public synchronized void wake() {
    Native.write(wakeup.fd(), ONE, 0, ONE.length);
  }

  @Override
  public synchronized void close() {
    wakeup.close();
    epoll.close();
  }
}
