package allot.linux.enforce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.topology.CpuSet;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessStat;
import allot.linux.process.Processes;
import allot.linux.process.Self;
import allot.linux.sys.KernelText;
import allot.linux.testing.Job;
import allot.linux.testing.Lab;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What holds at every level. */
abstract class EnclosureContract {
  static final long MIB = 1 << 20;
  static final String SLOT = "ungrouped/slot1_1";

  @RegisterExtension final Lab lab = new Lab();

  abstract Enclosure enclosure(EnclosureSpec spec) throws IOException;

  Enclosure start(Job job, EnclosureSpec spec) throws IOException {
    Enclosure enclosure = enclosure(spec);
    lab.afterwards(() -> enclosure.destroy(Lab.PATIENCE_MILLIS));
    enclosure.enter(job.caller().process());
    job.proceed();
    return enclosure;
  }

  Enclosure start(Job job, long memoryMib) throws IOException {
    return start(job, job.spec(SLOT, Lab.oneCpu(), memoryMib, 0));
  }

  static FinalUsage destroy(Enclosure enclosure, Job job) throws IOException {
    FinalUsage remains = enclosure.destroy(Lab.PATIENCE_MILLIS).orElseThrow();
    assertThat(job.isGone()).as("every process has gone").isTrue();
    return remains;
  }

  @Test
  void aDaemonDiesWithItsJobButTheWrappersOlderChildDoesNot() throws Exception {
    Job job =
        lab.launch(
            "sleep 100 & echo $! >older; exec specimen run socket sh -c \"$1\"",
            "export " + Job.MARK + "; exec sh -c '(setsid specimen hold 1 &)'",
            true);
    Enclosure enclosure = start(job, 64);
    job.awaitReady();
    job.awaitFirstProcess();
    assertThat(job.isGone()).isFalse();
    destroy(enclosure, job);
    assertThat(ProcessStat.read(Integer.parseInt(lab.output("cat older"))).isAlive()).isTrue();
    assertThat(job.launcher().isAlive()).isTrue();
  }

  @Test
  void killingCatchesAJobThatForksAndExitsWithoutPause() throws Exception {
    Job job = lab.run("specimen hop & specimen hop");
    Enclosure enclosure = start(job, 64);
    job.awaitReady();
    job.awaitReady();
    job.awaitFirstProcess();
    destroy(enclosure, job);
  }

  @Test
  void killingCatchesAJobThatForksWithNoSupervisor() throws Exception {
    Job job =
        lab.exec(
            "spawn() { while :; do sleep 100 & kill $last; last=$!; done; }; spawn 2>&- & spawn 2>&- & echo ready; spawn 2>&-");
    Enclosure enclosure = start(job, 64);
    job.awaitReady();
    Lab.await("it is forking", () -> enclosure.sample().processes() > 5);
    destroy(enclosure, job);
  }

  @Test
  void whatWasSeenOnceIsKilledAfterTheWrappersDeath() throws Exception {
    Job job = lab.run("(specimen hold 1 &); exec specimen hold 1");
    Enclosure enclosure = start(job, 64);
    job.awaitReady();
    job.awaitReady();
    assertThat(enclosure.sample().processes()).isEqualTo(2);
    job.launcher().destroyForcibly().waitFor();
    destroy(enclosure, job);
  }

  @Test
  void theNextAgentFindsTheSameJob() throws Exception {
    Job job = lab.run("(specimen hold 1 &); exec specimen hold 1");
    start(job, 64);
    job.awaitReady();
    job.awaitReady();
    Enclosure adopted = enclosure(job.spec(SLOT, Lab.oneCpu(), 64, 0));
    assertThat(adopted.sample().processes()).isEqualTo(2);
    destroy(adopted, job);
  }

