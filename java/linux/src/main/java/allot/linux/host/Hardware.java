package allot.linux.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.core.machine.Host;
import allot.core.topology.CpuSet;
import allot.core.topology.Topology;
import allot.core.topology.Topology.Cpu;
import allot.linux.process.Processes;
import allot.linux.sys.KernelText;
import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import oshi.SystemInfo;
import oshi.hardware.CentralProcessor.LogicalProcessor;
import oshi.hardware.HardwareAbstractionLayer;
import oshi.util.GlobalConfig;

/** The machine's names, CPUs and swap. */
final class Hardware {
  /** {@code struct utsname} is six strings of this many bytes. */
  private static final int NAME_BYTES = 65;

  private static final int NAMES = 6;
  private static final int NODE_NAME = 1;
  private static final int MACHINE = 4;

  static {
    // Without this JNA runs ldconfig to learn where libraries are, which dlopen knows already.
    System.getProperties().putIfAbsent("jna.platform.library.path", "");
    // sysfs has all that is needed, and OSHI would log each library that it does not load.
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.oshi", "error");
    GlobalConfig.set(GlobalConfig.OSHI_OS_LINUX_ALLOWUDEV, false);
    GlobalConfig.set(GlobalConfig.OSHI_OS_LINUX_ALLOWSYSTEMD, false);
  }

  private Hardware() {}

  /** The whole machine, but for the CPUs that this thread may not run on. */
  static Host detect() throws IOException {
    HardwareAbstractionLayer oshi = new SystemInfo().getHardware();
    Memory names = new Memory(NAMES * NAME_BYTES);
    Function.getFunction(Platform.C_LIBRARY_NAME, "uname", Function.THROW_LAST_ERROR)
        .invokeInt(new Object[] {names});
    return new Host(
        names.getString(NODE_NAME * NAME_BYTES, UTF_8.name()),
        architecture(names.getString(MACHINE * NAME_BYTES, UTF_8.name())),
        topology(
            OfflineCpus.DIRECTORY,
            Processes.affinity(0),
            () -> oshi.getProcessor().getLogicalProcessors()),
        MemoryInfo.now().usableBytes() >> 20,
        oshi.getMemory().getVirtualMemory().getSwapTotal() >> 10,
        List.of());
  }

  /** HTCondor has names of its own for the older architectures, and uname's for the rest. */
  static String architecture(String machine) {
    return switch (machine) {
      case "x86_64" -> "X86_64";
      case "i386", "i486", "i586", "i686" -> "INTEL";
      case "ppc64" -> "PPC64";
      default -> machine;
    };
  }

  /**
   * How the given CPUs are arranged.
   *
   * @param processors OSHI's list, which has every CPU, even one that is offline
   */
  static Topology topology(
      Path cpuDirectory, CpuSet cpus, Supplier<List<LogicalProcessor>> processors) {
    // Some sandboxes have no such files, and OSHI would then call every CPU a thread of core 0.
    if (!cpus.stream()
        .allMatch(id -> Files.exists(cpuDirectory.resolve("cpu" + id + "/topology/core_id")))) {
      return Topology.flat(cpus);
    }
    Map<Integer, LogicalProcessor> byId = new HashMap<>();
    processors.get().forEach(processor -> byId.put(processor.getProcessorNumber(), processor));
    Map<List<Object>, Integer> cores = new HashMap<>();
    Map<List<Object>, Integer> caches = new HashMap<>();
    List<Cpu> found = new ArrayList<>();
    for (int id : cpus.stream().toArray()) {
      LogicalProcessor processor = byId.get(id);
      if (processor == null) {
        return Topology.flat(cpus);
      }
      Path cpu = cpuDirectory.resolve("cpu" + id);
      int socket = processor.getPhysicalPackageNumber();
      // Core numbers repeat in each socket, and on some Arm machines in each cluster.
      String siblings = KernelText.tryRead(cpu.resolve("topology/thread_siblings_list")).orElse("");
      int core = number(cores, socket, processor.getPhysicalProcessorNumber(), siblings);
      int cache = number(caches, socket, sharersOfL3(cpu).orElse("the socket's"));
      found.add(new Cpu(id, core, cache, processor.getNumaNode(), socket));
    }
    return new Topology(found);
  }

  /** OSHI knows the caches' sizes, but not who shares them. */
  private static Optional<String> sharersOfL3(Path cpu) {
    for (int index = 0; ; index++) {
      Path cache = cpu.resolve("cache/index" + index);
      Optional<String> level = KernelText.tryRead(cache.resolve("level"));
      if (level.isEmpty()) {
        return Optional.empty();
      }
      if (level.get().equals("3")) {
        return KernelText.tryRead(cache.resolve("shared_cpu_list"));
      }
    }
  }

  /** Numbers each distinct key, in the order that they are met. */
  private static int number(Map<List<Object>, Integer> numbers, Object... key) {
    int next = numbers.size();
    return numbers.computeIfAbsent(List.of(key), unseen -> next);
  }
}
