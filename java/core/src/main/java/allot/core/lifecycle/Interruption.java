package allot.core.lifecycle;

/**
 * A signal that asked a job's wrapper to end, as from Ctrl-C or {@code kill}.
 *
 * @param toGroup whether the job's processes in the wrapper's process group have had it too
 */
public record Interruption(int signal, boolean toGroup) {
  public static final Interruption NONE = new Interruption(0, false);

  private static final int SIGTERM = 15;

  /**
   * A job that outlives any other signal than SIGTERM for longer than its grace has only handled
   * it, as an interpreter does Ctrl-C or a server SIGHUP.
   */
  public Interruption unlessOutlived(long millis, long graceMillis) {
    return signal == SIGTERM || millis <= graceMillis ? this : NONE;
  }
}
