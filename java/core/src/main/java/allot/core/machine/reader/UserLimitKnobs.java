package allot.core.machine.reader;

import allot.core.InputException;
import allot.core.knob.Knob;
import allot.core.machine.UserLimits;
import allot.core.submit.Sizes;

/** Reads the limits on what one user may ask of the agent. */
final class UserLimitKnobs {
  private static final long MOST = 1_000_000;

  /** Room for any plain request, and so for every {@code finish}. */
  private static final long LEAST_REQUEST_KIB = 16;

  private static final long MOST_REQUEST_KIB = UserLimits.MOST_REQUEST_BYTES / Sizes.KIB;

  private UserLimitKnobs() {}

  static UserLimits read(Knobs knobs) throws InputException {
    long requestKib = knobs.size(Knob.MAX_REQUEST_SIZE, Sizes.KIB);
    if (requestKib < LEAST_REQUEST_KIB || requestKib > MOST_REQUEST_KIB) {
      throw knobs.wrong(Knob.MAX_REQUEST_SIZE, "it is out of range; use 16K to 2M");
    }
    return new UserLimits(
        (int) knobs.integer(Knob.MAX_CONNECTIONS_PER_USER, 8, MOST),
        (int) knobs.integer(Knob.MAX_WAITING_JOBS_PER_USER, 1, MOST),
        knobs.integer(Knob.MAX_JOBS_PER_OWNER, 1, 10 * MOST),
        (int) (requestKib * Sizes.KIB),
        (int) knobs.integer(Knob.MAX_REQUEST_RATE_PER_USER, 1, MOST));
  }
}
