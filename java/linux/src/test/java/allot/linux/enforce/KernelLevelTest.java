package allot.linux.enforce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.topology.CpuSet;
import allot.linux.cgroup.Cgroup;
import allot.linux.testing.Job;
import allot.linux.testing.Lab;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** With every controller. */
class KernelLevelTest extends CgroupContract {
  @Override
  Enforcer openEnforcer() throws IOException {
    return subtree.enforcer("root");
  }

  @Test
  void theLimitsAreOnTheSlotAndAgainOnItsLeaf() throws Exception {
    assertThat(enforcer.capabilities())
        .isEqualTo(
            new Capabilities(
                Level.KERNEL, Level.KERNEL, Level.KERNEL, Level.KERNEL, true, List.of()));
    assertThat(start(lab.run("sleep 100"), 64).needsWatching()).isFalse();
    for (Cgroup cgroup : List.of(slot, slot.child("job"))) {
      assertThat(cgroup.readLine("cpuset.cpus")).isEqualTo(Lab.oneCpu().toString());
      assertThat(cgroup.readLine("memory.max")).isEqualTo("67108864");
      assertThat(cgroup.readLine("memory.swap.max")).isEqualTo("0");
      assertThat(cgroup.readLine("pids.max")).isEqualTo("64");
      assertThat(cgroup.readLine("memory.oom.group")).isEqualTo(cgroup == slot ? "0" : "1");
      assertThat(cgroup.has("cpu.weight")).isFalse();
    }
  }

  @Test
  void sharedCpusGoByWeight() throws Exception {
    Job job = lab.run("sleep 100");
    start(job, job.spec(SLOT, Lab.ourCpus(), 300, 64, true, 0));
    assertThat(slot.readLine("cpu.weight")).isEqualTo("300");
  }

  @Test
  void aCpusetThatFailsOpenRefusesTheJob() throws Exception {
    CpuSet others = Lab.ourCpus().minus(Lab.oneCpu());
    root.write("cpuset.cpus", others.toString());
    Job job = lab.run("true");
    assertThatThrownBy(() -> start(job, 64))
        .hasMessageContaining("the kernel would give it " + others);
    assertThat(slot.exists()).isFalse();
    enforcer.close(false);
    assertThat(subtree.enforcer("root").usableCpus()).isEqualTo(others);
  }

  @Test
  void aHogTakesItsWholeJobUnlessThatOptedOut() throws Exception {
    String script = "specimen hold 200 2>&-; echo survived";
    Job whole = lab.run(script);
    Enclosure enclosure = start(whole, 32);
    assertThat(whole.readLine()).isNull();
    FinalUsage remains = destroy(enclosure, whole);
    assertThat(remains)
        .isEqualTo(new FinalUsage(remains.usage(), true, true, Optional.empty(), false));
    assertThat(remains.usage().peakMemoryBytes()).isBetween(28 * MIB, 33 * MIB);

    Job apart = lab.run(script);
    start(apart, apart.spec("ungrouped/slot1_2", Lab.oneCpu(), 0, 32, false, 0));
    assertThat(apart.readLine()).isEqualTo("survived");
  }

  @Test
  void aPayloadIsBlamedWithTheLimitThatItHit() throws Exception {
    String hog = "specimen run socket specimen hold 200 & ";
    Job pilot = lab.run(hog + "read next; " + hog + "exec specimen hold 24");
    Enclosure outer = start(pilot, 64);

    Job first = lab.accept(pilot.launcher(), true);
    Enclosure small = start(first, first.spec(SLOT + "/slot1_1_1", Lab.oneCpu(), 16, 1));
    first.awaitFirstProcess();
    FinalUsage own = destroy(small, first);
    assertThat(own).isEqualTo(new FinalUsage(own.usage(), true, true, Optional.empty(), false));

    pilot.proceed();
    pilot.awaitReady();
    Job second = lab.accept(pilot.launcher(), true);
    Enclosure large = start(second, second.spec(SLOT + "/slot1_1_2", Lab.oneCpu(), 64, 1));
    second.awaitFirstProcess();
    FinalUsage enclosing = destroy(large, second);
    assertThat(enclosing)
        .isEqualTo(new FinalUsage(enclosing.usage(), true, false, Optional.of(SLOT), false));
    assertThat(pilot.caller().process().isAlive()).isTrue();
    assertThat(destroy(outer, pilot).oomKilled()).isFalse();
  }

  @Test
  void aRefusedForkIsRecorded() throws Exception {
    Job job = lab.run("exec 2>&-; while :; do read never <&1 & done");
    Enclosure enclosure = start(job, 128);
    job.awaitFirstProcess();
    assertThat(enclosure.sample().processes()).isBetween(Job.MAX_PROCESSES - 1, Job.MAX_PROCESSES);
    assertThat(destroy(enclosure, job).processLimitHit()).isTrue();
  }

  @Test
  void aMissingControllerLowersOnlyItsOwnResource() throws Exception {
    Cgroup partial = subtree.top().child("partial");
    subtree.top().write("cgroup.subtree_control", "+memory +pids +cpuset");
    partial.make();
    partial.write("cgroup.subtree_control", "+memory +pids");
    partial.child("parent").make();
    partial.child("parent/root").make();
    enforcer = subtree.open(subtree.options(null, partial + "/parent/root"));
    assertThat(enforcer.capabilities().reasons())
        .singleElement()
        .asString()
        .startsWith("CPUs are only watched");

    Job job = lab.run("read next; exec specimen hold 200");
    Enclosure enclosure = start(job, 32);
    assertThat(
            List.of(
                enclosure.watchesCpus(), enclosure.watchesMemory(), enclosure.watchesProcesses()))
        .containsExactly(true, false, false);
    assertThat(Lab.cpusOf(job.pid())).isEqualTo(Lab.oneCpu());
    job.proceed();
    job.awaitFirstProcess();
    assertThat(destroy(enclosure, job).oomKilled()).isTrue();
  }
}
