package allot.e2e.ending;

import allot.e2e.harness.Agent;
import allot.e2e.harness.NeedsRoot;

@NeedsRoot
class GraceInCgroupsIT extends Grace {
  @Override
  Agent start(Agent configured) {
    return configured.start();
  }
}
