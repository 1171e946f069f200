package allot.e2e.nesting;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.topology.CpuSet;
import allot.e2e.harness.Machine;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An unprivileged pilot divides its CPUs, as the kernel sees it. */
abstract class Division extends Nesting {
  /** An even number. */
  abstract int pilotCpus();

  /** The options that ask for all that the agent has. */
  abstract String wholeMachine();

  Shell pilot() {
    return outside.start("run -m 1G -c " + pilotCpus());
  }

  private String half() {
    return "run -c " + pilotCpus() / 2;
  }

  @Test
  void twoHalvesRunAtOnceOnDisjointCpusAndAThirdWaits() {
    Shell pilot = pilot();
    CpuSet all = pilot.cpus();
    Shell first = pilot.start(half());
    Shell second = pilot.start(half());
    Shell third = pilot.enqueue(half());

    CpuSet freed = first.cpus();
    assertThat(pilot.run("id -u").lines()).singleElement().isNotEqualTo("0");
    assertThat(all.size()).isEqualTo(pilotCpus());
    assertThat(pilot.cpus()).as("the pilot's CPUs, all given away").isEqualTo(all);
    assertThat(freed.size()).isEqualTo(pilotCpus() / 2);
    assertThat(all.containsAll(freed)).isTrue();
    assertThat(second.cpus()).isEqualTo(all.minus(freed));
    assertThat(second.run("echo $MEMORY").lines()).as("its CPUs' share").containsExactly("512");
    assertThat(third.err()).contains("inside " + pilot.slot() + ", of " + pilotCpus() + " CPUs");
    assertThat(third.hasStarted()).isFalse();

    first.leave().succeeded();
    assertThat(third.awaitStart().cpus()).isEqualTo(freed);
    third.leave().succeeded();
    second.leave().succeeded();
    pilot.leave().succeeded();
  }

  @Test
  void itWorksFourLevelsDeepAndKillingThePilotFreesEverything() {
    Shell pilot = pilot();
    List<Long> tree = new ArrayList<>(List.of(pilot.pid()));
    Shell parent = pilot;
    for (int depth = 1; depth <= 4; depth++) {
      int cpus = Math.max(1, pilotCpus() >> depth);
      Shell child = parent.start("run -c " + cpus + " -m " + (1024 >> depth));
      assertThat(child.slot()).isEqualTo(parent.slot() + "_1");
      assertThat(child.cpus().size()).isEqualTo(cpus);
      assertThat(parent.cpus().containsAll(child.cpus())).isTrue();
      tree.addAll(List.of(child.wrapper(), child.pid()));
      parent = child;
    }
    tree.add(Long.parseLong(parent.run("setsid sleep 600 & echo $!").out().strip()));
    Shell waiting = pilot.enqueue("run -c " + pilotCpus());
    Shell next = outside.enqueue("run " + wholeMachine());
    assertThat(tree).allMatch(Machine::isAlive);

    Machine.signal(pilot.pid(), "KILL");

    pilot.awaitEnd().exited(137);
    assertThat(tree).noneMatch(Machine::isAlive);
    next.awaitStart().leave().succeeded();
    assertThat(waiting.hasStarted()).isFalse();
  }

  @Test
  void killingThePilotsWrapperDoesTheSame() {
    Shell pilot = pilot();
    Shell child = pilot.start(half());
    List<Long> tree = List.of(pilot.pid(), child.pid(), child.start("exec -c 1").pid());

    Machine.signal(pilot.wrapper(), "KILL");

    Shell next = outside.start("run " + wholeMachine());
    assertThat(tree).noneMatch(Machine::isAlive);
    next.leave().succeeded();
  }
}
