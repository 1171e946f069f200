package allot.agent.config;

import allot.core.InputException;
import allot.core.machine.Host;
import allot.core.topology.CpuSet;
import allot.core.topology.Topology;
import allot.linux.host.OfflineCpus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Lets the agent start on a layout that would fit if no CPU were offline. */
public final class AbsentCpus {
  private AbsentCpus() {}

  /** The host with its offline CPUs if the configuration needs them. They are then withheld. */
  public static Host addIfNeeded(Host host, Function<Host, LiveConfig.Source> sources)
      throws IOException {
    CpuSet offline = OfflineCpus.now();
    if (offline.isEmpty() || loads(sources.apply(host))) {
      return host;
    }
    List<Topology.Cpu> cpus = new ArrayList<>(host.topology().members());
    Topology.Cpu last = cpus.get(cpus.size() - 1);
    // The kernel does not say where an offline CPU is, so each counts as a core beside the last.
    int firstCore = cpus.stream().mapToInt(Topology.Cpu::core).max().orElse(0) + 1;
    for (int id : offline.minus(host.topology().cpus()).stream().toArray()) {
      cpus.add(new Topology.Cpu(id, firstCore + id, last.cache(), last.node(), last.socket()));
    }
    Host whole = host.with(new Topology(cpus));
    return loads(sources.apply(whole)) ? whole : host;
  }

  private static boolean loads(LiveConfig.Source source) throws IOException {
    try {
      source.loadStored();
      return true;
    } catch (InputException e) {
      return false;
    }
  }
}
