package allot.core.htcondor;

import allot.classad.ClassAd;
import allot.core.Text;
import allot.core.job.EndCause;
import java.util.Optional;

/**
 * How HTCondor is to end a job that allot has cut short, so that it never passes for completed.
 *
 * @param hold whether to hold it; otherwise it is evicted, and runs again
 * @param subcode its {@code HoldReasonSubCode}
 */
public record Ending(boolean hold, String reason, long subcode) {
  private static final int MAX_REASON = 400;

  // The subcodes of HTCondor's own Hold_If_ policies.
  private static final int MEMORY = 102;
  private static final int RUNTIME = 103;
  private static final int DISK = 104;

  /** Empty for a job that ended by itself. */
  public static Optional<Ending> of(EndCause cause, String message) {
    if (!cause.isKill()) {
      return Optional.empty();
    }
    // The cure in allot's own message names options that HTCondor's users do not have.
    String fact = "allot: " + message.split("; ", 2)[0];
    return Optional.of(
        switch (cause) {
          case MEMORY -> new Ending(true, fact + "; raise request_memory", MEMORY);
          case TIME_LIMIT -> new Ending(true, fact + "; raise +MaxRuntime", RUNTIME);
          case DISK -> new Ending(true, fact + "; raise request_disk", DISK);
          case DRAINED, PREEMPTED, NO_ROOM, MEMORY_SHORTAGE, ENCLOSING_JOB, STOPPED ->
              new Ending(false, "allot: " + message, 0);
          default -> new Ending(true, "allot: " + message, 0);
        });
  }

  public ClassAd ad() {
    String text = Text.printable(reason).replace('\\', '/');
    return ClassAd.builder()
        .put("Hold", hold)
        .put("Reason", text.substring(0, Math.min(text.length(), MAX_REASON)))
        .put("Subcode", subcode)
        .build();
  }
}
