package allot.agent.engine;

import allot.core.slot.Claim;
import java.util.function.Consumer;

/**
 * Has a last look at what a job was granted before it starts. It is called on the loop's thread.
 */
public interface GrantCheck {
  boolean appliesTo(Claim claim);

  /**
   * Checks a claim that has been booked, before anything is recorded or applied.
   *
   * @param answer to be called on the loop's thread. After false the job is back in the queue, so
   *     what failed must be off offer by then
   */
  void check(Claim claim, Consumer<Boolean> answer);
}
