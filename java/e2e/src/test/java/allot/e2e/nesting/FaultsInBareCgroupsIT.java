package allot.e2e.nesting;

import allot.e2e.harness.Agent;
import allot.e2e.harness.NeedsRoot;

/** A root agent whose cgroups have no controllers, so that limits are watched. */
@NeedsRoot
class FaultsInBareCgroupsIT extends SubSlotFaults {
  @Override
  Agent atThisLevel(Agent configured) {
    return configured.withoutControllers();
  }
}
