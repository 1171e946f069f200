package allot.cli.client;

import java.io.IOException;

/** The agent answered, and said no. */
public final class RefusedException extends IOException {
  private final int exitStatus;

  public RefusedException(int exitStatus, String message) {
    super(message);
    this.exitStatus = exitStatus;
  }

  public int exitStatus() {
    return exitStatus;
  }
}
