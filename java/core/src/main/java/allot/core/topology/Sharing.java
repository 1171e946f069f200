package allot.core.topology;

import allot.core.topology.Topology.Cpu;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** What CPUs can have in common, from what matters most to a job to what matters least. */
enum Sharing {
  CORE("core", 3),
  CACHE("L3 cache", 2),
  NODE("NUMA node", 1),
  SOCKET("socket", 0);

  /** Room for a count of CPUs, four times what Linux can be built for. */
  private static final int DIGIT_BITS = 15;

  private final String noun;
  private final int digit;

  Sharing(String noun, int digit) {
    this.noun = noun;
    this.digit = digit;
  }

  String noun() {
    return noun;
  }

  /** Makes four counts the digits of one number, so that comparing it compares them in order. */
  long weight() {
    return 1L << (DIGIT_BITS * digit);
  }

  /** The CPUs that have this in common, with groups and members in the order given. */
  List<List<Cpu>> groups(List<Cpu> cpus) {
    return List.copyOf(
        cpus.stream()
            .collect(Collectors.groupingBy(this::idOf, LinkedHashMap::new, Collectors.toList()))
            .values());
  }

  int count(List<Cpu> cpus) {
    return groups(cpus).size();
  }

  private int idOf(Cpu cpu) {
    return switch (this) {
      case CORE -> cpu.core();
      case CACHE -> cpu.cache();
      case NODE -> cpu.node();
      case SOCKET -> cpu.socket();
    };
  }
}
