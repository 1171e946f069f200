package allot.e2e.nesting;

import allot.e2e.harness.Agent;
import allot.e2e.harness.User;
import org.junit.jupiter.api.Tag;

/** An ordinary user's agent, with no cgroup at all. */
@Tag("slow")
class FaultsByAncestryIT extends SubSlotFaults {
  @Override
  Agent atThisLevel(Agent configured) {
    return configured.as(User.ORDINARY);
  }
}
