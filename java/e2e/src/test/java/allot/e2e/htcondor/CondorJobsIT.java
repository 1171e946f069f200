package allot.e2e.htcondor;

import static allot.e2e.htcondor.CondorPool.CondorJob.EVICTED;
import static allot.e2e.htcondor.CondorPool.CondorJob.FINISHED;
import static allot.e2e.htcondor.CondorPool.CondorJob.HELD;
import static allot.e2e.htcondor.CondorPool.CondorJob.STARTED;
import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.History;
import allot.e2e.harness.Job;
import allot.e2e.harness.Product;
import allot.e2e.harness.Sandbox;
import allot.e2e.htcondor.CondorPool.CondorJob;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * HTCondor's jobs on an execute node, under live daemons. In the guest they are root, with cgroups.
 */
@Tag("htcondor")
class CondorJobsIT {
  private static final String UNTIL_TOLD = "until [ -e go ]; do sleep 0.2; done";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private Agent agent;
  private CondorPool pool;

  /** The lines go to both allot and HTCondor. */
  private void start(String... lines) {
    String[] node =
        Stream.concat(Stream.of("NUM_CPUS = 4", "MEMORY = 1024"), Stream.of(lines))
            .toArray(String[]::new);
    agent = sandbox.agent(node).start();
    pool = new CondorPool(sandbox).machine(agent, node).start();
  }

  @AfterEach
  void stopPool() {
    pool.close();
  }

  private void awaitPublished(String expression) {
    Await.value(
        expression,
        () -> pool.ask("condor_status -af '" + expression + "'"),
        values -> values.contains("true") && !values.contains("false"));
  }

  /** The negotiator has then seen the job, and the machine as it is. */
  private void awaitRejection(CondorJob job) {
    Await.until(
        "the negotiator to find no match",
        () -> !job.attribute("LastRejMatchTime").equals("undefined"));
    assertThat(job.attribute("JobStatus NumJobStarts")).isEqualTo("1 0");
  }

