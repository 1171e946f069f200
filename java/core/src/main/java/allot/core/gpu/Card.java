package allot.core.gpu;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.config.Words;
import allot.core.resource.Gpus;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A card or a MIG instance, as NVML showed it.
 *
 * @param uuid in full, with its {@code GPU-} or {@code MIG-}
 * @param board the UUID of the physical card
 * @param index the physical card's place among those that we may use
 * @param facts what is published of it
 * @param fault why it is offline, if it is
 */
public record Card(String uuid, String board, int index, ClassAd facts, @Nullable String fault) {
  public static final String UUID = "DeviceUuid";
  public static final String NAME = "DeviceName";
  public static final String BUS = "DevicePciBusId";
  public static final String MEMORY = "GlobalMemoryMb";
  public static final String MINOR = "MinorNumber";
  public static final String INDEX = "NvmlIndex";

  /** The index that nvidia-smi gives the physical card, which its MIG instances share. */
  public static final String BOARD_INDEX = "BoardIndex";

  /** Whether its compute mode lets only one process use it. */
  public static final String EXCLUSIVE = "ExclusiveProcess";

  public static final String NODES = "DeviceNumbers";
  public static final String NEAR_CPUS = "CpuAffinity";
  public static final String IS_MIG = "IsMig";

  /** The PCI addresses at the other ends of its links, or {@link #SWITCH}. */
  public static final String PEERS = "NvLinkPeers";

  public static final String SWITCH = "switch";

  /** The major number of {@code /dev/nvidiaN}. */
  public static final int MAJOR = 195;

  /** Ends each fault that the driver clears only when the card is reset. */
  public static final String NEEDS_RESET = ", and needs a reset";

  private static final String UNKNOWN = "unknown-";

  /** Stands for a card that has never said who it is, so that the slots can be laid out. */
  static Card unknown(int index, int minor, String fault) {
    ClassAd facts = ClassAd.builder().put(NODES, "c " + MAJOR + ":" + minor).build();
    return new Card(UNKNOWN + index, UNKNOWN + index, index, facts, fault);
  }

  public boolean isUnknown() {
    return uuid.startsWith(UNKNOWN);
  }

  public Card withFault(@Nullable String other) {
    return new Card(uuid, board, index, facts, other);
  }

  /** The card itself, or the one that this MIG instance is on. */
  public Card physical() {
    return new Card(board, board, index, facts, fault);
  }

  Card at(int other) {
    return new Card(uuid, board, other, facts, fault);
  }

  /** Whether a name from a configuration, an inventory or CUDA_VISIBLE_DEVICES means this card. */
  public boolean isCalled(String name) {
    return Gpus.isUuid(name)
        ? name.length() > "GPU-".length() && Words.startsWithIgnoreCase(uuid, name)
        : uuid.equals(board)
            && (name.equals("CUDA" + index) || name.equals(Integer.toString(index)));
  }

  /** The full UUID among an id's properties. HTCondor leaves out its prefix. */
  public static Optional<String> uuidOf(String id, ClassAd properties) {
    String uuid = text(properties, UUID);
    String prefix = Gpus.isUuid(uuid) ? "" : id.startsWith("MIG-") ? "MIG-" : "GPU-";
    return uuid.isEmpty() ? Optional.empty() : Optional.of(prefix + uuid);
  }

  /** A string among a card's properties; empty if there is none. */
  public static String text(ClassAd properties, String name) {
    return value(properties, name).string().orElse("");
  }

  /** A number among a card's properties; -1 if there is none. */
  public static long number(ClassAd properties, String name) {
    return (long) value(properties, name).number().orElse(-1);
  }

  public static boolean isMig(String id, ClassAd properties) {
    return id.startsWith("MIG-") || value(properties, IS_MIG).isTrue();
  }

  public static boolean isExclusive(ClassAd properties) {
    return value(properties, EXCLUSIVE).isTrue();
  }

  private static Value value(ClassAd properties, String name) {
    return Evaluator.attribute(name, properties, ClassAd.EMPTY, 0);
  }
}
