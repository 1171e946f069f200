package allot.linux.sys;

import java.io.Closeable;
import org.jspecify.annotations.Nullable;

/** An open file descriptor that one thread owns. It is closed only once. */
public final class Descriptor implements Closeable {
  private final String name;
  private int fd;

  private Descriptor(int fd, String name) {
    this.fd = fd;
    this.name = name;
  }

  /** Takes over the descriptor that a native returned, or throws its error. */
  public static Descriptor of(int result, String name) throws Errno {
    return new Descriptor(Errno.check(result, "open", name), name);
  }

  /** The same, but null if the file is gone. */
  public static @Nullable Descriptor ofPresent(int result, String name) throws Errno {
    return Errno.isGone(result) ? null : of(result, name);
  }

  /** A file that this creates is for its owner alone. */
  public static Descriptor open(String path, int flags) throws Errno {
    return of(Native.open(Native.CWD, Native.bytes(path), flags, 0600), path);
  }

  /** -1 once closed, so that a late call fails rather than reaching another file. */
  public int fd() {
    return fd;
  }

  public Stat stat() throws Errno {
    return Stat.ofOpen(fd, name);
  }

  /** Works on a {@link Native#PATH_ONLY} descriptor too, which {@code fchmod} does not. */
  public void chmod(int mode) throws Errno {
    Errno.check(Native.chmod(Native.bytes("/proc/self/fd/" + fd), mode), "set the mode of", name);
  }

  /** Locks the file until it is closed. False if someone else holds it. */
  public boolean tryLock() throws Errno {
    int result = Native.tryLock(fd, false);
    return result != Errno.EAGAIN && Errno.check(result, "lock", name) == 0;
  }

  /** The same with a lock that others may hold too. False on any failure. */
  public boolean tryLockShared() {
    return Native.tryLock(fd, true) == 0;
  }

  @Override
  public void close() {
    if (fd >= 0) {
      Native.close(fd);
      fd = -1;
    }
  }
}
