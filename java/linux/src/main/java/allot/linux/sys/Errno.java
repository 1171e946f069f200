package allot.linux.sys;

import java.io.IOException;

/** A failed system call. The constants are negative, as {@link Native} returns them. */
public final class Errno extends IOException {
  public static final int EPERM = -1;
  public static final int ENOENT = -2;
  public static final int ESRCH = -3;
  public static final int EAGAIN = -11;
  public static final int EACCES = -13;
  public static final int EBUSY = -16;
  public static final int EEXIST = -17;
  public static final int ENODEV = -19;
  public static final int ENOTDIR = -20;
  public static final int EINVAL = -22;
  public static final int ELOOP = -40;
  public static final int ENOPROTOOPT = -92;
  public static final int EOPNOTSUPP = -95;
  public static final int EADDRINUSE = -98;
  public static final int ECONNABORTED = -103;
  public static final int ECONNRESET = -104;
  public static final int ECONNREFUSED = -111;

  private final int code;

  /** Reads "cannot ACTION OBJECT: the error's text". */
  public Errno(int code, String action, Object object) {
    super("cannot " + action + " " + object + ": " + Native.describeError(-code));
    this.code = code;
  }

  /** Passes a native's result on, unless it is an error. */
  public static int check(int result, String action, Object object) throws Errno {
    if (result < 0) {
      throw new Errno(result, action, object);
    }
    return result;
  }

  /** The ways in which the kernel says that a file, a process or a cgroup is no longer there. */
  public static boolean isGone(int result) {
    return result == ENOENT || result == ESRCH || result == ENODEV;
  }

  public static boolean isDenied(int result) {
    return result == EACCES || result == EPERM;
  }

  public int code() {
    return code;
  }
}
