package allot.e2e.nesting;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Command;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.User;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What a job can ask of its own slot, and what it is told. */
class SubSlotsIT extends Nesting {
  private Agent agent;

  @BeforeAll
  void startAgent() {
    agent =
        sandbox
            .agent(
                "use ALLOT : Defaults",
                "NUM_CPUS = 16",
                "MEMORY = 16384",
                "MACHINE_RESOURCE_GPUs = GPU-aaaa, GPU-bbbb, GPU-cccc",
                "MACHINE_RESOURCE_Spindle = 4",
                "START = TARGET.JobBatchName =!= \"unwelcome\"")
            .start();
  }

  @Override
  Command user(String script) {
    return agent.shell(script).as(User.ORDINARY);
  }

  private static String told(Shell shell, String words) {
    return shell.run("echo " + words).out().strip();
  }

  @Test
  void statusShowsTheTreeAndMarksTheCallersShare() {
    Shell pilot = outside.start("run -c 8");
    Shell child = pilot.start("run -c 4");
    Shell sibling = pilot.start("run -c 1");
    Shell grandchild = child.start("run -c 2");

    String table = child.run("ALLOT_SLOT=" + sibling.slot() + " allot status").succeeded().out();
    List<String> rows = table.lines().filter(row -> row.contains("@")).toList();
    assertThat(rows)
        .map(row -> row.split("@", 2)[0])
        .containsExactly(
            "slot1",
            pilot.slot(),
            "  " + child.slot(),
            "    " + grandchild.slot(),
            "  " + sibling.slot());
    assertThat(rows).filteredOn(row -> row.contains("you are here")).containsExactly(rows.get(2));
    assertThat(agent.slots()).noneMatch(slot -> slot.has("CallersSlot"));
  }

  @Test
  void whatCouldNeverFitTheParentIsRefusedAtOnce() {
    Shell pilot = outside.start("run -c 2 -m 1G -d 10M -g 1");
    String inside = "inside " + pilot.slot() + ", of 2 CPUs and 1 GiB";

    pilot.run("allot run -c 3 true").exited(125).said(inside, "at most -c 2");
    pilot.run("allot run -d 11M true").exited(125).said(inside, "at most -d 10M");
    pilot.run("allot exec -g 2 true").exited(125).said(inside, "has only 1");
    pilot.run("allot run -r Spindle=1 true").exited(125).said(inside, "Spindle", "has none");
    pilot.run("allot run --requirements 'Memory > 1024' true").exited(125).said(inside);
  }

  @Test
  void aFullParentMakesAChildWaitThoughTheMachineHasRoom() {
    Shell pilot = outside.start("run -c 4 -m 1G");
    Shell holder = pilot.start("run -m 1G");

    pilot.run("allot run --no-wait true").exited(75).said("inside " + pilot.slot(), "memory");
    pilot.run("allot run --wait 1 true").exited(75).said("inside " + pilot.slot());
    Shell waiting = pilot.enqueue("run");
    assertThat(agent.waiting().get(0).text("EnclosingSlot")).isEqualTo(pilot.slot());
    outside.run("allot run --no-wait true").succeeded();
    holder.run("allot run --no-wait true").succeeded();

    holder.leave().succeeded();
    waiting.awaitStart();
  }

  @Test
  void aSubSlotSkipsStartAndRounding() {
    Shell pilot = outside.start("run -m 200M");

    assertThat(told(pilot, "$MEMORY")).isEqualTo("256");
    assertThat(told(pilot.start("run -m 200M --name unwelcome"), "$MEMORY")).isEqualTo("200");
    outside.run("allot run --no-wait --name unwelcome true").exited(75).said("START");
  }

