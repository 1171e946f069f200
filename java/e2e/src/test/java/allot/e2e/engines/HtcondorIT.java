package allot.e2e.engines;

import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.SyntaxException;
import allot.classad.Value;
import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Cgroups;
import allot.e2e.harness.Command;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Product;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The wrapper under a startd that does not follow the agent. The tests stand in for the starter.
 */
class HtcondorIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();

  private static final String SLOT =
      """
      Name = "slot1_4@node"
      MachineResources = "Cpus Memory Disk Swap GPUs Spindle"
      Cpus = 2
      Memory = 256
      Disk = 10240
      GPUs = 0
      Spindle = 1
      TotalCpus = 64.0
      Requirements = START && (WithinResourceLimits)
      """;

  private static final String JOB =
      """
      ClusterId = 81
      ProcId = 3
      Args = "$(touch forged) `touch forged` C:\\dir"
      RequestMemory = ifThenElse(MemoryUsage =!= undefined,MemoryUsage,(ImageSize + 1023) / 1024)
      MaxRuntime = 3600
      """;

  private static Agent agent;
  private static Path errorFile;

  @BeforeAll
  static void start() {
    errorFile = SANDBOX.work().resolve(".job_wrapper_failure");
    agent =
        SANDBOX
            .agent(
                "NUM_CPUS = 4",
                "MEMORY = 1024",
                "DISK = 102400",
                "MACHINE_RESOURCE_Spindle = 2",
                "MACHINE_RESOURCE_Port = a, b, c")
            .start();
  }

  @BeforeEach
  void noErrorFile() throws IOException {
    Files.deleteIfExists(errorFile);
  }

  private static Command starter(String slotAd, String... command) {
    return SANDBOX
        .command(Product.HOME.resolve("bin/allot-htcondor-wrapper").toString())
        .with(command)
        .as(User.ORDINARY)
        .env("ALLOT_SOCKET", agent.socket().toString())
        .env("_CONDOR_MACHINE_AD", SANDBOX.file(".machine.ad", slotAd).toString())
        .env("_CONDOR_JOB_AD", SANDBOX.file(".job.ad", JOB).toString())
        .env("_CONDOR_SCRATCH_DIR", SANDBOX.work().toString())
        .env("TMPDIR", SANDBOX.work().toString())
        .env("_CONDOR_WRAPPER_ERROR_FILE", errorFile.toString());
  }

  @Test
  void theWrapperBooksTheSlotAndBecomesTheJob() {
    Running wrapper = starter(SLOT, "/bin/sh", "-c", Job.HOLD).start();
    Job job = new Job(wrapper).awaitStart();

    assertThat(job.pid()).isEqualTo(wrapper.pid());
    assertThat(List.of("Cpus", "Memory", "Disk", "Spindle"))
        .map(agent.slot(job.slot())::number)
        .containsExactly(2L, 256L, 10240L, 1L);
    Ad ad = agent.jobs().get(0);
    assertThat(ad.text("JobBatchName")).isEqualTo("HTCondor 81.3");
    assertThat(ad.number("MaxRuntime")).isEqualTo(3600);
    assertThat(wrapper.finish().succeeded().err()).isEmpty();
    assertThat(errorFile).doesNotExist();
    assertThat(SANDBOX.work().resolve("forged")).doesNotExist();
  }

  @Test
  void theJobKeepsItsArgumentsItsEnvironmentAndHtcondorsSandbox() {
    Command env =
        starter(SLOT, "/usr/bin/env")
            .env("PATH", "/nowhere")
            .env("BASH_ENV", SANDBOX.file("profile", "exit 9").toString())
            .env("BASH_FUNC_module%%", "() { :; }")
            .env("odd.name", "1")
            .env("slot", "mine")
            .env("_CONDOR_AssignedGPUs", "GPU-1")
            .env("CONDOR_SUBMIT_SPECS", "request_nothing = 1");

    assertThat(env.run().succeeded().lines())
        .contains("CORES=2", "MEMORY=256", "PATH=/nowhere", "odd.name=1", "slot=mine")
        .contains("BASH_FUNC_module%%=() { :; }", "_CONDOR_AssignedGPUs=GPU-1")
        .contains("TMPDIR=" + SANDBOX.work(), "_CONDOR_SCRATCH_DIR=" + SANDBOX.work())
        .contains("_CONDOR_JOB_AD=" + SANDBOX.directory().resolve(".job.ad"));
    assertThat(starter(SLOT, "/usr/bin/printf", "[%s]", "a b", "", "$(x)", "-c").run().out())
        .isEqualTo("[a b][][$(x)][-c]");
  }

  @Test
  void theSlotIsNotRoundedUpBeyondHtcondors() {
    Job job =
        new Job(starter(SLOT + "Memory = 250\nDisk = 1049\n", "/bin/sh", "-c", Job.HOLD).start());
    Ad slot = agent.slot(job.awaitStart().slot());
    job.release();

    assertThat(List.of("Memory", "Disk")).map(slot::number).containsExactly(250L, 1049L);
  }

  @Test
  void aPilotsChildrenGetOnlyTheIdsThatHtcondorAssigned() throws IOException {
    String slot = SLOT + "MachineResources = \"Cpus Memory Port\"\nPort = 2\nAssignedPort = ";
    String pilot = "allot run -r Port=2 printenv _CONDOR_AssignedPort";

    assertThat(starter(slot + "\"b,c\"", "/bin/sh", "-c", pilot).run().succeeded().lines())
        .containsExactly("b,c");
    refused(starter(slot + "\"c,d\"", "/bin/echo"), 125, "c,d");
  }

  @Test
  void aResourceThatAllotLacksIsHtcondorsAlone() {
    starter(SLOT + "GPUs = 1\n", "/bin/true").run().succeeded();
  }

  /** The file would send the job back to the queue, to fail in the same way for ever. */
  @Test
  void aJobsOwnFailureLeavesNoErrorFile() {
    starter(SLOT, "/bin/sh", "-c", "exit 125").run().exited(125);
    starter(SLOT, "/no/such/program").run().exited(127);

    assertThat(errorFile).doesNotExist();
  }

  @Test
  void eachRefusalIsWrittenToTheErrorFileAndRunsNothing() throws IOException {
    refused(starter(SLOT + "Memory = 4096\n", "/bin/echo"), 125, "never run");
    refused(starter(SLOT + "Cpus = TARGET.RequestCpus\n", "/bin/echo"), 125, "must be a number");
    refused(starter(SLOT, "/bin/echo").unset("_CONDOR_JOB_AD"), 125, "_CONDOR_JOB_AD");
    refused(starter(SLOT, "/bin/echo").env("ALLOT_SOCKET", errorFile + ".none"), 125, "no agent");
    Job local = agent.hold("-c", "3");
    refused(starter(SLOT, "/bin/echo").env("ALLOT_HTCONDOR_WAIT", "1"), 75, "CPU");
    local.release();
  }

  private static void refused(Command wrapper, int status, String reason) throws IOException {
    assertThat(wrapper.run().exited(status).out()).isEmpty();
    assertThat(Machine.read(errorFile)).startsWith("allot: ").contains(reason);
    Files.delete(errorFile);
  }

  @Test
  @NeedsRoot
  void aPilotDividesItsSlotInsideHtcondorsCgroupAndGoesWithIt() {
    String name = "_var_lib_condor_execute_slot1_4@node";
    Path base = Cgroups.makeWithControllers(SANDBOX.cgroup().resolve("htcondor"));
    Path slice = Cgroups.makeWithControllers(base.resolve(name + ".slice"));
    Path scope = Cgroups.makeWithControllers(slice.resolve(name + ".scope"));
    String pilot =
        """
        allot run -q -c 3 true; echo $?
        allot run -q -c 1 -m 128 -- sh -c 'echo $$; exec sleep 600' &
        allot run -q -c 1 -m 128 -- sh -c 'echo $$; exec sleep 600'
        """;

    Running wrapper = starter(SLOT, "/bin/sh", "-c", pilot).inCgroup(scope).start();

    List<String> lines = wrapper.awaitLines(3);
    assertThat(lines.get(0)).isEqualTo("125");
    List<Long> pids =
        List.of(wrapper.pid(), Long.valueOf(lines.get(1)), Long.valueOf(lines.get(2)));
    assertThat(pids).map(Machine::cgroupOf).containsOnly(scope);
    assertThat(Cgroups.below(slice)).containsExactly(scope);
    assertThat(agent.slotCgroups()).isEmpty();
    assertThat(agent.jobs()).hasSize(3);

    Machine.write(slice.resolve("cgroup.kill"), "1");

    Await.until("the job's processes to die", () -> pids.stream().noneMatch(Machine::isAlive));
    agent.awaitIdle();
    assertThat(errorFile).doesNotExist();
  }

  @Test
  void theSampleStartFollowsWhatCronPublishes() throws SyntaxException {
    String sample = Machine.read(Product.HOME.resolve("etc/htcondor/50-allot.conf"));
    Path file = SANDBOX.file("condor_config", "START = true\n" + sample + "\n");
    Expr start =
        Expr.parse(
            SANDBOX.allot("config", "--config", file.toString(), "START").run().out().strip());
    Job local = agent.hold("-c", "3", "-m", "256", "-r", "Spindle=1");

    Ad up = cron(agent.allot("startd-cron"));
    Ad down = cron(SANDBOX.allot("startd-cron").unset("ALLOT_SOCKET"));

    assertThat(List.of("AllotFreeCpus", "AllotFreeMemory", "AllotFreeSpindle", "AllotJobs"))
        .map(up::number)
        .containsExactly(1L, 768L, 1L, 1L);
    assertThat(starts(start, up.ad(), 1)).isEqualTo(Value.of(true));
    assertThat(starts(start, up.ad(), 2)).isEqualTo(Value.of(false));
    assertThat(down.text("AllotProblem")).contains("agent");
    assertThat(starts(start, down.ad(), 1)).isEqualTo(Value.of(false));
    assertThat(starts(start, ClassAd.EMPTY, 1)).isEqualTo(Value.of(false));
    local.release();
  }

  private static Ad cron(Command command) throws SyntaxException {
    return new Ad(ClassAd.parseLong(command.run().succeeded().out()));
  }

  private static Value starts(Expr start, ClassAd published, int cpus) throws SyntaxException {
    String job = "[RequestMemory = 128; RequestDisk = 1; AllotReady = true; RequestCpus = ";
    ClassAd slot =
        published.overlay().put("Name", "slot1@node").put("PartitionableSlot", true).build();
    return Evaluator.evaluate(start, slot, ClassAd.parse(job + cpus + "]"), 0);
  }
}
