package allot.e2e.ending;

import allot.e2e.harness.Agent;
import allot.e2e.harness.User;

class GraceByAncestryIT extends Grace {
  @Override
  Agent start(Agent configured) {
    return configured.as(User.ORDINARY).start();
  }
}
