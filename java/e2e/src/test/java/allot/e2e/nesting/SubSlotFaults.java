package allot.e2e.nesting;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.User;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A fault stays at its level of the tree. A subclass for each enforcement level has the agent. */
abstract class SubSlotFaults extends Nesting {
  Agent agent;

  abstract Agent atThisLevel(Agent configured);

  @BeforeAll
  void startAgent() {
    Agent configured =
        sandbox.agent(
            "NUM_CPUS = 4",
            "MEMORY = 2048",
            "MACHINE_RESOURCE_Port = a, b",
            "MODIFY_REQUEST_EXPR_REQUESTMEMORY = RequestMemory");
    agent = atThisLevel(configured).start();
  }

  @Override
  Command user(String script) {
    return agent.shell(script).as(User.ORDINARY);
  }

  /** One process that fills this much memory as fast as it can, and then blocks on its output. */
  private static String fill(int mib) {
    return "dd if=/dev/zero bs=" + mib + "M count=1 iflag=fullblock status=none";
  }

  private static void overflow(Shell shell, int mib) {
    shell.send(fill(mib) + " | sleep 600");
  }

  /** Returns once the memory is in use. */
  private static void occupy(Shell shell, int mib) {
    String full = "full" + shell.pid();
    shell.send(fill(mib) + " | { head -c 1 >" + full + "; exec sleep 600; } &");
    shell.run("until [ -s " + full + " ]; do sleep 0.1; done");
  }

  /** It must still answer, and neither its wrapper nor the log may speak of its memory. */
  private void endsUnmarked(Shell shell) {
    assertThat(Machine.isAlive(shell.pid())).as("%s lives", shell).isTrue();
    String job = shell.run("echo $ALLOT_JOB").out().strip();
    assertThat(shell.leave().succeeded().err().lines())
        .filteredOn(line -> line.contains("allot:"))
        .allMatch(line -> line.contains("left 2 processes running"));
    Await.value("its line in the log", agent::log, log -> log.contains("job " + job + " of "));
    assertThat(agent.log().lines())
        .filteredOn(line -> line.contains("job " + job + " "))
        .noneMatch(line -> line.contains("out of memory"));
  }

  private static void diedOfItsOwnLimit(Shell shell, String limit) {
    Result result = shell.awaitEnd().exited(137).said("out of memory", "its limit of " + limit);
    assertThat(result.err()).doesNotContain("enclosing");
  }

  /** The sibling is the larger of the two until the last moment, and the pilot has little spare. */
  @Test
  void aChildOverItsLimitDiesAlone() {
    Shell pilot = outside.start("run -c 2 -m 160M");
    Shell sibling = pilot.start("run -m 96M");
    occupy(sibling, 64);

    // Only at the watched level does the outcome depend on the order of the samples.
    int rounds = agent.self().text("MemoryEnforcement").equals("watched") ? 5 : 1;
    for (int round = 0; round < rounds; round++) {
      Shell hog = pilot.start("run -m 32M");
      overflow(hog, 300);
      diedOfItsOwnLimit(hog, "32 MiB");
    }
    endsUnmarked(sibling);
    endsUnmarked(pilot);
  }

  @Test
  void soDoesOneThreeLevelsDown() {
    Shell pilot = outside.start("run -c 2 -m 192M");
    Shell middle = pilot.start("run -c 2 -m 160M");
    Shell parent = middle.start("run -c 2 -m 128M");
    Shell sibling = parent.start("run -m 48M");
    Shell hog = parent.start("run -m 40M");
    occupy(sibling, 16);

    overflow(hog, 300);

    diedOfItsOwnLimit(hog, "40 MiB");
    List.of(sibling, parent, middle, pilot).forEach(this::endsUnmarked);
  }

  @Test
  void aPilotOutlivesAChildThatTookAllItsMemory() {
    Shell pilot = outside.start("run -m 64M");
    Shell hog = pilot.start("run -m 64M");

    overflow(hog, 300);

    hog.awaitEnd().exited(137).said("out of memory", "64 MiB");
    pilot.run("allot run --no-wait -m 64M true").succeeded();
    endsUnmarked(pilot);
  }

  /** The pilot has the largest process, which is the one that the kernel would choose unaided. */
  @Test
  void atThePilotsLimitAPayloadDiesAndIsToldWhoseLimitItWas() {
    Shell pilot = outside.start("run -m 128M");
    Shell payload = pilot.start("run -m 112M");
    occupy(pilot, 80);

    overflow(payload, 64);

    payload.awaitEnd().exited(137).said("the enclosing " + pilot.slot() + " ran", "of 128 MiB");
    endsUnmarked(pilot);
  }

  @Test
  void aPilotThatIsItselfTheHogIsReportedWithItsOwnLimit() {
    Shell pilot = outside.start("run -m 64M");
    long child = pilot.start("run -m 32M").pid();

    overflow(pilot, 300);

    diedOfItsOwnLimit(pilot, "64 MiB");
    assertThat(Machine.isAlive(child)).isFalse();
  }

  private List<String> books() {
    List<String> names = List.of("Name", "ParentSlot", "Memory", "AssignedPort", "JobId");
    return Stream.concat(agent.slots().stream(), agent.waiting().stream())
        .map(ad -> names.stream().map(ad::value).toList().toString())
        .toList();
  }

  @Test
  void theTreeOutlivesAnAgentThatIsKilled() {
    Shell pilot = outside.start("run -c 3 -m 512M -r Port=2");
    Shell child = pilot.start("run -c 2 -m 256M -r Port=1");
    Shell grandchild = child.start("run -m 32M");
    Shell orphaned = pilot.start("run -m 128M -r Port=1");
    Shell waiting = pilot.enqueue("run -m 128M -r Port=1");
    List<String> before = books();

    agent.kill();
    agent.start();
    Await.value("the books as they were: " + before, this::books, before::equals);
    assertThat(waiting.hasStarted()).isFalse();

    Machine.signal(orphaned.wrapper(), "KILL");
    assertThat(waiting.awaitStart().run("echo $_CONDOR_AssignedPort").lines()).containsExactly("b");
    assertThat(waiting.slot()).isEqualTo(pilot.slot() + "_3");
    assertThat(child.start("run -m 32M").slot()).isEqualTo(child.slot() + "_2");
    overflow(grandchild, 300);
    diedOfItsOwnLimit(grandchild, "32 MiB");
    pilot.leave().succeeded();
    assertThat(Machine.isAlive(child.pid())).isFalse();
    assertThat(agent.jobs()).isEmpty();
  }
}
