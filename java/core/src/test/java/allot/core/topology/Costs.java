package allot.core.topology;

import allot.core.topology.Topology.Cpu;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The rules of placement, measured on a finished choice with no help from the code under test. */
record Costs(Topology topology, CpuSet chosen) {
  /** Lower is better, and earlier entries matter more. */
  long[] ranked(CpuSet free) {
    return new long[] {
      onSharedCores(),
      touched(Cpu::cache).size(),
      touched(Cpu::node).size(),
      touched(Cpu::socket).size(),
      leftOver(Cpu::core, free),
      leftOver(Cpu::cache, free),
      leftOver(Cpu::node, free),
      leftOver(Cpu::socket, free)
    };
  }

  long onSharedCores() {
    Set<Integer> withOthers = new Costs(topology, topology.cpus().minus(chosen)).touched(Cpu::core);
    return members().stream().filter(cpu -> withOthers.contains(cpu.core())).count();
  }

  Set<Integer> touched(Function<Cpu, Integer> part) {
    return members().stream().map(part).collect(Collectors.toSet());
  }

  private long leftOver(Function<Cpu, Integer> part, CpuSet free) {
    Set<Integer> touched = touched(part);
    return new Costs(topology, free.minus(chosen))
        .members().stream().filter(cpu -> touched.contains(part.apply(cpu))).count();
  }

  private List<Cpu> members() {
    return topology.members().stream().filter(cpu -> chosen.contains(cpu.id())).toList();
  }
}
