package allot.core.topology;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which CPUs share a core, an L3 cache, a NUMA node and a socket. */
public final class Topology {
  /** One of the kernel's CPUs. Every id is machine-wide: no two sockets have a core 0. */
  public record Cpu(int id, int core, int cache, int node, int socket) {}

  private final List<Cpu> members;
  private final CpuSet cpus;
  private final Region whole;

  public Topology(List<Cpu> members) {
    this.members = members.stream().sorted(Comparator.comparingInt(Cpu::id)).toList();
    this.cpus = CpuSet.of(members.stream().mapToInt(Cpu::id).toArray());
    if (cpus.size() != members.size()) {
      throw new IllegalArgumentException("a CPU is listed twice: " + this.members);
    }
    this.whole = Region.of(this.members);
  }

  /** For CPUs of which nothing more is known: each is a core, and all share everything else. */
  public static Topology flat(CpuSet cpus) {
    return new Topology(cpus.stream().mapToObj(id -> new Cpu(id, id, 0, 0, 0)).toList());
  }

  /** In rising order of id. */
  public List<Cpu> members() {
    return members;
  }

  public CpuSet cpus() {
    return cpus;
  }

  public int cores() {
    return Sharing.CORE.count(members);
  }

  /** The most threads that any core has. */
  public int threadsPerCore() {
    return Sharing.CORE.groups(members).stream().mapToInt(List::size).max().orElse(1);
  }

  /** Those of the CPUs whose core has no thread outside them. */
  public CpuSet wholeCoresIn(CpuSet some) {
    return CpuSet.of(
        Sharing.CORE.groups(members).stream()
            .filter(core -> core.stream().allMatch(cpu -> some.contains(cpu.id())))
            .flatMap(List::stream)
            .mapToInt(Cpu::id)
            .toArray());
  }

  public Topology restrictTo(CpuSet allowed) {
    return new Topology(members.stream().filter(cpu -> allowed.contains(cpu.id())).toList());
  }

  Region whole() {
    return whole;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Topology that && members.equals(that.members);
  }

  @Override
  public int hashCode() {
    return members.hashCode();
  }

  /** Such as {@code CPUs 0-7: 4 cores, 2 L3 caches, 1 NUMA node, 1 socket}. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder("CPUs " + cpus);
    for (Sharing sharing : Sharing.values()) {
      int count = sharing.count(members);
      text.append(sharing == Sharing.CORE ? ": " : ", ").append(count).append(' ');
      text.append(sharing.noun()).append(count == 1 ? "" : "s");
    }
    return text.toString();
  }
}