  private Ad historyOf(CondorJob job) {
    String name = "HTCondor " + job.cluster() + ".0";
    return Await.value(
            name + " in the history",
            () ->
                History.of(agent).stream()
                    .filter(ad -> ad.has("JobBatchName") && ad.text("JobBatchName").equals(name))
                    .findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }

  @Test
  void whatAllotCutsShortIsHeldWithItsReason() {
    start("MAXJOBRETIREMENTTIME = 3600");
    CondorJob slow = pool.submit("trap 'exit 0' TERM; sleep 600 & wait", "+MaxRuntime = 2");
    CondorJob killsItsGroup =
        pool.submit(
            "(trap 'trap - TERM; sleep 1; kill 0' TERM; sleep 600 & wait) & trap exit TERM; wait",
            "+MaxRuntime = 2");
    CondorJob big = pool.submit("exec perl -e '$a = 1 x (200 << 20); sleep 600'");
    CondorJob missing = pool.submit("", "executable = /no/such", "transfer_executable = false");
    CondorJob failing = pool.submit("echo $MEMORY $CORES; exit 125", "environment = CORES=mine");
    CondorJob local = pool.submit("echo beside the schedd", "universe = local");

    assertThat(slow.await(HELD).attribute("HoldReasonSubCode HoldReason"))
        .startsWith("103 ")
        .contains("time limit of 2s; raise +MaxRuntime");
    assertThat(big.await(HELD).attribute("HoldReason")).contains("memory");
    assertThat(missing.await(HELD).attribute("HoldReasonSubCode HoldReason"))
        .startsWith("2 ")
        .contains("Failed to execute '/no/such'", "No such file or directory");
    assertThat(killsItsGroup.await(HELD).attribute("HoldReasonSubCode")).isEqualTo("103");
    assertThat(List.of(slow, big, missing)).allMatch(job -> job.count(FINISHED) == 0);
    assertThat(failing.await(FINISHED).log()).contains("return value 125");
    assertThat(failing.out()).isEqualTo("128 mine");
    assertThat(historyOf(failing).number("ExitCode")).isEqualTo(125);
    assertThat(historyOf(slow).text("EndCause")).isEqualTo("time_limit");
    assertThat(local.await(FINISHED).out()).isEqualTo("beside the schedd");
    agent.awaitIdle();
  }

  @Test
  void aJobThatIsCutShortIsHeldEvenIfItEndsWhileTheAgentIsAway() {
    start("KILLING_TIMEOUT = 600");
    CondorJob job =
        pool.submit(
            "trap 'echo term; %s; echo over; exit 0' TERM; sleep 600 & wait".formatted(UNTIL_TOLD),
            "+MaxRuntime = 2");
    Await.until("the time limit", () -> job.out().equals("term"));
    agent.kill();
    pool.ask("touch go");
    Await.until("the job to exit", () -> job.out().endsWith("over"));
    // Longer than the wrapper of a job that has run its course waits for the agent.
    Await.pause(5000);
    agent.start();

    assertThat(job.await(HELD).attribute("HoldReasonSubCode")).isEqualTo("103");
    assertThat(job.count(FINISHED)).isZero();
  }

  @Test
  void localUsersAndHtcondorShareCustomResources() {
    String node = "NUM_CPUS = 4\nMACHINE_RESOURCE_RS232 = 1\nMACHINE_RESOURCE_Spindle = a, b";
    agent = sandbox.agent(node, "MACHINE_RESOURCE_DEVICES_RS232 = /dev/full").start();
    pool = new CondorPool(sandbox).withDefaultIntervals().machine(agent, node).start();
    String opens = "(: </dev/full) && echo open; ";
    Job port = agent.hold("-r", "RS232=1", "-r", "Spindle=1", "-m", "64");
    awaitPublished("AllotFreeRS232 == 0");

    CondorJob serial = pool.submit(opens + UNTIL_TOLD, "request_RS232 = 1");
    CondorJob disk = pool.submit(opens + "echo $_CONDOR_AssignedSpindle", "request_Spindle = 1");

    assertThat(disk.await(FINISHED).out()).isEqualTo("b");
    awaitRejection(serial);
    port.release();
    Await.until("the job to have the port", () -> serial.out().equals("open"));
    agent.job("--no-wait -r RS232=1 -m 64", "true").run().exited(75).said("RS232");
    pool.ask("touch go");
    assertThat(serial.await(FINISHED).count(STARTED)).isOne();
    assertThat(serial.count(EVICTED)).isZero();
  }

  @Test
  void noMoreJobsAreSentThanFitBesideLocalOnes() {
    start();
    Job local = agent.hold("-c", "3", "-m", "64");
    awaitPublished("AllotFreeCpus == 1");

    CondorJob jobs = pool.submit("sleep 1", "count = 4").await(FINISHED, 4);

    assertThat(jobs.count(STARTED)).isEqualTo(4);
    assertThat(jobs.count(EVICTED)).isZero();
    local.release();
  }

  @Test
  void aJobThatAllotsOwnPolicyTurnsAwayIsNotSentAgainUntilThatChanges() {
    agent = sandbox.agent("START = TARGET.RequestMemory =!= 256").start();
    pool = new CondorPool(sandbox).machine(agent).start();

    CondorJob job = pool.submit("true", "request_memory = 256");
    Await.until("the hook's reason", () -> job.log().contains("allot: cannot start now"));
    pool.submit("true").await(FINISHED);
    awaitRejection(job);
    assertThat(job.attribute("NumShadowStarts")).isEqualTo("1");

    agent.configure("START = true").allot("reload").run().succeeded();
    assertThat(job.await(FINISHED).count(STARTED)).isOne();
  }

  @Test
  void aJobCannotHaveOthersTurnedAway() {
    start();
    String forger =
        """
        cd $_CONDOR_SCRATCH_DIR
        sed 's/^Memory = .*/Memory = "none"/' $_CONDOR_MACHINE_AD >slot
        unset _CONDOR_WRAPPER_ERROR_FILE
        _CONDOR_MACHINE_AD=slot exec %s/bin/allot-htcondor-wrapper true 2>&1
        """
            .formatted(Product.HOME);

    assertThat(pool.submit(forger).await(FINISHED).out()).contains("must be a number");
    pool.submit("true").await(FINISHED);
  }

  @Test
  void aDrainsDeadlineEvictsAndAnAbsentAgentStartsNothing() {
    start();
    CondorJob job = pool.submit("trap 'exit 0' TERM; " + UNTIL_TOLD);
    Await.until("the job to run", () -> agent.jobs().stream().anyMatch(ad -> ad.has("RemoteHost")));

    agent.allot("drain", "--by", "+2s").run().succeeded();
    job.await(EVICTED);
    agent.kill();
    awaitPublished("AllotReady == false");
    agent.start().allot("drain", "--cancel").run().succeeded();
    assertThat(job.count(FINISHED)).isZero();
    pool.ask("touch go");

    assertThat(job.await(FINISHED).count(STARTED)).isEqualTo(2);
    assertThat(job.count(EVICTED)).isOne();
  }

  @Test
  void aSuspendedJobsClockStandsStillAndASessionSharesItsSlot() {
    start();
    CondorJob job =
        pool.submit("echo began; " + UNTIL_TOLD, "request_cpus = 4", "+MaxRuntime = 900");
    Await.until("the job to run", () -> job.out().equals("began"));

    assertThat(
            pool.ask("condor_ssh_to_job -auto-retry " + job.cluster() + " echo inside </dev/null"))
        .isEqualTo("inside");
    pool.ask("condor_suspend " + job.cluster());
    Await.until("allot to see it", () -> agent.jobs().get(0).number("JobStatus") == 7);
    pool.ask("touch go; condor_continue " + job.cluster());

    assertThat(job.await(FINISHED).log()).contains("return value 0");
    assertThat(historyOf(job).number("TotalSuspensions")).isOne();
    assertThat(History.of(agent)).hasSize(1);
  }

  @Test
  void aPilotsTasksStayInItsSandboxAndEndWithIt() {
    start();
    String pilot =
        """
        PATH=%s/bin:/usr/bin:/bin
        echo $_CONDOR_SCRATCH_DIR
        allot run -m 32 -- sh -c 'echo $TMPDIR $_CONDOR_SCRATCH_DIR'
        allot run -m 32 -d 1M -- sh -c 'echo $TMPDIR; head -c 2M /dev/zero >$TMPDIR/f; sleep 600'
        echo $? $(ls $TMPDIR | grep -c allot)
        allot run -m 32 -- perl -e '$a = 1 x (50 << 20); sleep 600'
        echo $?
        """
            .formatted(Product.HOME);
    String task = "allot run -m 32 -- sh -c 'echo $ALLOT_CGROUP $$; exec setsid sleep 600'";
    String[] slot = {"request_cpus = 2", "request_memory = 256", "request_disk = 100M"};
    CondorJob finishing = pool.submit(pilot, slot);
    CondorJob removed = pool.submit("PATH=" + Product.HOME + "/bin:/bin; " + task, slot);

    List<String> lines = finishing.await(FINISHED).out().lines().toList();
    String box = lines.get(0);
    assertThat(lines.get(1)).isEqualTo(box + " " + box);
    assertThat(lines.get(2)).startsWith(box + "/allot.");
    assertThat(lines.subList(3, 5)).containsExactly("137 0", "137");

    Await.until("the task to run", () -> !removed.out().isEmpty());
    String[] words = removed.out().split(" ");
    long pid = Long.parseLong(words[words.length - 1]);
    if (CondorPool.IN_GUEST) {
      // 23.9.6 makes no cgroup for a job that has a hook, so allot makes its own.
      boolean delegates = !pool.ask("condor_version").contains(" 23.");
      assertThat(words[0].startsWith("/sys/fs/cgroup/htcondor/")).isEqualTo(delegates);
      assertThat(pool.ask("cd " + words[0] + "; cat job/cgroup.procs cpuset.cpus.effective"))
          .matches("(?s).*" + pid + "\n.*\\d");
      assertThat(pool.ask("cd " + words[0] + "; cat memory.high memory.max")).contains("33554432");
    }
    pool.ask("condor_rm " + removed.cluster());
    Await.until("the task to die", () -> ProcessHandle.of(pid).isEmpty());
    agent.awaitIdle();
  }

  @Test
  void aGlideinAdvertisesItsSlot() {
    start("MACHINE_RESOURCE_Spindle = 4");
    String glidein =
        """
        PATH=/usr/bin:/bin TMPDIR=/var/tmp %s -p %s -- condor_status -af Cpus Memory Disk Spindle
        """
            .formatted(CondorPool.TOOL, CondorPool.freePort());

    CondorJob job =
        pool.submit(
            glidein,
            "request_cpus = 3",
            "request_memory = 640",
            "request_disk = 50M",
            "request_Spindle = 2");

    assertThat(job.await(FINISHED).out()).isEqualTo("3 640 51200 2");
  }
}
