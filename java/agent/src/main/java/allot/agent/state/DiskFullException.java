package allot.agent.state;

import java.io.IOException;

/** A write to the state directory that can succeed once somebody has made room. */
public final class DiskFullException extends IOException {
  DiskFullException(IOException cause) {
    super(
        cause.getMessage() + "; free some space on the disk of the agent's state directory", cause);
  }

  /** The JDK gives the error only as text, which is English since the wrapper sets the locale. */
  static IOException orElse(IOException failure) {
    String text = String.valueOf(failure.getMessage());
    return text.endsWith("No space left on device") || text.endsWith("Disk quota exceeded")
        ? new DiskFullException(failure)
        : failure;
  }
}
