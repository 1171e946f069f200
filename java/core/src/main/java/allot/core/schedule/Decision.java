package allot.core.schedule;

import allot.core.slot.Claim;

/** What the scheduler decides for a request, given the current allocations. */
public sealed interface Decision {
  /** Why the job is not running. */
  String reason();

  /** It runs now. */
  record Start(Claim claim) implements Decision {
    @Override
    public String reason() {
      return "it is about to start";
    }
  }

  /** Time or an administrator can remove what is in its way. */
  record Wait(String reason) implements Decision {}

  /** It would fail even on the empty machine, or in its parent's empty slot. */
  record Refuse(String reason) implements Decision {}
}
