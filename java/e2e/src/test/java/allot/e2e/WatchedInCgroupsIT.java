package allot.e2e;

import allot.e2e.harness.Agent;
import allot.e2e.harness.NeedsRoot;

/** The watched level of a root agent whose cgroups have no controllers, as on a hybrid host. */
@NeedsRoot
class WatchedInCgroupsIT extends InCgroups {
  @Override
  Agent start(Agent configured) {
    return configured.withoutControllers().start();
  }

  @Override
  String level() {
    return "watched";
  }
}
