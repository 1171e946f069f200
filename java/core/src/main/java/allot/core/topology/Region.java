package allot.core.topology;

import allot.core.topology.Topology.Cpu;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A machine as a binary tree in which every cache, node and socket is a subtree. */
sealed interface Region {
  record Core(List<Cpu> threads) implements Region {}

  /** Two neighbours; {@code low} has the lowest CPU. */
  record Pair(Region low, Region high) implements Region {}

  /** All of one cache, node or socket. */
  record Domain(Sharing sharing, Region inside) implements Region {}

  /** The tree of CPUs that are given in rising order. */
  static Region of(List<Cpu> cpus) {
    if (cpus.isEmpty()) {
      return new Core(cpus);
    }
    // What contains what differs: a node can span sockets, and a cache can span nodes.
    List<Sharing> outermostFirst =
        new ArrayList<>(List.of(Sharing.SOCKET, Sharing.NODE, Sharing.CACHE));
    outermostFirst.sort(Comparator.comparingInt(sharing -> sharing.count(cpus)));
    outermostFirst.add(Sharing.CORE);
    return divide(cpus, outermostFirst);
  }

  private static Region divide(List<Cpu> cpus, List<Sharing> levels) {
    Sharing level = levels.get(0);
    List<Region> parts = new ArrayList<>();
    for (List<Cpu> group : level.groups(cpus)) {
      parts.add(
          level == Sharing.CORE
              ? new Core(group)
              : new Domain(level, divide(group, levels.subList(1, levels.size()))));
    }
    return pairUp(parts);
  }

  private static Region pairUp(List<Region> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    int half = (parts.size() + 1) / 2;
    return new Pair(pairUp(parts.subList(0, half)), pairUp(parts.subList(half, parts.size())));
  }
}