  /** Samples until one takes no more reads than the CPU time and the machine's memory. */
  static void awaitCheapSample(Enclosure enclosure) throws Exception {
    Callable<Long> reads =
        () -> KernelText.number(KernelText.read("/proc/thread-self/io"), "syscr:");
    Lab.await(
        "an idle job's sample is cheap",
        () -> {
          long before = reads.call();
          enclosure.sample();
          return reads.call() - before <= 3 || !enclosure.watchesMemory();
        });
  }

  @Test
  void whatAnIdleJobDoesWhenItWakesIsInTheNextSample() throws Exception {
    Job job =
        lab.run(
            "echo ready; read go; text=$(head -c 6M /dev/zero | tr '\\0' x); echo ready; read go;"
                + " specimen hold 24; read end");
    Enclosure enclosure = start(job, 128);
    job.awaitReady();
    awaitCheapSample(enclosure);
    long idle = enclosure.sample().memoryBytes();

    job.peer().write(new byte[] {'\n'}, 0, 1);
    job.awaitReady();
    assertThat(enclosure.sample().memoryBytes()).isGreaterThan(idle + 5 * MIB);
    awaitCheapSample(enclosure);

    job.peer().write(new byte[] {'\n'}, 0, 1);
    job.awaitReady();
    Usage awake = enclosure.sample();
    assertThat(awake.processes()).isEqualTo(2);
    assertThat(awake.memoryBytes()).isGreaterThan(idle + 28 * MIB);
  }

  @Test
  void aSignalReachesEveryProcess() throws Exception {
    Job job =
        lab.run("trap 'echo first' TERM; (trap 'echo second' TERM; specimen hold 1 & wait) & wait");
    Enclosure enclosure = start(job, 64);
    job.awaitReady();
    enclosure.signalAll(15);
    assertThat(new String[] {job.readLine(), job.readLine()}).containsOnly("first", "second");
    assertThat(job.readLine()).isNull();
  }

  @Test
  void everyThreadEndsUpOnTheJobsCpus() throws Exception {
    int callersCpu = Lab.ourCpus().stream().min().orElseThrow();
    Job job =
        lab.launch(
            "exec taskset -c " + callersCpu + " specimen run socket $1", "specimen widen", true);
    Enclosure enclosure = start(job, 64);
    assertThat(Lab.cpusOf(job.pid())).isEqualTo(Lab.oneCpu());
    job.awaitReady();
    assertThat(enclosure.sample().processes()).isEqualTo(2);
    for (int thread : Processes.threads(ProcessStat.read(job.pid()))) {
      assertThat(Lab.cpusOf(thread)).isEqualTo(Lab.oneCpu());
    }
  }

  @Test
  void aCallersOwnPinningDoesNotNarrowItsSlot() throws Exception {
    Job job =
        lab.launch(
            "exec taskset -c " + Lab.oneCpu() + " specimen run socket $1", "sleep 100", true);
    start(job, job.spec(SLOT, Lab.ourCpus(), 64, 0));
    assertThat(Lab.cpusOf(job.pid())).isEqualTo(Lab.ourCpus());
  }

  @Test
  void cpusThatTheKernelWillNotGiveRefuseTheJob() throws Exception {
    Job job = lab.run("true");
    String before = job.proc("cgroup");
    Enclosure enclosure = enclosure(job.spec(SLOT, Lab.oneCpu().union(CpuSet.of(8000)), 64, 0));
    assertThatThrownBy(() -> enclosure.enter(job.caller().process())).hasMessageContaining("8000");
    assertThat(job.proc("cgroup")).isEqualTo(before);
  }

  @Test
  void nothingEntersAfterTheEnd() throws Exception {
    Job dead = lab.run("true");
    Pidfd.trySignal(dead.caller().process().id(), Pidfd.SIGKILL);
    dead.awaitFirstProcess();
    Enclosure enclosure = enclosure(dead.spec(SLOT, Lab.oneCpu(), 64, 0));
    assertThatThrownBy(() -> enclosure.enter(dead.caller().process()))
        .hasMessageContaining("ended before its job could start");
    destroy(enclosure, dead);
    Job late = lab.run("true");
    assertThatThrownBy(() -> enclosure.enter(late.caller().process()))
        .hasMessageContaining("the job was ended");
  }

