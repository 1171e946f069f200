package allot.linux.event;

import allot.linux.sys.Descriptor;
import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import allot.linux.sys.Stat;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The agent's listening Unix socket. */
public final class Listener implements Closeable {
  /** What {@code sockaddr_un} holds besides the final zero. */
  private static final int MAX_PATH_BYTES = 107;

  /** The kernel lowers this to {@code net.core.somaxconn}. */
  private static final int BACKLOG = 65_535;

  private final Descriptor socket;
  private final String path;
  private final Stat file;
  private boolean removesFile = true;

  private Listener(Descriptor socket, String path, Stat file) {
    this.socket = socket;
    this.path = path;
    this.file = file;
  }

  /**
   * Listens at the path, in place of a socket that nobody listens on any more.
   *
   * @param everyone whether other users may connect
   */
  public static Listener bind(Path where, boolean everyone) throws IOException {
    String path = where.toString();
    byte[] name = Native.bytes(path);
    if (name.length > MAX_PATH_BYTES) {
      throw new IOException(
          "the socket path "
              + path
              + " has "
              + name.length
              + " bytes, and Linux allows "
              + MAX_PATH_BYTES
              + "; choose a shorter one with --socket");
    }
    Descriptor socket = Descriptor.of(Native.socket(), "a socket");
    try {
      int result = Native.bind(socket.fd(), name, modeFor(everyone));
      if (result == Errno.EADDRINUSE) {
        removeDeadSocket(path);
        result = Native.bind(socket.fd(), name, modeFor(everyone));
      }
      Errno.check(result, "make the socket", path);
      Stat file = setMode(path, everyone);
      Errno.check(Native.listen(socket.fd(), BACKLOG), "listen on", path);
      return new Listener(socket, path, file);
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  /** Takes over a listening socket. Closes it and gives null unless the path still leads to it. */
  static @Nullable Listener inherit(int fd, Path where, boolean everyone) throws IOException {
    String path = where.toString();
    Descriptor socket = Descriptor.of(fd, "the inherited socket");
    if (Native.inheritSocket(fd, Native.bytes(path)) < 0 || probe(path) != 0) {
      socket.close();
      return null;
    }
    return new Listener(socket, path, setMode(path, everyone));
  }

  /** For a socket that goes on listening in another process once this one has closed it. */
  Listener leaveFile() {
    removesFile = false;
    return this;
  }

  /** 0 if something listens at the path, and otherwise the error. */
  private static int probe(String path) throws IOException {
    try (Descriptor probe = Descriptor.of(Native.socket(), "a socket")) {
      int result = Native.connect(probe.fd(), Native.bytes(path));
      return result == Errno.EAGAIN ? 0 : result;
    }
  }

  private static void removeDeadSocket(String path) throws IOException {
    Stat existing = Stat.of(path);
    if (existing == null) {
      return;
    }
    requireSocket(existing, path);
    int result = probe(path);
    if (result == 0) {
      throw new IOException(
          "another agent is listening on " + path + "; stop it, or choose another --socket");
    }
    if (result != Errno.ECONNREFUSED) {
      throw new Errno(result, "replace the socket", path);
    }
    Errno.check(Native.unlink(Native.CWD, Native.bytes(path), false), "replace the socket", path);
  }

  private static int modeFor(boolean everyone) {
    return everyone ? 0666 : 0600;
  }

  private static Stat setMode(String path, boolean everyone) throws IOException {
    try (Descriptor file = Descriptor.open(path, Native.PATH_ONLY | Native.NO_FOLLOW)) {
      Stat stat = file.stat();
      requireSocket(stat, path);
      file.chmod(modeFor(everyone));
      return stat;
    }
  }

  private static void requireSocket(Stat stat, String path) throws IOException {
    if (!stat.isSocket()) {
      throw new IOException(
          path + " exists and is not a socket; move it away, or choose another --socket");
    }
  }

  public int fd() {
    return socket.fd();
  }

  /** The next client, or null if none is waiting. */
  public @Nullable Peer accept() throws IOException {
    int[] credentials = new int[2];
    int fd = Native.accept(socket.fd(), credentials);
    if (fd == Errno.EAGAIN || fd == Errno.ECONNABORTED) {
      return null;
    }
    Errno.check(fd, "accept a client on", path);
    return new Peer(Descriptor.of(fd, path), credentials[0], credentials[1]);
  }

  /** Also removes the socket's file, unless another has taken its place. */
  @Override
  public void close() throws IOException {
    try (socket) {
      if (removesFile && socket.fd() >= 0 && file.isSameFile(Stat.of(path))) {
        Errno.check(Native.unlink(Native.CWD, Native.bytes(path), false), "remove", path);
      }
    }
  }
}
