package allot.linux.host;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.machine.Host;
import allot.core.machine.Host.Bound;
import allot.core.topology.Topology;
import allot.core.topology.Topology.Cpu;
import allot.linux.cgroup.FakeCgroups;
import allot.linux.cgroup.Hierarchy;
import allot.linux.cgroup.OuterLimits;
import allot.linux.cgroup.ProcessCgroups;
import allot.linux.host.HostProbe.Survey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An agent inside someone else's allocation, on 8 cores of 2 threads and 64 GiB. */
class AllocationTest {
  private static final Host MACHINE =
      new Host(
          "node",
          "X86_64",
          new Topology(
              IntStream.range(0, 16).mapToObj(id -> new Cpu(id, id % 8, 0, 0, 0)).toList()),
          65536,
          0,
          List.of());

  @TempDir Path files;
  private final List<Hierarchy> mounts = new ArrayList<>();
  private String procCgroup = "";

  private Survey survey(String... variables) {
    Map<String, String> environment = new HashMap<>();
    for (String variable : variables) {
      environment.put(variable.split("=", 2)[0], variable.split("=", 2)[1]);
    }
    return HostProbe.narrow(MACHINE, mounts, ProcessCgroups.parse(procCgroup), environment);
  }

  private Path write(String name, String text) throws IOException {
    Path file = files.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text + "\n");
  }

  private void mount(int version, String controller, String top, String own) {
    mounts.add(new Hierarchy(version, List.of(controller), FakeCgroups.at(files.resolve(top)), ""));
    procCgroup += "0:" + (version == 2 ? "" : controller) + ":/" + own + "\n";
  }

  @Test
  void withNoAllocationTheMachineIsWhole() {
    Host host = survey().host();

    assertThat(host.topology()).isEqualTo(MACHINE.topology());
    assertThat(host.memoryMib()).isEqualTo(65536);
    assertThat(host.memoryIsAnAllocation()).isFalse();
    assertThat(host.diskLimitKib()).isEmpty();
    assertThat(host.gpuLimit()).isEmpty();
    assertThat(host.gpus()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          CORES=4 MEMORY=1024                                          | 0-1,8-9  | 1024  | true
          CORES=64 MEMORY=999999                                       | 0-15     | 65536 | false
          CORES=999999999999 MEMORY=999999999999999999                 | 0-15     | 65536 | false
          CORES=0 MEMORY=0 SLURM_MEM_PER_NODE=0                        | 0-15     | 65536 | false
          CORES=6 SLURM_CPUS_ON_NODE=2 MEMORY=9 SLURM_MEM_PER_NODE=500 | 0,8      | 9     | true
          SLURM_CPUS_ON_NODE=4 SLURM_MEM_PER_CPU=500                   | 0-1,8-9  | 2000  | true
          SLURM_MEM_PER_CPU=500                                        | 0-15     | 65536 | false
          SLURM_CPUS_PER_TASK=2 SLURM_MEM_PER_CPU=500                  | 0,8      | 1000  | true
          SLURM_CPUS_ON_NODE=4 SLURM_CPUS_PER_TASK=2 SLURM_NTASKS=2    | 0-1,8-9  | 65536 | false
          SLURM_CPUS_PER_TASK=2 SLURM_NTASKS=2 SLURM_STEP_ID=0         | 0,8      | 65536 | false
          """)
  void theSmallestBoundWins(String variables, String cpus, long memoryMib, boolean allocation) {
    Survey survey = survey(variables.split(" "));

    assertThat(survey.host().topology().cpus()).hasToString(cpus);
    assertThat(survey.host().memoryMib()).isEqualTo(memoryMib);
    assertThat(survey.host().memoryIsAnAllocation()).isEqualTo(allocation);
    assertThat(survey.skipped()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"8G", "1,024", "-5", "+5", "1.5", "0x10", "9999999999999999999", "٨"})
  void aMalformedValueIsSkippedAndNamed(String value) {
    Survey survey = survey("MEMORY=" + value);

    assertThat(survey.host().memoryMib()).isEqualTo(65536);
    assertThat(survey.skipped())
        .containsExactly("MEMORY is ignored: '" + value + "' is not a bare whole number of MiB");
  }

  @Test
  void eachBoundKeepsItsSourceAndUnit() {
    assertThat(survey("CORES=2", "DISK=3", "GPUS=1").host().bounds())
        .map(Bound::toString)
        .containsExactly(
            "Cpus 16: affinity, CPUs 0-15",
            "Memory 65536 MiB: installed memory",
            "Cpus 2: CORES",
            "Disk 3072 KiB: DISK",
            "GPUs 1: GPUS");
  }

  @Test
  void readsHtcondorsMachineAd() throws IOException {
    Path ad =
        write(
            ".machine.ad",
            """
            TotalCpus = 16.0
            cpus = 2
            Start = Memory == 1 && (
            Memory = 2048
            Disk = 5000
            GPUs = 2
            AssignedGPUs = "GPU-aa, GPU-bb"
            """);

    Host host = survey("_CONDOR_MACHINE_AD=" + ad).host();

    assertThat(host.topology().cpus()).hasToString("0,8");
    assertThat(host.memoryMib()).isEqualTo(2048);
    assertThat(host.diskLimitKib()).hasValue(5000);
    assertThat(host.gpus()).hasValue(List.of("GPU-aa", "GPU-bb"));
  }

  @Test
  void readsJobFeatures() throws IOException {
    write("job/allocated_cpu", "1");
    write("job/max_rss_bytes", "3145729");
    write("job/scratch_limit_bytes", "1048576");

    Host host = survey("JOBFEATURES=" + files.resolve("job")).host();

    assertThat(host.topology().cpus()).hasToString("0");
    assertThat(host.memoryMib()).isEqualTo(3);
    assertThat(host.diskLimitKib()).hasValue(1024);
  }

  @Test
  void saysWhenAnEnginesFilesAreNotThere() {
    assertThat(survey("_CONDOR_MACHINE_AD=" + files, "JOBFEATURES=" + files + "/gone").skipped())
        .map(line -> line.substring(0, line.indexOf(':')))
        .containsExactly("_CONDOR_MACHINE_AD is ignored", "JOBFEATURES is ignored");
  }

  @Test
  void readsVisibleDevicesAsCudaDoes() {
    assertThat(survey("CUDA_VISIBLE_DEVICES=2, GPU-ab,-1,3").host().gpus())
        .hasValue(List.of("2", "GPU-ab"));
    assertThat(survey("CUDA_VISIBLE_DEVICES=2,3", "GPUS=1").host().gpus()).hasValue(List.of("2"));
    assertThat(survey("CUDA_VISIBLE_DEVICES=NoDevFiles").host().gpus()).hasValue(List.of());
    assertThat(survey("CUDA_VISIBLE_DEVICES=").host().gpuLimit()).hasValue(0);
  }

  /** Work Queue leaves the worker's list to such a task, and HTCondor writes a card 10000. */
  @Test
  void aGrantOfNoGpusIsABound() throws IOException {
    Host task = survey("GPUS=0", "CUDA_VISIBLE_DEVICES=0,1").host();
    Path ad = write(".machine.ad", "GPUs = 0");
    Host job = survey("_CONDOR_MACHINE_AD=" + ad, "CUDA_VISIBLE_DEVICES=10000").host();

    for (Host host : List.of(task, job)) {
      assertThat(host.gpuLimit()).hasValue(0);
      assertThat(host.gpus()).hasValue(List.of());
    }
  }

  @Test
  void findsLimitsOnAncestorsInVersion2() throws IOException {
    mount(2, "memory", "v2", "slurm/job:7/step");
    Path limit = write("v2/slurm/job:7/memory.max", "536870912");
    write("v2/slurm/job:7/step/memory.max", "max");
    write("v2/slurm/job:7/step/cpu.max", "max 100000");
    Path quota = write("v2/slurm/cpu.max", "250000 100000");
    write("memory.max", "1048576");

    assertThat(survey().host().bounds().subList(2, 4))
        .containsExactly(
            new Bound("Memory", 512, limit.toString()), new Bound("Cpus", 2, quota.toString()));
    assertThat(survey().host().memoryMib()).isEqualTo(512);
  }

  @ParameterizedTest
  @CsvSource({"50000, 1", "100000, 1", "199999, 1", "200000, 2", "250000, 2"})
  void theAgentAndACallerHaveOneRuleForACgroup(long quota, int cpus) throws IOException {
    mount(2, "memory", "v2", "pod");
    write("v2/pod/cpu.max", quota + " 100000");
    write("v2/pod/memory.max", "536870912");
    write("v2/pod/memory.high", "268435456");

    Host agent = survey().host();
    List<Bound> caller = OuterLimits.above(mounts.get(0), ProcessCgroups.parse(procCgroup));

    assertThat(agent.topology().cpus().size()).isEqualTo(cpus);
    assertThat(agent.memoryMib()).isEqualTo(256);
    assertThat(Host.smallest(caller, "Cpus")).hasValue(cpus);
    assertThat(Host.smallest(caller, "Memory")).hasValue(256);
  }

  @Test
  void findsLimitsInAContainerOnVersion1() throws IOException {
    mount(1, "memory", "memory", "");
    mount(1, "cpu", "cpu", "sub");
    write("memory/memory.limit_in_bytes", "9223372036854771712");
    write("memory/memory.stat", "cache 0\nhierarchical_memory_limit 268435456");
    write("cpu/cpu.cfs_quota_us", "50000");
    write("cpu/cpu.cfs_period_us", "100000");
    write("cpu/sub/cpu.cfs_quota_us", "-1");
    write("cpu/sub/cpu.cfs_period_us", "100000");

    Host host = survey().host();

    assertThat(host.bounds()).hasSize(4);
    assertThat(host.memoryMib()).isEqualTo(256);
    assertThat(host.topology().cpus()).hasToString("0");
  }
}
