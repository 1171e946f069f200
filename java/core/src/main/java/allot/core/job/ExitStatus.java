package allot.core.job;

/** The exit statuses that are allot's own, and not a job's. */
public final class ExitStatus {
  public static final int NOT_NOW = 75;
  public static final int TIME_LIMIT = 124;
  public static final int REFUSED = 125;
  public static final int OUT_OF_MEMORY = 137;

  private ExitStatus() {}
}
