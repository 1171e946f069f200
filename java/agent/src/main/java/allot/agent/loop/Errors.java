package allot.agent.loop;

/** Puts the failure of some work into words. */
public final class Errors {
  private Errors() {}

  /** A bug's class says more than its message alone. */
  public static String describe(Exception error) {
    return error.getMessage() == null || error instanceof RuntimeException
        ? error.toString()
        : error.getMessage();
  }
}
