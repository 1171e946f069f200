package allot.linux.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntBiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The driver's library, through JNA. Only {@link NvmlHelper} may load it, since any call can hang
 * or crash. Functions go by their versioned names: the plain ones keep an older layout of
 * arguments.
 */
final class Nvml {
  static final int SUCCESS = 0;
  static final int NOT_SUPPORTED = 3;
  static final int NO_PERMISSION = 4;
  static final int NOT_FOUND = 6;
  static final int INSUFFICIENT_SIZE = 7;
  static final int DRIVER_NOT_LOADED = 9;
  static final int FUNCTION_NOT_FOUND = 13;
  static final int LOST = 15;
  static final int RESET_REQUIRED = 16;
  static final int BLOCKED = 17;
  static final int MISMATCH = 18;

  /** Any other answer to a question about a detail means only that this card cannot tell. */
  private static final Set<Integer> GRAVE =
      Set.of(DRIVER_NOT_LOADED, LOST, RESET_REQUIRED, MISMATCH);

  private static final int TEXT_BYTES = 96;

  /** A call that failed. */
  static final class Failure extends Exception {
    private static final long serialVersionUID = 1;
    final int code;

    Failure(String function, int code) {
      super(meaning(code) + " (" + function + " returned " + code + ")");
      this.code = code;
    }

    private static String meaning(int code) {
      return switch (code) {
        case NO_PERMISSION -> "this user may not open it";
        case DRIVER_NOT_LOADED -> "the driver is not loaded";
        case LOST -> "it has fallen off the bus";
        case RESET_REQUIRED -> "it needs a reset";
        case BLOCKED -> "the operating system has blocked it";
        case MISMATCH -> "the library and the loaded driver are of different versions";
        default -> "NVML failed";
      };
    }
  }

  private final NativeLibrary library;

  Nvml(String path) {
    library = NativeLibrary.getInstance(path);
  }

  boolean has(String function) {
    try {
      return library.getFunction(function) != null;
    } catch (UnsatisfiedLinkError olderDriver) {
      return false;
    }
  }

  int call(String function, @Nullable Object... arguments) {
    try {
      return library.getFunction(function).invokeInt(arguments);
    } catch (UnsatisfiedLinkError olderDriver) {
      return FUNCTION_NOT_FOUND;
    }
  }

  void require(String function, Object... arguments) throws Failure {
    int code = call(function, arguments);
    if (code != SUCCESS) {
      throw new Failure(function, code);
    }
  }

  /** Whether there is an answer. A card that is in trouble throws. */
  boolean ask(String function, Object... arguments) throws Failure {
    return answered(function, call(function, arguments));
  }

  private static boolean answered(String function, int code) throws Failure {
    if (GRAVE.contains(code)) {
      throw new Failure(function, code);
    }
    return code == SUCCESS;
  }

  /** For a function whose last argument receives a number; -1 if it has no answer. */
  long number(String function, Object... first) throws Failure {
    int[] number = new int[1];
    Object[] arguments = Arrays.copyOf(first, first.length + 1);
    arguments[first.length] = number;
    return ask(function, arguments) ? number[0] : -1;
  }

  /** For a function that ends in a buffer and its size; empty if it has no answer. */
  String text(String function, Object... first) throws Failure {
    Memory buffer = struct(TEXT_BYTES + 1);
    Object[] arguments = Arrays.copyOf(first, first.length + 2);
    arguments[first.length] = buffer;
    arguments[first.length + 1] = TEXT_BYTES;
    return ask(function, arguments) ? buffer.getString(0, UTF_8.name()) : "";
  }

  Pointer device(String function, Object key) throws Failure {
    PointerByReference handle = new PointerByReference();
    require(function, key, handle);
    return handle.getValue();
  }

  /** Goes by PCI address where there is one: a search by UUID wakes other cards, dead ones too. */
  Pointer card(String uuid, String bus) throws Failure {
    return bus.isEmpty()
        ? device("nvmlDeviceGetHandleByUUID", uuid)
        : device("nvmlDeviceGetHandleByPciBusId_v2", bus);
  }

  /** A card's MIG instances, by UUID. */
  Map<String, Pointer> instances(Pointer card) throws Failure {
    Map<String, Pointer> instances = new LinkedHashMap<>();
    long places = number("nvmlDeviceGetMaxMigDeviceCount", card);
    for (int place = 0; place < places; place++) {
      PointerByReference handle = new PointerByReference();
      if (ask("nvmlDeviceGetMigDeviceHandleByIndex", card, place, handle)) {
        instances.put(text("nvmlDeviceGetUUID", handle.getValue()), handle.getValue());
      }
    }
    instances.remove("");
    return instances;
  }

  /** One call of a function that fills an array, and says so when it needs a longer one. */
  interface Filler {
    int fill(Memory array, int[] count);
  }

  /**
   * The elements of such an array; null if the function has no answer.
   *
   * @param elementBytes the most that one can take
   * @param stride what one does take, given the filled array and their number
   */
  static @Nullable List<Pointer> array(
      String function, int elementBytes, Filler filler, ToIntBiFunction<Memory, Integer> stride)
      throws Failure {
    int[] count = {0};
    int code = INSUFFICIENT_SIZE;
    Memory array = struct(elementBytes);
    for (int tries = 0; code == INSUFFICIENT_SIZE && tries < 5; tries++) {
      count[0] = 2 * count[0] + 32;
      array = struct(count[0] * elementBytes);
      code = filler.fill(array, count);
    }
    if (code == NOT_FOUND) {
      return List.of();
    }
    if (code == INSUFFICIENT_SIZE || !answered(function, code)) {
      return null;
    }
    List<Pointer> elements = new ArrayList<>();
    int size = stride.applyAsInt(array, count[0]);
    for (long i = 0; i < count[0]; i++) {
      elements.add(array.share(i * size, size));
    }
    return elements;
  }

  static Memory struct(int bytes) {
    Memory memory = new Memory(bytes);
    memory.clear();
    return memory;
  }
}
