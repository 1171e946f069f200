package allot.e2e.resizing;

import allot.e2e.harness.Agent;
import allot.e2e.harness.User;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ResizingByAncestryIT extends Resizing {
  @Override
  Agent start(Agent configured) {
    return configured.as(User.ORDINARY).start();
  }

  @Override
  @Test
  @Tag("slow")
  void aSuspendedJobStandsStillPastItsLimitAndARestart() {
    super.aSuspendedJobStandsStillPastItsLimitAndARestart();
  }

  @Override
  @Test
  @Tag("slow")
  void anUpdateHoldsAtOnceAndAfterARestartAndNeverKills() {
    super.anUpdateHoldsAtOnceAndAfterARestartAndNeverKills();
  }
}
