package allot.linux.gpu;

import allot.core.gpu.Reading;
import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what cards are doing, and the errors that they raise from their first reading on. */
final class CardMeter {
  private static final long XID_EVENTS = 0x8;
  private static final int MEMORY_V2 = 0x02000028;
  private static final int LARGEST_RECORD = 32;
  private static final int MOST_PID = 1 << 22;
  private static final int MOST_EVENTS = 1000;
  private static final long FIRST_WINDOW_MICROS = 1_000_000;

  private final Nvml nvml;
  private final Map<String, Pointer> eventSets = new HashMap<>();
  private final Map<String, Long> lastRead = new HashMap<>();

  CardMeter(Nvml nvml) {
    this.nvml = nvml;
  }

  Reading read(String uuid, String board, String bus) throws Nvml.Failure {
    Pointer card = nvml.card(board, bus);
    Pointer device = uuid.equals(board) ? card : nvml.instances(card).get(uuid);
    if (device == null) {
      throw new Nvml.Failure("nvmlDeviceGetMigDeviceHandleByIndex", Nvml.NOT_FOUND);
    }
    List<Long> xids = xids(board, card);
    Memory rates = Nvml.struct(8);
    long percent =
        nvml.ask("nvmlDeviceGetUtilizationRates", device, rates)
            ? rates.getInt(0)
            : Reading.UNKNOWN;
    List<Reading.Client> clients = clients(uuid, device);
    long used = clients.stream().mapToLong(Reading.Client::mib).sum();
    // In a container, NVML may list no process although memory is in use.
    Memory memory = Nvml.struct(40);
    memory.setInt(0, MEMORY_V2);
    if (used == 0 && nvml.ask("nvmlDeviceGetMemoryInfo_v2", device, memory)) {
      used = memory.getLong(32) >> 20;
    }
    return new Reading(percent, used, clients, xids);
  }

  private List<Reading.Client> clients(String uuid, Pointer device) throws Nvml.Failure {
    Map<Integer, Long> mibs = new TreeMap<>();
    Set<Integer> drawing = new HashSet<>();
    for (String kind : List.of("Compute", "Graphics", "MPSCompute")) {
      String stem = "nvmlDeviceGet" + kind + "RunningProcesses";
      String function = stem + (nvml.has(stem + "_v3") ? "_v3" : "_v2");
      List<Pointer> processes =
          Nvml.array(
              function,
              LARGEST_RECORD,
              (array, count) -> nvml.call(function, device, count, array),
              CardMeter::recordBytes);
      for (Pointer process : processes == null ? List.<Pointer>of() : processes) {
        // A process of two kinds is listed twice with the same memory, which is -1 if unknown.
        mibs.merge(process.getInt(0), Math.max(0, process.getLong(8)) >> 20, Math::max);
        if (kind.equals("Graphics")) {
          drawing.add(process.getInt(0));
        }
      }
    }
    List<Pointer> samples = mibs.isEmpty() ? null : samples(uuid, device);
    List<Reading.Client> clients = new ArrayList<>();
    mibs.forEach(
        (pid, mib) ->
            clients.add(
                new Reading.Client(pid, mib, percentOf(pid, samples), drawing.contains(pid))));
    return clients;
  }

  /**
   * A process record has 24 bytes, but some drivers write 16 or 32 under the same function's name.
   * The right size is the least that has a process id at the start of each record, and nothing
   * after the last.
   */
  private static int recordBytes(Memory array, int count) {
    for (int size = 16; size <= LARGEST_RECORD; size += 8) {
      boolean fits = true;
      for (long at = 0; at < (long) count * LARGEST_RECORD; at += Integer.BYTES) {
        int word = array.getInt(at);
        fits &=
            at >= (long) count * size ? word == 0 : at % size > 0 || (word > 0 && word <= MOST_PID);
      }
      if (fits) {
        return size;
      }
    }
    return 24;
  }

  private @Nullable List<Pointer> samples(String uuid, Pointer device) throws Nvml.Failure {
    long now = System.currentTimeMillis() * 1000;
    long since = lastRead.getOrDefault(uuid, now - FIRST_WINDOW_MICROS);
    lastRead.put(uuid, now);
    String function = "nvmlDeviceGetProcessUtilization";
    return Nvml.array(
        function,
        32,
        (array, count) -> nvml.call(function, device, array, count, since),
        (array, count) -> 32);
  }

  private static long percentOf(int pid, @Nullable List<Pointer> samples) {
    if (samples == null) {
      return Reading.UNKNOWN;
    }
    Stream<Pointer> own = samples.stream().filter(sample -> sample.getInt(0) == pid);
    return (long) Math.ceil(own.mapToInt(sample -> sample.getInt(16)).average().orElse(0));
  }

  private List<Long> xids(String board, Pointer card) throws Nvml.Failure {
    Pointer set = eventSets.get(board);
    if (set == null) {
      PointerByReference made = new PointerByReference();
      if (!nvml.ask("nvmlEventSetCreate", made)) {
        return List.of();
      }
      set = made.getValue();
      eventSets.put(board, set);
      nvml.ask("nvmlDeviceRegisterEvents", card, XID_EVENTS, set);
    }
    List<Long> xids = new ArrayList<>();
    Memory event = Nvml.struct(32);
    while (xids.size() < MOST_EVENTS
        && nvml.call("nvmlEventSetWait_v2", set, event, 0) == Nvml.SUCCESS) {
      xids.add(event.getLong(16));
    }
    return xids;
  }
}
