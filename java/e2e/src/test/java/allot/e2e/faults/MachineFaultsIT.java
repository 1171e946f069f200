package allot.e2e.faults;

import static allot.e2e.faults.Damage.awaitFault;
import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.core.topology.CpuSet;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Cgroups;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Fills a disk, switches off a CPU and sets the clock, and so runs only in the guest. */
@Tag("disruptive")
class MachineFaultsIT {
  private static final String MEMORY = "MEMORY = 1024\nPOLLING_INTERVAL = 1";
  private static final Path CPU_1 = Path.of("/sys/devices/system/cpu/cpu1/online");
  private static final long DAY = 86_400;

  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private Agent agent;

  @BeforeAll
  static void requireTheGuest() {
    assertThat(Machine.read(Path.of("/proc/sys/kernel/hostname")))
        .as("these tests would upset a real machine; run them with cgroups/guest/junit")
        .isEqualTo("guest");
  }

  @BeforeEach
  void configureAnAgentOnCpus0And1() {
    Path two = Cgroups.makeWithControllers(sandbox.cgroup().resolve("two"));
    agent = sandbox.agent(MEMORY).startedWith(command -> command.inCgroup(two));
    Machine.write(two.resolve("cpuset.cpus"), "0-1");
  }

  @Test
  void aFullDiskLosesNoJobThatRunsOrWaits() throws IOException {
    String disk = agent.socket().getParent().toString();
    sandbox
        .command("mount", "-t", "tmpfs", "-o", "size=1M,mode=755", "small", disk)
        .run()
        .succeeded();
    try {
      agent.start();
      Job running = agent.hold();
      Job ending = agent.hold();
      List<Job> waiting = List.of(agent.enqueue(), agent.enqueue());
      Damage.awaitCopy(agent, ending);
      // The links keep an ended job's files from making room.
      sandbox
          .shell("cp -al state kept && cat /dev/zero >filler")
          .in(Path.of(disk))
          .run()
          .said("No space");

      agent.job("", "echo ran").run().exited(125).said("No space left", "free some space");
      awaitFault(agent, "free some space");
      agent.kill();
      agent.start();
      assertThat(agent.jobs()).hasSize(4);
      ending.release();
      waiting.get(0).wrapper().awaitErr("has its slot, but is waiting");
      assertThat(agent.jobs()).hasSize(3);

      Files.delete(Path.of(disk, "filler"));
      waiting.forEach(job -> job.awaitStart().release());
      running.release();
      agent.awaitIdle();
      Await.until(
          "the fault to go", () -> !agent.self().value("Faults").toString().contains("space"));
    } finally {
      sandbox.command("umount", "--lazy", disk).run().succeeded();
    }
  }

  @Test
  void aFullDiskRefusesSubmissionsAndLosesNoSubmittedJob() throws IOException {
    String disk = agent.socket().getParent().toString();
    sandbox
        .command("mount", "-t", "tmpfs", "-o", "size=2M,mode=755", "small", disk)
        .run()
        .succeeded();
    try {
      agent.start();
      String held =
          agent.allot("submit", "--hold", "--", "echo", "ran").run().succeeded().out().strip();
      sandbox.shell("cat /dev/zero >filler").in(Path.of(disk)).run().said("No space");

      agent
          .allot("submit", "--", "true")
          .run()
          .exited(125)
          .said("nothing was submitted", "disk is full");
      agent.allot("release", held).run().succeeded().said("before it can be stored");
      awaitFault(agent, "the queue cannot be written");

      Files.delete(Path.of(disk, "filler"));
      assertThat(agent.allot("wait", "--all").run().succeeded().out()).contains("job " + held);
    } finally {
      sandbox.command("umount", "--lazy", disk).run().succeeded();
    }
  }

  /** Returns the job on CPU 0, and then the one on CPU 1. */
  private List<Job> holdBothCpus() {
    Job one = agent.hold();
    Job other = agent.hold();
    return Machine.affinity(one.pid()).contains(0) ? List.of(one, other) : List.of(other, one);
  }

  private void awaitOnCpu0(Job job) {
    Await.value("the job's move", () -> Machine.affinity(job.pid()), CpuSet.of(0)::equals);
    assertThat(agent.slot(job.slot()).text("AssignedCpus")).isEqualTo("0");
    Path cpuset = job.cgroup().resolve("cpuset.cpus");
    Await.value("its cpuset", () -> Machine.read(cpuset), "0"::equals);
  }

