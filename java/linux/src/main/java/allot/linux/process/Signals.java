package allot.linux.process;

import allot.linux.sys.Native;
import jnr.constants.platform.Signal;
import jnr.posix.util.SunMiscSignal;

/** Signals sent to this process. Each handler runs on a thread of its own. */
public final class Signals {
  private Signals() {}

  /** Under nohup the JVM leaves the signal ignored, unless told to insist. */
  public static void onHangUp(Runnable handler, boolean insist) {
    if (insist) {
      Native.stopIgnoring(Signal.SIGHUP.intValue());
    }
    handle(Signal.SIGHUP, handler);
  }

  public static void onInterrupt(Runnable handler) {
    handle(Signal.SIGINT, handler);
  }

  public static void onTerminate(Runnable handler) {
    handle(Signal.SIGTERM, handler);
  }

  private static void handle(Signal signal, Runnable handler) {
    SunMiscSignal.signal(signal, number -> handler.run());
  }
}
