package allot.e2e.resizing;

import allot.e2e.harness.Agent;
import allot.e2e.harness.User;

class ResizingByAncestryIT extends Resizing {
  @Override
  Agent start(Agent configured) {
    return configured.as(User.ORDINARY).start();
  }
}
