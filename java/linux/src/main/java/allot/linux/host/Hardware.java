package allot.linux.host;

import allot.core.topology.CpuSet;
import allot.core.topology.Topology;
import allot.core.topology.Topology.Cpu;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import oshi.hardware.CentralProcessor.LogicalProcessor;
import oshi.hardware.GlobalMemory;
import oshi.hardware.common.platform.linux.LinuxCentralProcessor;
import oshi.hardware.common.platform.linux.LinuxGlobalMemory;

/**
 * The machine's CPUs and memory, from OSHI. Its Linux classes are used directly: the usual way in,
 * {@code SystemInfo}, loads udev or runs {@code getconf}, and lists offline CPUs too.
 */
final class Hardware {
  /** Only OSHI's load figures depend on the clock's rate, and none is read. */
  private static final long TICKS_A_SECOND = 100;

  private Hardware() {}

  static GlobalMemory memory() {
    return new LinuxGlobalMemory(CLibrary.pageSize());
  }

  /**
   * How the given CPUs are arranged.
   *
   * @param cpuDirectory /sys/devices/system/cpu
   */
  static Topology topology(Path cpuDirectory, CpuSet cpus) {
    List<Path> directories = cpus.stream().mapToObj(id -> directory(cpuDirectory, id)).toList();
    // Some sandboxes have no such files, and OSHI would then call every CPU a thread of core 0.
    if (!directories.stream().allMatch(cpu -> Files.exists(cpu.resolve("topology/core_id")))) {
      return Topology.flat(cpus);
    }
    Map<List<Object>, Integer> cores = new HashMap<>();
    Map<List<Object>, Integer> caches = new HashMap<>();
    List<Cpu> found = new ArrayList<>();
    for (LogicalProcessor processor : processors(directories)) {
      Path cpu = directory(cpuDirectory, processor.getProcessorNumber());
      int socket = processor.getPhysicalPackageNumber();
      // Core numbers repeat in each socket, and on some Arm machines in each cluster.
      String siblings = SmallText.read(cpu.resolve("topology/thread_siblings_list")).orElse("");
      int core = number(cores, socket, processor.getPhysicalProcessorNumber(), siblings);
      int cache = number(caches, socket, sharersOfL3(cpu).orElse("the socket's"));
      found.add(
          new Cpu(processor.getProcessorNumber(), core, cache, processor.getNumaNode(), socket));
    }
    return new Topology(found);
  }

  private static Path directory(Path cpuDirectory, int id) {
    return cpuDirectory.resolve("cpu" + id);
  }

  private static List<LogicalProcessor> processors(List<Path> directories) {
    return new LinuxCentralProcessor(TICKS_A_SECOND) {
      @Override
      protected List<String> enumerateCpuSyspathsViaUdev() {
        return directories.stream().map(Path::toString).toList();
      }

      @Override
      protected int getloadavgNative(double[] loads, int count) {
        return -1;
      }
    }.getLogicalProcessors();
  }

  /** OSHI knows the caches' sizes, but not who shares them. */
  private static Optional<String> sharersOfL3(Path cpu) {
    for (int index = 0; ; index++) {
      Path cache = cpu.resolve("cache/index" + index);
      Optional<String> level = SmallText.read(cache.resolve("level"));
      if (level.isEmpty()) {
        return Optional.empty();
      }
      if (level.get().equals("3")) {
        return SmallText.read(cache.resolve("shared_cpu_list"));
      }
    }
  }

  /** Numbers each distinct key, in the order that they are met. */
  private static int number(Map<List<Object>, Integer> numbers, Object... key) {
    int next = numbers.size();
    return numbers.computeIfAbsent(List.of(key), unseen -> next);
  }
}
