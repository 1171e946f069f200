package allot.e2e.resizing;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import allot.e2e.harness.User;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ResizingByAncestryIT extends Resizing {
  @Override
  Agent start(Agent configured) {
    return configured.as(User.ORDINARY).start();
  }

  @Test
  @Tag("slow")
  void nobodyGivesWayToAJobThatIsBeingStopped() {
    String deaf = "$SIG{TERM} = 'IGNORE'; " + HOG;
    Job older =
        new Job(agent.allot("run", "-m", "auto", "--", "perl", "-e", deaf).start()).awaitStart();
    growAndBook(older, 200);
    Job younger = hog("-m", "400..768");
    older.wrapper().type("600\n");
    Await.until("the pause", () -> ad(older).has("SuspendReason"));
    tell("cancel", older).succeeded();
    younger.wrapper().type("600\n");
    Await.until("the pause", () -> ad(younger).has("SuspendReason"));
    older.wrapper().finish();
    younger.wrapper().awaitOut("has 600");
    younger.release();
  }

  @Test
  @Tag("slow")
  void aJobThatPassesItsQuotaIsNotToldToAskForMore() {
    start(sandbox.agent("MEMORY = 768", "USER_MEMORY_QUOTA = 128"))
        .allot("run", "-m", "auto", "--", "perl", "-e", HOG)
        .start()
        .type("300\n")
        .awaitEnd()
        .exited(137)
        .said("memory quota");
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