  @Test
  void childrenShareOutTheParentsOwnCardsAndSpindles() {
    outside.start("run -g 1");
    Shell pilot = outside.start("run -c 4 -g 2 -r Spindle=3");
    Shell first = pilot.start("run -g 1 -r Spindle=2");
    Shell second = pilot.start("run -g 1");

    assertThat(told(first, "$GPUS $CUDA_VISIBLE_DEVICES")).isEqualTo("1 GPU-bbbb");
    assertThat(told(second, "$GPUS $CUDA_VISIBLE_DEVICES")).isEqualTo("1 GPU-cccc");
    assertThat(told(second.start("run -g 1"), "$_CONDOR_AssignedGPUs")).isEqualTo("GPU-cccc");
    assertThat(agent.slot("slot1").number("Spindle")).as("charged only once").isOne();
    pilot.run("allot run --no-wait -r Spindle=2 true").exited(75).said("1 free of 3");
    Shell third = pilot.enqueue("run -g 1 -r Spindle=3");

    first.leave().succeeded();
    assertThat(told(third.awaitStart(), "$CUDA_VISIBLE_DEVICES")).isEqualTo("GPU-bbbb");
  }

  @Test
  void eachChildWithDiskHasItsOwnScratch() {
    Shell pilot = outside.start("run -c 4 -d 30M");
    Shell first = pilot.start("run -d 10M");
    Shell second = pilot.start("run -d 20M");
    List<Path> scratch =
        List.of(pilot, first, second).stream().map(job -> Path.of(told(job, "$TMPDIR"))).toList();

    assertThat(scratch).doesNotHaveDuplicates().allMatch(path -> path.toFile().isDirectory());
    assertThat(told(second, "$DISK")).isEqualTo("20");
    assertThat(told(pilot.start("run"), "${DISK-none} ${TMPDIR-none}")).isEqualTo("none none");
    pilot.run("allot run --no-wait -d 1M true").exited(75).said("disk");

    first.leave().succeeded();
    assertThat(scratch).map(path -> path.toFile().exists()).containsExactly(true, false, true);
    pilot.leave().succeeded();
    assertThat(scratch).noneMatch(path -> path.toFile().exists());
  }

  @Test
  void aChildEndsByItsParentsDeadline() {
    Shell pilot = outside.start("run -t 1h");

    Result told = pilot.run("allot run -t 2h sh -c 'cat $JOBFEATURES/wall_limit_secs'");
    assertThat(Long.parseLong(told.out().strip())).isBetween(3000L, 3600L);
    pilot.run("allot run -t 1 sleep 600").exited(124);
    pilot.leave().succeeded();
  }

  @Test
  void cancellingAChildSparesItsParentAndTakesItsOwnChildren() {
    Shell pilot = outside.start("run");
    Shell child = pilot.start("run");
    long grandchild = child.start("run").pid();

    pilot.run("allot cancel " + told(child, "$ALLOT_JOB")).succeeded();

    child.awaitEnd().exited(143).said("cancel");
    assertThat(Machine.isAlive(grandchild)).isFalse();
    assertThat(pilot.leave().succeeded().err()).doesNotContain("allot:");
  }

  @Test
  void execTakesASubSlotWithoutANewProcess() {
    String chain = "echo $$; exec allot exec -c 4 allot exec -c 2 allot exec -c 1 sh -c \"$0\"";
    Result result =
        user(chain).with("echo $$; echo $ALLOT_SLOT $CORES; allot run -c 2 true").run().exited(125);

    assertThat(result.lines().get(1)).isEqualTo(result.lines().get(0));
    assertThat(result.lines().get(2)).matches("slot1_\\d+_1_1 1");
    outside.run("allot run --wait 1m -c 16 true").succeeded();
  }

  /** Each make holds the only core while its recipes ask for it. */
  @Test
  void recursiveMakeWithAllotShDoesNotDeadlockInOneCore() {
    sandbox.file("outer.mk", "all: a b\na b:\n\t@$(MAKE) -s -f ../inner.mk\n");
    sandbox.file("inner.mk", "all: a b c\na b c:\n\t@echo $$ALLOT_SLOT $$CORES\n");
    Shell pilot = outside.start("run -c 1");

    Result result = pilot.run("make -s -j4 -f ../outer.mk SHELL=allot-sh").succeeded();

    assertThat(result.lines())
        .hasSize(6)
        .doesNotHaveDuplicates()
        .allMatch(line -> line.matches(pilot.slot() + "_[12]_[123] 1"));
    assertThat(result.err().lines()).allMatch(line -> line.matches("allot: job \\d+ is waiting.*"));
  }
}
