package allot.core.machine;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllocatedGpusTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        // declared; the allocation's count; its ids; what slot1 has
        "; 2; 3 5; 2 [3, 5]",
        "; 1; 3 5; 1 [3]",
        "; 2; ; 2 []",
        "CUDA0 CUDA1 CUDA2; 2; 2 0; 2 [CUDA0, CUDA2]",
        "GPU-1a GPU-2b; 1; GPU-2b-00; 1 [GPU-2b]",
        "GPU-1a GPU-2b; 1; 0; 1 [0]",
        "GPU-1a GPU-2b; 1; ; 1 [GPU-1a]",
        "GPU-1a GPU-2b; 0; ; 0 []",
        "4; 1; ; 4 []",
      })
  void offersWhatTheAllocationGranted(String declared, long count, String ids, String expected)
      throws InputException {
    Host plain = Setups.host(4, 4096);
    Host host =
        new Host(
            plain.hostname(),
            plain.arch(),
            plain.topology(),
            plain.memoryMib(),
            0,
            List.of(new Host.Bound(Host.GPUS, count, "GPUS")),
            Optional.ofNullable(ids).map(text -> List.of(text.split(" "))));
    String text = declared == null ? "" : "MACHINE_RESOURCE_GPUs = " + declared + "\n";
    SlotSpec slot = new Setups().on(host).load(text).layout().slots().get(0);
    assertThat(slot.amounts().get("GPUs") + " " + slot.ids().getOrDefault("GPUs", List.of()))
        .isEqualTo(expected);
  }
}
