package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Result;
import allot.e2e.harness.User;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The watched level of an ordinary user's agent, which has no cgroup at all. */
@Tag("slow")
class WatchedByAncestryIT extends Containment {
  @Override
  Agent start(Agent configured) {
    return configured.as(User.ORDINARY).start();
  }

  @Override
  String level() {
    return "watched";
  }

  @Test
  void aJobIsToldOfNoCgroup() {
    assertThat(agent.self().has("CgroupRoot")).isFalse();
    Result result = job("", "echo ${ALLOT_CGROUP-unset}").env("ALLOT_CGROUP", "/stale").run();
    assertThat(result.succeeded().lines()).containsExactly("unset");
  }
}
