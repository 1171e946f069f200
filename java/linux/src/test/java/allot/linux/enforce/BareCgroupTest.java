package allot.linux.enforce;

import static org.assertj.core.api.Assertions.assertThat;

import allot.linux.cgroup.Cgroup;
import allot.linux.testing.Job;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The watched level in a cgroup without controllers, as on a host that has them on v1. */
class BareCgroupTest extends CgroupContract {
  /** An agent asks no higher than its previous root's parent for controllers. */
  @Override
  Enforcer openEnforcer() throws IOException {
    subtree.top().child("bare").make();
    Cgroup bare = subtree.top().child("bare/root");
    bare.make();
    return subtree.open(subtree.options(null, bare.toString()));
  }

  @Test
  void aChildInItsParentsAddressSpaceAddsNothing() throws Exception {
    Job job = lab.run("exec specimen hold 40 vforked");
    Enclosure enclosure = start(job, 64);
    job.awaitReady();
    assertThat(enclosure.sample().memoryBytes()).isBetween(39 * MIB, 48 * MIB);
  }

  @Test
  void everyLimitIsWatchedAndEachHasItsReason() {
    Capabilities found = enforcer.capabilities();
    assertThat(List.of(found.cpus(), found.memory(), found.processes()))
        .containsOnly(Level.WATCHED);
    assertThat(found.cgroups()).isTrue();
    assertThat(found.reasons()).hasSize(3).allMatch(reason -> reason.contains("does not offer"));
  }
}