  @Test
  void sharedPagesCountOnce() throws Exception {
    Job job = lab.run("exec specimen hold 40 shared");
    Enclosure enclosure = start(job, 64);
    job.awaitReady();
    Lab.await("the memory shows", () -> enclosure.sample().memoryBytes() >= 39 * MIB);
    assertThat(enclosure.sample().memoryBytes()).isLessThan(48 * MIB);
    assertThat(destroy(enclosure, job).usage().peakMemoryBytes()).isBetween(39 * MIB, 48 * MIB);
  }

  @Test
  void memoryCountsAfterTheFirstThreadHasEnded() throws Exception {
    Job job = lab.run("exec specimen hold 24 headless");
    Enclosure enclosure = start(job, 64);
    job.awaitReady();
    Lab.await("the first thread has ended", () -> ProcessStat.read(job.pid()).state() == 'Z');
    assertThat(enclosure.sample().memoryBytes()).isBetween(20 * MIB, 32 * MIB);
    destroy(enclosure, job);
  }

  @Test
  void theTimeOfEndedProcessesStillCounts() throws Exception {
    String burn = "sh -c 'ulimit -t 1; while :; do :; done' 2>&-";
    Job job = lab.run(burn + "; read -r stat </proc/$$/stat; echo $stat");
    Enclosure enclosure = start(job, 64);
    String[] stat = job.readLine().split(" ");
    long reapedTicks = Long.parseLong(stat[15]) + Long.parseLong(stat[16]);
    long reapedMicros = reapedTicks * 1_000_000 / Self.TICKS_PER_SECOND;
    job.awaitFirstProcess();
    assertThat(reapedMicros).isPositive();
    assertThat(destroy(enclosure, job).usage().cpuMicros())
        .isBetween(reapedMicros * 9 / 10, reapedMicros * 19 / 10);
  }

  @Test
  void theLargestProcessDiesAlone() throws Exception {
    Job job = lab.run("specimen hold 2 & specimen hold 24 & wait $! 2>&-; echo $?; wait");
    Enclosure enclosure = start(job, 64);
    job.awaitReady();
    job.awaitReady();
    enclosure.killLargestProcess();
    assertThat(job.readLine()).isEqualTo("137");
    assertThat(enclosure.sample().processes()).isEqualTo(2);
  }

  @Test
  void aPayloadDiesBeforeItsLargerPilot() throws Exception {
    Job pilot = lab.run("specimen run socket specimen hold 8 & exec specimen hold 24");
    Enclosure outer = start(pilot, 64);
    Job payload = lab.accept(pilot.launcher(), true);
    start(payload, payload.spec(SLOT + "/slot1_1_1", Lab.oneCpu(), 32, 1));
    pilot.awaitReady();
    payload.awaitReady();
    assertThat(Integer.parseInt(payload.proc("oom_score_adj")))
        .isGreaterThan(Integer.parseInt(pilot.proc("oom_score_adj")));
    assertThat(outer.sample().memoryBytes()).isGreaterThan(30 * MIB);
    outer.killLargestProcess();
    payload.awaitFirstProcess();
    assertThat(pilot.caller().process().isAlive()).isTrue();
  }

  @Test
  void aPilotsEndTakesItsSubSlots() throws Exception {
    Job pilot = lab.run("specimen run socket specimen hold 1");
    Enclosure outer = start(pilot, 64);
    Job payload = lab.accept(pilot.launcher(), true);
    Enclosure inner = start(payload, payload.spec(SLOT + "/slot1_1_1", Lab.oneCpu(), 32, 1));
    payload.awaitReady();
    destroy(outer, pilot);
    assertThat(payload.isGone()).isTrue();
    assertThat(inner.destroy(0)).isPresent();
  }
}
