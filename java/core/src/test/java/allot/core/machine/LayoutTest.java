package allot.core.machine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.InputException;
import allot.core.resource.Amounts;
import allot.core.topology.Topology;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LayoutTest {
  private static final String GPUS =
      """
      DetectedGPUs = "GPU-aa, GPU-bb, GPU-cc"
      OfflineGPUs = "GPU-cc"
      Common = [Driver = 12; Capability = 7.0]
      GPU_bb = [Capability = 9.0]
      CUDADriverVersion = 12.2
      Memory = 1
      """;

  private static CustomResource resource(String text) throws InputException {
    return Setups.of(text).layout().resources().get(0);
  }

  @Test
  void moreThanTheHostHasIsAllowedWithAWarning() throws InputException {
    Setups machine = new Setups().on(Setups.host(2, 1024));
    Setup setup = machine.load("NUM_CPUS = 3\nMEMORY = 1025");
    assertThat(setup.layout().oversubscribed()).isTrue();
    assertThat(setup.warnings())
        .satisfiesExactly(
            cpus -> assertThat(cpus).startsWith("test.conf, line 1: NUM_CPUS is 3 but there are 2"),
            memory -> assertThat(memory).startsWith("test.conf, line 2: MEMORY is 1025 MiB"));
    Setup exact = machine.load("NUM_CPUS = $(DETECTED_CPUS)\nMEMORY = $(DETECTED_MEMORY)");
    assertThat(exact.layout().oversubscribed()).isFalse();
    assertThat(exact.warnings()).isEmpty();
  }

  @Test
  void hyperthreadsNeedNotCount() throws InputException {
    Topology pairs =
        new Topology(
            IntStream.range(0, 8).mapToObj(id -> new Topology.Cpu(id, id / 2, 0, 0, 0)).toList());
    Setups machine = new Setups().on(new Host("n", "X86_64", pairs, 1024, 0, List.of()));
    assertThat(machine.load("COUNT_HYPERTHREAD_CPUS = False").layout().totals().cpus())
        .isEqualTo(4);
  }

  @Test
  void roomIsKeptForRecordsAndHistoryOnTheStatesDisk() throws InputException {
    String beside = "EXECUTE = " + Setups.STATE_DISK + "/execute\n";

    assertThat(keptMib(beside)).isEqualTo(256 + 10 * 20);
    assertThat(keptMib(beside + "MAX_HISTORY_ROTATIONS = 99")).isEqualTo(256 + 100 * 20);
    assertThat(keptMib(beside + "MAX_HISTORY_LOG = 1T")).isEqualTo(Setups.FREE_DISK_KIB / 4096);
    assertThat(keptMib(beside + "RESERVED_DISK = 0")).isZero();
    assertThat(keptMib("EXECUTE = /elsewhere")).isZero();
  }

  private static long keptMib(String configuration) throws InputException {
    return (Setups.FREE_DISK_KIB - Setups.of(configuration).layout().totals().diskKib()) / 1024;
  }

  @Test
  void diskIsWhatIsFreeUnlessStated() throws InputException {
    assertThat(Setups.of("RESERVED_DISK = 10").layout().totals().diskKib())
        .isEqualTo(Setups.FREE_DISK_KIB - 10_240);
    Layout layout =
        Setups.of("DISK = 2G\nSLOT_TYPE_1 = disk=1500K\nNUM_SLOTS_TYPE_1 = 1\nNUM_SLOTS_TYPE_2 = 1")
            .layout();
    assertThat(layout.slots())
        .extracting(slot -> slot.amounts().diskKib())
        .containsExactly(1500L, 2_097_152L - 1500);
  }

  @Test
  void aPartOfACpuUsesUpAWholeOne() {
    assertThatThrownBy(() -> Setups.of("NUM_CPUS = 10\nSLOT_TYPE_1 = 1/4\nNUM_SLOTS_TYPE_1 = 4"))
        .hasMessageStartingWith(
            "test.conf, line 2: SLOT_TYPE_1: slot4 needs 2 Cpus, but the other slots leave 1");
  }

  @Test
  void offlineIdsAreWithheld() throws InputException {
    CustomResource ports =
        resource("MACHINE_RESOURCE_Port = a b c\nOFFLINE_MACHINE_RESOURCE_Port = b");
    assertThat(ports.ids()).containsExactly("a", "c");
    assertThat(ports.offline()).containsExactly("b");
    assertThat(ports.total()).isEqualTo(2);
  }

  @Test
  void onlyListedNamesAreOffered() throws InputException {
    Setup setup =
        Setups.of("MACHINE_RESOURCE_NAMES = a\nMACHINE_RESOURCE_A = 1\nMACHINE_RESOURCE_B = 1");
    assertThat(setup.layout().totals().names())
        .containsExactly("A", Amounts.CPUS, Amounts.DISK, Amounts.MEMORY);
    assertThat(setup.warnings()).singleElement().asString().contains("B is not offered");
  }

  @Test
  void aCountThatIsReadAsIdsIsPointedOut() throws InputException {
    assertThat(Setups.of("MACHINE_RESOURCE_Scratch = 100G").warnings())
        .singleElement()
        .asString()
        .contains("read as ids");
  }

  @Test
  void anInventoryGivesIdsPropertiesAndAttributes() throws InputException {
    Layout layout =
        new Setups()
            .command("/usr/libexec/condor_gpu_discovery -properties", GPUS, 0)
            .load(
                "use FEATURE : GPUs\nNUM_SLOTS_TYPE_1 = 1\nSLOT_TYPE_2 = GPUs=1:Capability < 8\nNUM_SLOTS_TYPE_2 = 1")
            .layout();
    CustomResource gpus = layout.resources().get(0);
    assertThat(gpus.offline()).containsExactly("GPU-cc");
    assertThat(gpus.properties("GPU-bb").names()).containsExactly("Driver", "Capability");
    assertThat(layout.slots())
        .extracting(slot -> slot.ids().get("gpus"))
        .containsExactly(List.of("GPU-bb"), List.of("GPU-aa"));
    assertThat(layout.slots().get(0).policy().attributes().names())
        .containsExactly(
            "ClockDay", "ClockMin", "DetectedGPUs", "OfflineGPUs", "CUDADriverVersion");
  }

  @Test
  void anInventoryThatPrintsNonsenseCountsNothingAndSaysSo() throws InputException {
    Setup setup =
        new Setups()
            .command("/probe", "no luck", 3)
            .load("MACHINE_RESOURCE_INVENTORY_Tape = /probe");
    assertThat(setup.layout().resources().get(0).total()).isZero();
    assertThat(String.join("\n", setup.warnings()))
        .contains("status 3", "'no luck'", "no DetectedTape");
    assertThatThrownBy(() -> Setups.of("MACHINE_RESOURCE_INVENTORY_Tape = /probe"))
        .hasMessageContaining("there is no program '/probe'");
  }

  @Test
  void theGpuTemplateLoadsWithoutHtcondor() throws InputException {
    Setup setup = Setups.of("use FEATURE : GPUs");
    assertThat(setup.layout().totals().get("GPUs")).isZero();
    assertThat(setup.settings().cronJobs()).isEmpty();
    assertThat(setup.warnings()).singleElement().asString().contains("NVML");
  }

  @Test
  void variablesSpellTheIds() throws InputException {
    String declared =
        """
        MACHINE_RESOURCE_Card = CUDA0, CUDA1, GPU-1f
        ENVIRONMENT_FOR_AssignedCard = PLAIN, CUDA_VISIBLE_DEVICES SWAPPED=/([A-Z]+)(\\d)$/\\2:\\1/
        """;
    assertThat(resource(declared).environment(List.of("CUDA1", "GPU-1f")))
        .isEqualTo(
            Map.of(
                "PLAIN",
                "CUDA1,GPU-1f",
                "CUDA_VISIBLE_DEVICES",
                "1,GPU-1f",
                "SWAPPED",
                "1:CUDA,GPU-1f"));
    assertThat(resource(declared).environment(List.of())).isEmpty();
    CustomResource withNone = resource(declared + "ENVIRONMENT_VALUE_FOR_UnAssignedCard = 10000");
    assertThat(withNone.environment(List.of()))
        .containsOnlyKeys(withNone.variables().stream().map(CustomResource.Variable::name).toList())
        .containsValue("10000");
  }
}
