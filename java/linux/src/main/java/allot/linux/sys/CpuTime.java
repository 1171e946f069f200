package allot.linux.sys;

/** The two calls that tell whether a job has run. They return as those of {@link Native} do. */
public final class CpuTime {
  static {
    Native.pid(); // loads the library
  }

  private CpuTime() {}

  /** The time that all of a process's threads have run, in nanoseconds. */
  public static native long ofProcess(int pid);

  /** Reads once from the start, which has the kernel write an open {@code cpu.stat} afresh. */
  public static native int readAgain(int fd, byte[] bytes);
}
