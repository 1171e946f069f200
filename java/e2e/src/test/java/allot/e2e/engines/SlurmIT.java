package allot.e2e.engines;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Cgroups;
import allot.e2e.harness.Command;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An ordinary user's jobs under the real Slurm that cgroups/guest/site starts, on 2 CPUs. */
@Tag("site")
class SlurmIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();

  /** Two tasks that ignore SIGTERM and each leave a daemon, and a third that does not fit. */
  private static final String DIVIDE =
      """
      trap '' TERM
      task='daemon=$(setsid sleep 600 >/dev/null & echo $!); echo "task $$ $daemon"; exec sleep 600'
      allot run -c 1 -m 128 -- sh -c "$task" &
      allot run -c 1 -m 128 -- sh -c "$task" &
      until [ "$(grep -c ^task "$1")" = 2 ]; do sleep 1; done
      allot run -c 1 -m 128 --no-wait true
      echo "third $? $$"
      wait
      """;

  private static Agent rootAgent;

  private String slurmJob;

  @BeforeAll
  static void start() {
    rootAgent = SANDBOX.agent("NUM_CPUS = 2", "MEMORY = 2000").start();
    Await.value("Slurm's node", SlurmIT::nodeState, "idle"::equals);
  }

  /** A cgroup that Slurm cannot empty would keep the job COMPLETING, and then drain the node. */
  @AfterEach
  void slurmIsLeftClean() {
    if (slurmJob != null) {
      SANDBOX.command("scancel", slurmJob).run();
    }
    awaitEmptyQueue();
    Await.value("Slurm's node", SlurmIT::nodeState, "idle"::equals);
    Await.value("Slurm's cgroups to go", SlurmIT::jobCgroups, List::isEmpty);
  }

  @Test
  void aJobDividesItselfThroughARootAgentAndScancelFreesEverything() {
    Path script = SANDBOX.script("divide", DIVIDE);

    List<Long> pids = divided(rootAgent.shell("exec \"$@\"").with("sh"), script + " $1");

    assertThat(rootAgent.jobs()).hasSize(2);
    assertThat(rootAgent.slotCgroups()).isEmpty();
    assertThat(rootAgent.slots())
        .filteredOn(slot -> slot.has("JobId"))
        .extracting(slot -> slot.text("MemoryEnforcement"))
        .containsExactly("watched", "watched");
    cancel(pids);
    rootAgent.awaitIdle();
  }

  @Test
  void aJobDividesItselfWithAnAgentOfItsOwnAndScancelKillsThatToo() {
    Path script = SANDBOX.script("divide", DIVIDE);

    List<Long> pids =
        divided(SANDBOX.command().unset("ALLOT_SOCKET"), "allot agent -- " + script + " $1");

    assertThat(Machine.read(output())).contains("serving 2 CPUs", "inside a Slurm job");
    cancel(pids);
  }

  @Test
  void aPersonalAgentTakesTheAllocationForTheMachineAndGoesWithTheJob() {
    String script =
        """
        allot run -c 2 true; echo "cpus $?"
        allot run -m 800 true; echo "memory $?"
        allot run -m 128 -- sh -c 'echo "cores $CORES"'
        """;

    Result result =
        SANDBOX
            .command("srun", "-c1", "--mem=700", "sh", "-c", script)
            .unset("ALLOT_SOCKET")
            .as(User.ORDINARY)
            .run();

    assertThat(result.succeeded().lines()).containsExactly("cpus 125", "memory 125", "cores 1");
    awaitEmptyQueue();
    assertThat(SANDBOX.processes())
        .extracting(ProcessHandle::pid)
        .containsExactly(rootAgent.process().pid());
  }

  @Test
  void slurmsLimitsHoldEvenWhileTheRootAgentIsNotWatching() {
    String script =
        """
        allot run -c 2 true; echo "cpus $?"
        allot run -m 256 true; echo "memory $?"
        exec allot exec -m 128 -- sh -c 'echo $$; read -r go
          taskset -c 0,1 grep Cpus_allowed_list /proc/self/status
          dd if=/dev/zero of=/dev/null bs=300M count=1; echo "hog $?"; read -r go'
        """;
    Running job =
        rootAgent
            .shell("exec srun -u -c1 --mem=150 sh -c \"$0\"")
            .with(script)
            .as(User.ORDINARY)
            .start();
    List<String> before = job.awaitLines(3);
    assertThat(before).startsWith("cpus 125", "memory 125");
    assertThat(job.err()).contains("a Slurm job");
    long pid = Long.parseLong(before.get(2));

    rootAgent.process().signal("STOP");
    try {
      List<String> after = job.type("go\n").awaitLines(5);
      assertThat(after.get(3)).matches("Cpus_allowed_list:\t[01]");
      assertThat(after.get(4)).isEqualTo("hog 137");
      assertThat(Machine.read(jobCgroupOf(pid).resolve("memory.events"))).contains("oom_kill 1");
    } finally {
      rootAgent.process().signal("CONT");
      job.type("go\n").finish();
    }
  }

  /** Submits a batch job that runs {@link #DIVIDE}, checks it, and returns its processes. */
  private List<Long> divided(Command environment, String command) {
    Path batch = SANDBOX.script("batch", command);
    Await.until("the last output to go", () -> !Files.deleteIfExists(output()));
    slurmJob =
        environment
            .with("sbatch", "--parsable", "-c2", "--mem=900", "-o", output().toString())
            .with(batch.toString(), output().toString())
            .as(User.ORDINARY)
            .run()
            .succeeded()
            .out()
            .strip();
    String output =
        Await.value(
            "the job to divide itself",
            () -> Files.exists(output()) ? Machine.read(output()) : "",
            text -> text.contains("third "));
    assertThat(output).contains("third 75");
    List<Long> pids = new ArrayList<>();
    output
        .lines()
        .filter(line -> line.startsWith("task "))
        .map(line -> line.split(" "))
        .forEach(words -> pids.addAll(List.of(Long.valueOf(words[1]), Long.valueOf(words[2]))));
    assertThat(pids)
        .extracting(pid -> Machine.affinity(pid).toString())
        .containsExactlyInAnyOrder("0", "0", "1", "1");
    Path task = Machine.cgroupOf(pids.get(0));
    assertThat(task.toString()).endsWith("/job_" + slurmJob + "/step_batch/user/task_0");
    assertThat(pids).extracting(Machine::cgroupOf).containsOnly(task);
    assertThat(Cgroups.below(jobCgroupOf(pids.get(0))))
        .extracting(cgroup -> cgroup.getFileName().toString())
        .allMatch(name -> name.matches("step_batch|slurm|user|task_(0|special)"));
    return Machine.read(task.resolve("cgroup.procs")).lines().map(Long::valueOf).toList();
  }

  private void cancel(List<Long> pids) {
    SANDBOX.command("scancel", slurmJob).as(User.ORDINARY).run().succeeded();
    slurmJob = null;
    awaitEmptyQueue();
    assertThat(pids).hasSizeGreaterThan(4).noneMatch(Machine::isAlive);
  }

  private static Path output() {
    return SANDBOX.work().resolve("batch.out");
  }

  private static Path jobCgroupOf(long pid) {
    return Machine.cgroupOf(pid).getParent().getParent().getParent();
  }

  private static List<Path> jobCgroups() {
    return Cgroups.below(Machine.CGROUP_MOUNT.orElseThrow().resolve("system.slice")).stream()
        .filter(cgroup -> cgroup.getFileName().toString().startsWith("job_"))
        .toList();
  }

  private static void awaitEmptyQueue() {
    Await.value(
        "Slurm's queue to empty",
        () -> SANDBOX.command("squeue", "-h").run().succeeded().out(),
        String::isEmpty);
  }

  private static String nodeState() {
    return SANDBOX.command("sinfo", "-ho", "%T").run().out().strip();
  }
}
