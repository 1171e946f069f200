package allot.core.slot;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.gpu.Card;
import allot.core.gpu.GpuShares;
import allot.core.knob.Variable;
import allot.core.machine.CardNames;
import allot.core.machine.CustomResource;
import allot.core.resource.Share;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What a job is told of its cards, beyond their names. */
public record GpuEnvironment(CustomResource gpus, Claim claim) {
  /** The job's attribute for {@code --gpu-numbers}. */
  public static final String NUMBERS = "WantGPUNumbers";

  static final String MEMORY = Variable.ALLOT_GPU_MEMORY.key();

  /**
   * A CUDA context and its kernels count against a share, but no framework's allocator sees them.
   */
  private static final long CONTEXT_MIB = 1024;

  private List<ClassAd> cards() {
    return claim.share().idsOf(gpus.name()).stream()
        .map(id -> gpus.properties(CardNames.current(gpus, id)))
        .toList();
  }

  private long thousandths() {
    return claim.share().thousandthsOf(gpus.name());
  }

  /** The MiB that the job may hold on each of its cards; -1 if that is not known. */
  long limitMib() {
    return cards().stream()
        .mapToLong(card -> GpuShares.memoryOf(card, thousandths()))
        .min()
        .orElse(-1);
  }

  boolean isShare() {
    return thousandths() < Share.WHOLE && limitMib() > 0;
  }

  /**
   * Adds the settings that keep JAX, TensorFlow and PyTorch within a share. PyTorch's older
   * variable, PYTORCH_CUDA_ALLOC_CONF, cannot take the option, since releases that lack it stop
   * there. Nor can it stay, since releases that have the option then read nothing else.
   */
  SizingHints addTo(SizingHints hints) {
    long mib = limitMib() - Math.min(CONTEXT_MIB, limitMib() / 2);
    long millionths = mib * 1_000_000 / Card.number(cards().get(0), Card.MEMORY);
    BigDecimal fraction = BigDecimal.valueOf(millionths, 6);
    Map<String, Number> capped = new LinkedHashMap<>(hints.capped());
    capped.put(Variable.XLA_PYTHON_CLIENT_MEM_FRACTION.key(), fraction);
    capped.put(Variable.TF_PER_DEVICE_MEMORY_LIMIT_MB.key(), mib);
    Map<String, String> defaults = new LinkedHashMap<>(hints.defaults());
    defaults.put(Variable.TF_FORCE_GPU_ALLOW_GROWTH.key(), "true");
    Map<String, String> torch =
        Map.of(
            Variable.PYTORCH_ALLOC_CONF.key(),
            "per_process_memory_fraction:" + fraction.toPlainString());
    Map<String, String> renamed =
        Map.of(Variable.PYTORCH_CUDA_ALLOC_CONF.key(), Variable.PYTORCH_ALLOC_CONF.key());
    return new SizingHints(capped, hints.unsetAbove(), hints.raised(), defaults, renamed, torch);
  }

  /**
   * The numbers that CUDA gives the job's cards in the order of the bus, if the job wants them and
   * its cards have any. CUDA counts only the cards that a process can open.
   *
   * @param filtered whether the job is kept from the devices that it does not hold
   */
  Optional<String> numbers(boolean filtered) {
    List<Long> own = cards().stream().map(GpuEnvironment::boardOf).toList();
    boolean instance = cards().stream().anyMatch(card -> Card.isMig("", card));
    if (!Evaluator.attribute(NUMBERS, claim.job().ad(), ClassAd.EMPTY, 0).isTrue()
        || own.contains(-1L)
        || (instance && (!filtered || own.size() > 1))) {
      return Optional.empty();
    }
    Set<Long> hidden =
        gpus.propertiesById().values().stream()
            .filter(card -> filtered && card.lookup(Card.NODES) != null)
            .map(GpuEnvironment::boardOf)
            .filter(board -> board >= 0 && !own.contains(board))
            .collect(Collectors.toSet());
    return Optional.of(
        own.stream()
            .sorted()
            .map(board -> Long.toString(board - hidden.stream().filter(n -> n < board).count()))
            .collect(Collectors.joining(",")));
  }

  private static long boardOf(ClassAd card) {
    return Card.number(card, Card.BOARD_INDEX);
  }
}
