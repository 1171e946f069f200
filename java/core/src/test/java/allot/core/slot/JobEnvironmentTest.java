package allot.core.slot;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.machine.Setups;
import allot.core.schedule.Node;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JobEnvironmentTest {
  private static JobEnvironment of(Node node, String scratch, boolean nested, String... options)
      throws InputException {
    JobEnvironment.Paths paths =
        new JobEnvironment.Paths("m", "j", "f", "g", null, scratch, nested);
    return JobEnvironment.of(node.allocations().machine(), node.start(options), paths, true, true);
  }

  @Test
  void aUsersOwnTemporaryDirectoryIsKeptButNotAnEnclosingSlots() throws InputException {
    Node node = new Node("");
    assertThat(of(node, null, false).unset()).contains("DISK").doesNotContain("TMPDIR");
    assertThat(of(node, null, true).unset()).contains("DISK", "TMPDIR");
    assertThat(of(node, "/s", true, "disk=2G").set())
        .containsEntry("DISK", "2048")
        .containsEntry("TMPDIR", "/s");
  }

  @Test
  void numexprsLimitIsOnlyEverRaised() throws InputException {
    Node node = new Node("NUM_CPUS = 256");
    assertThat(of(node, null, false, "cpus=64").hints().defaults())
        .doesNotContainKey("NUMEXPR_MAX_THREADS");
    assertThat(of(node, null, false, "cpus=96").hints().defaults())
        .containsEntry("NUMEXPR_MAX_THREADS", "96");
  }

  @Test
  void mpirunMayBindRanksOnlyWhereItSeesJustTheJobsCpus() throws InputException {
    String binding = "OMPI_MCA_hwloc_base_binding_policy";
    assertThat(of(new Node(""), null, false, "cpus=6").hints().defaults())
        .containsEntry("OMPI_MCA_orte_set_default_slots", "6")
        .doesNotContainKey(binding);
    assertThat(of(new Node("NUM_CPUS = 128"), null, false).hints().defaults())
        .containsEntry(binding, "none");
    assertThat(SizingHints.of(List.of(), 1, false).defaults()).containsEntry(binding, "none");
  }

  @Test
  void theAdministratorsThreadVariablesAreSet() throws InputException {
    Node node = new Node("STARTER_NUM_THREADS_ENV_VARS = MKL_NUM_THREADS OWN");
    SizingHints hints = of(node, null, false, "cpus=3").hints();
    assertThat(hints.capped()).isEqualTo(Map.of("MKL_NUM_THREADS", 3L, "OWN", 3L));
    assertThat(hints.unsetAbove()).containsKey("GOMAXPROCS").doesNotContainKey("MKL_NUM_THREADS");
  }

  @Test
  void gpusAreNamedInFullAndHiddenFromAJobWithNone() throws InputException {
    String inventory =
        "DetectedGPUs = \"GPU-1a, GPU-2b\"\n"
            + "GPU_1a = [id = \"GPU-1a\"; DeviceUuid = \"1a-00\"]\n"
            + "GPU_2b = [id = \"GPU-2b\"; DeviceUuid = \"2b-00\"]\n";
    Setups setups = new Setups().command("/bin/cards", inventory, 0);
    Node node =
        new Node("").on(Node.machine(setups, "MACHINE_RESOURCE_INVENTORY_GPUs = /bin/cards"));
    assertThat(of(node, null, false).set())
        .containsEntry("GPUS", "0")
        .containsEntry("CUDA_VISIBLE_DEVICES", "")
        .doesNotContainKey("_CONDOR_AssignedGPUs");
    assertThat(of(node, null, false, "gpus=2").set())
        .containsEntry("GPUS", "2")
        .containsEntry("CUDA_VISIBLE_DEVICES", "GPU-1a-00,GPU-2b-00")
        .containsEntry("_CONDOR_AssignedGPUs", "GPU-1a,GPU-2b");
  }
}