  @Test
  void aCpuThatGoesOfflineNeverHasTwoOwners() {
    agent.start();
    List<Job> jobs = holdBothCpus();
    try {
      Machine.write(CPU_1, "0");
      assertThat(awaitFault(agent, "CPU 1 is offline")).contains("job " + jobs.get(1).number());
      Job both = agent.enqueue("-c", "2");
      jobs.get(0).release();
      agent.process().awaitErr("was moved to CPUs 0");
      awaitOnCpu0(jobs.get(1));
      agent.job("--no-wait", "true").run().exited(75).said("CPU 1 is offline", "chcpu -e 1");
      jobs.get(1).wrapper().finish().succeeded().said("was moved");
      agent.job("--no-wait", "true").run().succeeded();
      Machine.write(CPU_1, "1");
      both.awaitStart().release();

      // These slots do not fit a machine with one CPU.
      agent.configure(MEMORY, "SLOT_TYPE_1 = cpus=1", "NUM_SLOTS_TYPE_1 = 2");
      agent.ask(Message.fromClient("reload"));
      jobs = holdBothCpus();
      jobs.get(0).release();
      agent.kill();
      Machine.write(CPU_1, "0");
      agent.start();
      awaitOnCpu0(jobs.get(1));
      Job next = agent.enqueue();
      jobs.get(1).release();
      assertThat(Machine.affinity(next.pid())).isEqualTo(CpuSet.of(0));
      Job last = agent.enqueue();
      Machine.write(CPU_1, "1");
      assertThat(Machine.affinity(last.pid())).isEqualTo(CpuSet.of(1));
    } finally {
      Machine.write(CPU_1, "1");
    }
  }

  private void moveClock(long seconds) {
    long to = System.currentTimeMillis() / 1000 + seconds;
    sandbox.command("date", "-s", "@" + to).run().succeeded();
  }

  @Test
  void aClockThatJumpsAgesNeitherTheQueueNorRecentUse() {
    agent.start();
    Job heavy = agent.hold("-c", "2");
    Job waiting = agent.enqueue();
    moveClock(400 * DAY);
    try {
      agent.process().awaitErr("clock");
      assertNothingHasAged();
    } finally {
      agent.process().signal("TERM").awaitEnd();
      moveClock(-800 * DAY);
    }
    try {
      agent.start();
      assertNothingHasAged();
    } finally {
      moveClock(400 * DAY);
    }
    heavy.release();
    waiting.awaitStart().release();
    agent.process().signal("TERM").awaitEnd();
    // Two CPUs for some minutes, at a half-life of a day. Had the jumps counted, it would be 2.
    String use = sandbox.command("cat", agent.state() + "/recent-use").run().out();
    assertThat(use).containsPattern("Average.1 = [1-9][0-9]{3,7}\n");
  }

  private void assertNothingHasAged() {
    long now = System.currentTimeMillis() / 1000;
    assertThat(agent.jobs())
        .hasSize(2)
        .allSatisfy(job -> assertThat(job.number("QDate")).isBetween(now - 3600, now + 10));
  }

  @Test
  void aClockThatJumpsMovesNoTimeLimitAndNoWait() {
    agent.start();
    Job limited = agent.hold("-t", "1h");
    Job patient = agent.enqueue("-c", "2", "--wait", "1h");
    moveClock(2 * DAY);
    try {
      agent.process().awaitErr("clock");
      // The waiting job's reservation is still an hour away, so only a shorter job may pass it.
      agent.job("--no-wait -t 10m", "true").run().succeeded();
      agent.job("--no-wait -t 2h", "true").run().exited(75).said("reservation");
      Running brief = agent.job("-t 8", "echo up; exec sleep 600").start().awaitOut("up");
      Running hasty = agent.job("-c 2 --wait 8", "true").start().awaitErr("is waiting");
      moveClock(-4 * DAY);
      try {
        brief.awaitEnd().exited(124);
        hasty.awaitEnd().exited(75);
        agent.kill();
        agent.start();
        agent.job("--no-wait -t 10m", "true").run().succeeded();
        agent.job("--no-wait -t 2h", "true").run().exited(75).said("reservation");
      } finally {
        moveClock(4 * DAY);
      }
    } finally {
      moveClock(-2 * DAY);
    }
    limited.release();
    patient.awaitStart().release();
  }
}
