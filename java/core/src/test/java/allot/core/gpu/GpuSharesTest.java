package allot.core.gpu;

import static allot.core.gpu.Racks.cards;
import static allot.core.gpu.Racks.held;
import static allot.core.gpu.Racks.node;
import static allot.core.job.Origin.ANYWHERE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.classad.ClassAd;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.schedule.Node;
import allot.core.slot.Claim;
import allot.core.slot.JobEnvironment;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class GpuSharesTest {
  private static final JobEnvironment.Paths PATHS =
      new JobEnvironment.Paths("m", "j", "f", "mf", null, null, false);

  /** Cards of 8000 MiB, the first of which has this fact too. */
  private static Cards withFirst(int count, String name, Value value) {
    List<Card> all = new ArrayList<>(cards(count).all());
    Card first = all.get(0);
    ClassAd facts = first.facts().toBuilder().put(name, value).build();
    all.set(0, new Card(first.uuid(), first.board(), 0, facts, null));
    return new Cards(all, null);
  }

  private static JobEnvironment environment(Node node, boolean filtered, String... options)
      throws InputException {
    return JobEnvironment.of(
        node.allocations().machine(), node.start(options), PATHS, true, filtered);
  }

  @Test
  void aSizeIsAsLargeAPartAsItsCardMakesIt() throws InputException {
    Node node = node(withFirst(2, Card.MEMORY, Value.of(4000)));
    List<String> taken = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Claim claim = node.start("gpu-memory=3001");
      taken.add(held(claim) + ":" + claim.share().thousandthsOf("GPUs"));
    }
    assertThat(taken).containsExactly("1:376", "1:376", "0:751");
    assertThat(node.waits(ANYWHERE, "gpu-memory=2G")).contains("a card with 2 GiB of memory");
    assertThat(held(node.start("gpus=1", "gpu-memory=1984"))).isEqualTo("1");
    assertThat(node.refuses(ANYWHERE, "gpu-memory=8001")).contains("has none");
  }

  @Test
  void aSizeDividesAShareAndCountsInDefaults() throws InputException {
    Node node = node(cards(1), "JOB_DEFAULT_REQUESTCPUS = 16 * RequestGPUs");
    Claim half = node.start("gpu-memory=4000");
    assertThat(half.share().amounts().cpus()).isEqualTo(8);
    assertThat(node.refuses(Node.inside(half), "gpu-memory=4001")).contains("-g 0.5");
    assertThat(node.start(Node.inside(half), "gpu-memory=2000").share().thousandthsOf("GPUs"))
        .isEqualTo(250);
  }

  @Test
  void aSizeNeedsOneCardOfKnownSize() throws InputException {
    Node node = node(cards(2));
    for (String count : List.of("gpus=0", "gpus=0.5", "gpus=2")) {
      assertThatThrownBy(() -> node.start("gpu-memory=1G", count)).hasMessageContaining("one card");
    }
    assertThatThrownBy(() -> node.start("gpu-memory=0")).hasMessageContaining("--gpu-memory");
    assertThat(new Node("MACHINE_RESOURCE_GPUs = 2").refuses(ANYWHERE, "gpu-memory=1G"))
        .contains("has none");
  }

  @Test
  void anExclusiveProcessCardIsNeverShared() throws InputException {
    Node node = node(withFirst(2, Card.EXCLUSIVE, Value.of(true)));
    assertThat(held(node.start("gpus=0.5"))).isEqualTo("1");
    assertThat(held(node.start("gpus=0.5"))).isEqualTo("1");
    assertThat(node.start("gpus=0.5").share().thousandthsOf("GPUs")).isEqualTo(1000);
    node.waits(ANYWHERE, "gpus=0.25");
    node.waits(ANYWHERE, "gpu-memory=100");
  }

  @Test
  void frameworksAreToldOfAShareLessRoomForTheirContext() throws InputException {
    Node node = node(cards(2));
    JobEnvironment share = environment(node, true, "gpu-memory=3024");
    assertThat(share.set()).containsEntry("ALLOT_GPU_MEMORY", "3024");
    assertThat(share.hints().capped())
        .containsEntry("XLA_PYTHON_CLIENT_MEM_FRACTION", new BigDecimal("0.250000"))
        .containsEntry("TF_PER_DEVICE_MEMORY_LIMIT_MB", 2000L);

    JobEnvironment whole = environment(node, true, "gpus=1");
    assertThat(whole.set()).containsEntry("ALLOT_GPU_MEMORY", "8000");
    assertThat(whole.hints().prepended()).isEmpty();
  }

  @Test
  void numbersCountTheCardsThatTheJobCanOpen() throws InputException {
    String[] pair = {"gpus=2", "gpu-numbers=yes", "append=require_gpus = NvmlIndex > 1"};
    assertThat(environment(node(cards(4)), true, pair).set())
        .containsEntry("CUDA_VISIBLE_DEVICES", "0,1")
        .containsEntry("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
    assertThat(environment(node(cards(4)), false, pair).set())
        .containsEntry("CUDA_VISIBLE_DEVICES", "2,3");
    Node firstUnmanaged = node(cards(4), "MACHINE_RESOURCE_GPUs = CUDA1, CUDA2, CUDA3");
    assertThat(environment(firstUnmanaged, true, pair).set())
        .containsEntry("CUDA_VISIBLE_DEVICES", "1,2");
  }
}
