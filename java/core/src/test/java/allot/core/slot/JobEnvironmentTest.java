package allot.core.slot;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.machine.Setups;
import allot.core.schedule.Node;
import org.junit.jupiter.api.Test;

class JobEnvironmentTest {
  private static JobEnvironment of(Node node, String scratch, boolean nested, String... options)
      throws InputException {
    JobEnvironment.Paths paths =
        new JobEnvironment.Paths("m", "j", "f", "g", null, scratch, nested);
    return JobEnvironment.of(node.books().machine(), node.start(options), paths);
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
