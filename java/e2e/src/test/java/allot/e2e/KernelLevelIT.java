package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Cgroups;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A root agent on a kernel with the v2 controllers, and an ordinary user's jobs. */
@Tag("kernel")
class KernelLevelIT extends InCgroups {
  private static final long MIB = 1 << 20;

  @Override
  Agent start(Agent configured) {
    return configured.start();
  }

  @Override
  String level() {
    return "kernel";
  }

  private static long number(Path file) {
    return Long.parseLong(Machine.read(file));
  }

  @Test
  @Tag("smoke")
  void theKernelKillsAMemoryHogAndNothingElse() {
    Job neighbour = hold("-m 64M", "");
    Path events = neighbour.cgroup().resolveSibling("memory.events");
    String before = Machine.read(events);

    job("-m 64M", HOG).start().awaitEnd().exited(137).said("64 MiB");

    assertThat(Machine.read(events)).isNotEqualTo(before).doesNotContain("oom_kill 0");
    neighbour.release();
  }

  @Test
  @Tag("smoke")
  void theGrantCanBeReadFromItsCgroup() {
    Job job = hold("-c 1 -m 256M", "cat $ALLOT_CGROUP/memory.max");

    assertThat(job.wrapper().awaitLines(1)).startsWith(Long.toString(256 * MIB));
    for (Path cgroup : List.of(job.cgroup(), job.cgroup().resolve("job"))) {
      assertThat(number(cgroup.resolve("memory.max"))).isEqualTo(256 * MIB);
      assertThat(number(cgroup.resolve("memory.swap.max"))).isZero();
      assertThat(number(cgroup.resolve("pids.max"))).isEqualTo(64);
      assertThat(Machine.read(cgroup.resolve("cpuset.cpus.effective")))
          .isEqualTo(agent.slot(job.slot()).text("AssignedCpus"));
    }
  }

  @Test
  @Tag("smoke")
  void aJobCannotWidenItsAffinityEvenForAMoment() {
    String script = "taskset -c " + Machine.cpus() + " grep Cpus_allowed_list /proc/self/status";
    assertThat(job("-c 1", script).run().succeeded().out()).matches("Cpus_allowed_list:\t\\d+\n");
  }

  @Test
  @Tag("smoke")
  void aJobCannotEditItsLimitsOrLeave() {
    String script =
        """
        cd "$ALLOT_CGROUP" || exit
        for write in max:memory.max max:job/memory.max max:pids.max max:job/pids.max \
            max:memory.swap.max 0-1:cpuset.cpus 0-1:job/cpuset.cpus $$:../../cgroup.procs; do
          echo "${write%:*}" >"${write#*:}" && echo "wrote $write"
        done
        true
        """;
    Result result = job("-c 1 -m 64M", script).run().succeeded();

    assertThat(result.out()).isEmpty();
    assertThat(result.err().lines()).hasSize(8).allMatch(line -> line.endsWith("denied"));
  }

  /** The loop ends by itself, so that a broken limit fails the test and not the machine. */
  @Test
  @Tag("smoke")
  void aForkBombStopsAtTheProcessLimit() {
    Job job = hold("", "(for i in $(seq 200); do sleep 600 & done)");

    assertThat(job.wrapper().err()).containsIgnoringCase("fork");
    assertThat(number(job.cgroup().resolve("pids.current"))).isBetween(60L, 64L);
    job("", "true | true").run().succeeded();
  }

  @Test
  void aJvmSizesItsHeapToTheSlot() {
    String script = "java -XX:+PrintFlagsFinal -version | awk '$2 == \"MaxHeapSize\" {print $4}'";
    long heap = Long.parseLong(job("-m 256M", script).run().succeeded().out().strip());

    assertThat(heap).isBetween(32 * MIB, 255 * MIB);
  }

