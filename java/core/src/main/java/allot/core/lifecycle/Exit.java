package allot.core.lifecycle;

/** The exit code of a job's first process, or the signal that killed it. */
public record Exit(boolean bySignal, long number) {
  private static final int SIGHUP = 1;
  private static final int SIGINT = 2;
  private static final int SIGQUIT = 3;
  private static final int SIGKILL = 9;
  private static final int SIGTERM = 15;

  public boolean isKill() {
    return bySignal && number == SIGKILL;
  }

  /** Whether somebody ended the process, as opposed to its finishing or crashing. */
  public boolean isInterruption() {
    return isKill()
        || (bySignal
            && (number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM));
  }
}
