package allot.e2e.nesting;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Command;
import allot.e2e.harness.Result;
import allot.e2e.harness.User;
import org.junit.jupiter.api.Test;

/** No root, no cgroup and no configuration: two variables are all that a personal agent is told. */
class DivisionWithoutRootIT extends Division {
  @Override
  Command user(String script) {
    return sandbox
        .shell(script)
        .as(User.ORDINARY)
        .unset("ALLOT_SOCKET")
        .env("CORES", "2")
        .env("MEMORY", "1024");
  }

  @Override
  int pilotCpus() {
    return 2;
  }

  @Override
  String wholeMachine() {
    return "-c 2 -m 1024";
  }

  @Test
  void theVariablesAreTheWholeMachine() {
    outside.run("allot run -c 3 true").exited(125).said("has only 2");
    outside.run("allot run -m 1025 true").exited(125).said("has only 1 GiB");
    assertThat(outside.run("allot run sh -c 'echo $MEMORY ${ALLOT_CGROUP-none}'").lines())
        .containsExactly("512 none");
  }

  /** Shells exec their last command, and so hand the wrapper their earlier children. */
  @Test
  void aJobAskedForByAnOlderChildOfAWrapperIsNotInsideThatWrappersJob() {
    Shell pilot = pilot();
    String earlier = "until [ -e began ]; do sleep 0.1; done; allot run printenv ALLOT_SLOT";
    String last = "touch began; until [ -s slot ]; do sleep 0.1; done; cat slot";

    Result result = pilot.run("(" + earlier + ") >slot & exec allot run sh -c '" + last + "'");

    assertThat(result.succeeded().lines()).containsExactly(pilot.slot() + "_2");
  }

  @Test
  void anOrphanOfAJobIsStillInsideIt() {
    Shell pilot = pilot();
    pilot.run("(until [ -e alone ]; do sleep 0.1; done; allot run printenv ALLOT_SLOT) >orphan &");

    Result result = outside.run("touch alone; until [ -s orphan ]; do sleep 0.1; done; cat orphan");

    assertThat(result.lines()).containsExactly(pilot.slot() + "_1");
  }
}