  @Test
  void readingAFileTenTimesTheLimitIsNotFatal() throws IOException {
    Path file = Path.of(System.getProperty("java.home"), "lib/modules");
    long limit = Files.size(file) / MIB / 10;
    String evict = "dd if=" + file + " iflag=nocache count=0 status=none; ";
    Job job = hold("-m " + limit, evict + "cat " + file + " >/dev/null || exit");

    assertThat(number(job.cgroup().resolve("memory.max"))).isEqualTo(limit * MIB);
    assertThat(Machine.read(job.cgroup().resolve("memory.events")))
        .as("the file's pages pressed on the limit")
        .doesNotContain("max 0");
    job.release();
  }

  @Test
  void eachJobGetsAFreshCgroup() throws IOException {
    Job first = hold("-m 256M", "head -c 64M /dev/zero | tail >/dev/null");
    Object inode = Files.getAttribute(first.cgroup(), "unix:ino");
    assertThat(number(first.cgroup().resolve("memory.peak"))).isGreaterThan(64 * MIB);
    first.release();

    Job second = hold("-m 256M", "");
    assertThat(Files.getAttribute(second.cgroup(), "unix:ino")).isNotEqualTo(inode);
    assertThat(number(second.cgroup().resolve("memory.peak"))).isLessThan(32 * MIB);
  }

  /** A directory with something mounted on it cannot be removed. */
  @Test
  void aSlotWhoseCgroupWillNotGoStaysBooked() {
    Job job = hold("-m 1G", "");
    String pinned = Cgroups.make(job.cgroup().resolve("pinned")).toString();
    sandbox.command("mount", "-t", "tmpfs", "pin", pinned).run().succeeded();
    try {
      job.wrapper().finish().succeeded().said("stuck");
      assertThat(agent.slot(job.slot()).text("Activity")).isEqualTo("Stuck");
      job("--no-wait -m 2G", "true").run().exited(75);
      assertThat(hold("", "").cgroup()).isNotEqualTo(job.cgroup());
    } finally {
      sandbox.command("umount", pinned).run().succeeded();
    }
    Await.until("the stuck cgroup to go", () -> Files.notExists(job.cgroup()));
  }

  /** The write succeeds and yields other CPUs, so only reading it back can tell. */
  @Test
  void cpusThatTheKernelWillNotGiveRunNothing() {
    Path above = Path.of(agent.self().text("CgroupRoot")).resolveSibling("cpuset.cpus");
    Machine.write(above, Integer.toString(Machine.cpus().stream().min().orElseThrow()));
    try {
      assertThat(job("-c 2", "echo ran").run().exited(125).said("cpuset").out()).isEmpty();
      agent.awaitIdle();
    } finally {
      Machine.write(above, Machine.cpus().toString());
    }
    job("-c 2", "true").run().succeeded();
  }

  @Test
  void aCallerInALimitedCgroupIsWatchedInPlace() {
    Path engine = Cgroups.makeWithControllers(sandbox.cgroup().resolve("engine"));
    Machine.write(engine.resolve("memory.max"), "1G");

    Job job = new Job(job("-c 1 -m 64M", Job.HOLD).inCgroup(engine).start());
    assertThat(Machine.cgroupOf(job.pid())).isEqualTo(engine);
    assertThat(Machine.affinity(job.pid()).size()).isOne();
    assertThat(job.wrapper().err()).contains("watched");

    job("-m 64M", HOG).inCgroup(engine).start().awaitEnd().exited(137).said("64 MiB");
    job("-m 1536M", "true").inCgroup(engine).run().exited(125);

    Machine.write(engine.resolve("cgroup.kill"), "1");
    agent.awaitIdle();
    assertThat(Machine.isAlive(job.pid())).isFalse();
  }

  @Test
  void aCallerInAnUnlimitedCgroupIsMoved() {
    Path session = Cgroups.makeWithControllers(sandbox.cgroup().resolve("session"));

    Job job = new Job(job("", Job.HOLD).inCgroup(session).start());
    assertThat(Machine.cgroupOf(job.pid())).isEqualTo(job.cgroup().resolve("job"));
  }
}
