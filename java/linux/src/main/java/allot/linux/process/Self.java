package allot.linux.process;

import allot.linux.sys.Errno;
import allot.linux.sys.KernelText;
import allot.linux.sys.Native;
import java.io.IOException;

/** This process, and the boot that it runs in. */
public final class Self {
  private static final int SIGQUIT = 3;

  public static final long TICKS_PER_SECOND = Native.ticksPerSecond();

  private static final String BOOT_ID = "/proc/sys/kernel/random/boot_id";

  private Self() {}

  public static int pid() {
    return Native.pid();
  }

  /**
   * The JVM blocks SIGQUIT in its threads, and a child that this thread starts would inherit that.
   */
  public static void unblockQuit() {
    Native.unblockSignal(SIGQUIT);
  }

  /** A thread that has not been started, and will not keep the JVM alive. */
  public static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }

  /** The effective uid. */
  public static int uid() {
    return Native.uid();
  }

  public static String bootId() throws IOException {
    String id = KernelText.read(BOOT_ID);
    if (id == null) {
      throw new Errno(Errno.ENOENT, "read", BOOT_ID);
    }
    return id.trim();
  }

  /** Time since boot, suspensions included. Setting the date does not move it. */
  public static long bootMillis() {
    return Native.bootMillis();
  }

  /** The same clock, in the unit of {@link ProcessId#startTicks}. */
  public static long bootTicks() {
    return Native.bootMillis() * TICKS_PER_SECOND / 1000;
  }

  /** How many files this process may have open. */
  public static long fileLimit() throws IOException {
    long limit = KernelText.number(KernelText.read("/proc/self/limits"), "Max open files");
    return limit > 0 ? limit : Integer.MAX_VALUE;
  }

  /** Lifts the limit on open files to its ceiling: each job and each waiter takes a few. */
  public static void raiseFileLimit() throws IOException {
    Errno.check(Native.raiseFileLimit(), "raise", "the limit on open files");
  }
}
