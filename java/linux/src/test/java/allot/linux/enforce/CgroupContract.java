package allot.linux.enforce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.linux.cgroup.Cgroup;
import allot.linux.testing.Job;
import allot.linux.testing.Lab;
import allot.linux.testing.Subtree;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What holds for a job in a cgroup, with or without controllers. */
@Tag("kernel")
abstract class CgroupContract extends EnclosureContract {
  Subtree subtree;
  Enforcer enforcer;
  Cgroup root;
  Cgroup slot;

  abstract Enforcer openEnforcer() throws IOException;

  @BeforeEach
  void open() throws IOException {
    subtree = new Subtree(lab);
    enforcer = openEnforcer();
    root =
        subtree
            .top()
            .child(enforcer.root().orElseThrow().substring(subtree.top().toString().length() + 1));
    slot = root.child(SLOT);
  }

  @Override
  Enclosure enclosure(EnclosureSpec spec) {
    return enforcer.enclosure(spec);
  }

  @Test
  void aFrozenJobWithCgroupsOfItsOwnLeavesNothing() throws Exception {
    Job job =
        lab.run(
            "cd "
                + slot
                + "/job; mkdir -p slot9/deep \"$(printf '\\377')/t\"; echo threaded >\"$(printf '\\377')/t/cgroup.type\"; echo 0 >slot9/deep/cgroup.procs; exec specimen hold 1");
    Enclosure enclosure = start(job, 64);
    job.awaitReady();
    slot.child("job/slot9").write("cgroup.freeze", "1");
    assertThat(enclosure.sample().processes()).isOne();
    assertThat(enforcer.slotCgroups()).containsExactly(SLOT);
    assertThat(enforcer.locate(job.caller(), List.of()))
        .isEqualTo(new CallerLocation.InTree(SLOT + "/job/slot9/deep"));
    assertThat(enforcer.removeIfEmpty(SLOT)).isFalse();
    destroy(enclosure, job);
    assertThat(slot.exists()).isFalse();
  }

  @Test
  void enteringCanBeRepeatedFromAnyPoint() throws Exception {
    Job job = lab.run("true");
    slot.parent().make();
    slot.make();
    EnclosureSpec spec = job.spec(SLOT, Lab.oneCpu(), 64, 0);
    enclosure(spec).enter(job.caller().process());
    enclosure(spec).enter(job.caller().process());
    assertThat(slot.child("job").processes()).containsExactly(job.pid());

    Job other = lab.run("true");
    Enclosure clash = enclosure(other.spec(SLOT, Lab.oneCpu(), 64, 0));
    assertThatThrownBy(() -> clash.enter(other.caller().process()))
        .hasMessageContaining("another job's processes");
    assertThat(slot.child("job").processes()).containsExactly(job.pid());
  }

  @Test
  void aProcessInASlotOnlyMovesDownward() throws Exception {
    Job pilot = lab.run("specimen run socket true");
    start(pilot, 64);
    Job payload = lab.accept(pilot.launcher(), true);
    Enclosure sideways = enclosure(payload.spec("ungrouped/slot1_2", Lab.oneCpu(), 64, 0));
    assertThatThrownBy(() -> sideways.enter(payload.caller().process()))
        .hasMessageContaining("may only be moved below it");
    enclosure(payload.spec(SLOT + "/slot1_1_1", Lab.oneCpu(), 32, 1))
        .enter(payload.caller().process());
    assertThat(enforcer.slotCgroups()).containsExactly(SLOT, SLOT + "/slot1_1_1");
  }

  @Test
  void aProcessMovedByMistakeIsPutBackAlive() throws Exception {
    Job job = lab.run("true");
    String home = job.proc("cgroup");
    Job stranger = lab.exec("true");
    Enclosure enclosure = enclosure(job.spec(SLOT, Lab.oneCpu(), 64, 0));
    // As a mistaken move leaves things: a stranger in the leaf, and the caller dead.
    slot.parent().make();
    slot.make();
    slot.child("job").make();
    slot.child("job").adopt(stranger.pid());
    ((CgroupEnclosure) enclosure).undo(subtree.top().parent(), new IOException());
    assertThat(enclosure.destroy(0)).isPresent();
    assertThat(stranger.caller().process().isAlive()).isTrue();
    assertThat(stranger.proc("cgroup")).isEqualTo(home);
    assertThat(slot.exists()).isFalse();
  }

  @Test
  void aCgroupThatWillNotGoIsReportedUntilItDoes() throws Exception {
    Job job = lab.run("sleep 100");
    Enclosure enclosure = start(job, 64);
    lab.output("mkdir \"$1\"/job/held; mount -t tmpfs held \"$1\"/job/held", slot.toString());
    try {
      assertThat(enclosure.destroy(200)).isEmpty();
    } finally {
      lab.output("umount \"$1\"/job/held", slot.toString());
    }
    destroy(enclosure, job);
    assertThat(slot.exists()).isFalse();
  }

  @Test
  void aRootThatSomeoneRemovedIsMadeAgain() throws Exception {
    Job first = lab.run("true");
    destroy(start(first, 64), first);
    assertThat(root.removeTree()).isTrue();
    Job second = lab.run("sleep 100");
    start(second, 64);
    assertThat(slot.child("job").processes()).contains(second.pid());
  }
}
