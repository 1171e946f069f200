package allot.core.topology;

import allot.core.topology.Topology.Cpu;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Made-up machines, one for each way that real ones nest and number their parts. */
enum Machines {
  /** 8 CPUs with nothing known about them. */
  FLAT(8, id -> new Cpu(id, id, 0, 0, 0)),

  /** 2 sockets of 4 cores; CPU n + 8 is the sibling of CPU n. */
  TWO_SOCKETS(16, id -> new Cpu(id, id % 8, id % 8 / 4, id % 8 / 4, id % 8 / 4)),

  /** 2 sockets of 2 nodes of 2 caches of 2 cores, with siblings side by side. */
  CHIPLETS(32, id -> new Cpu(id, id / 2, id / 4, id / 8, id / 16)),

  /** 2 sockets that take turns at CPU numbers. */
  INTERLEAVED(8, id -> new Cpu(id, id, id % 2, id % 2, id % 2)),

  /** 2 sockets, each with one cache across 2 nodes. */
  SPLIT_CACHE(12, id -> new Cpu(id, id, id / 6, id / 3, id / 6)),

  /** 4 sockets, two to a node. */
  WIDE_NODES(12, id -> new Cpu(id, id, id / 3, id / 3 % 2, id / 3)),

  /** 3 cores of 4 threads. */
  FOUR_THREADS(12, id -> new Cpu(id, id / 4, 0, 0, 0)),

  /** 2 cores of 2 threads, then 4 of one. */
  HYBRID(8, id -> new Cpu(id, id < 4 ? id / 2 : id, 0, 0, 0));

  final Topology topology;

  Machines(int cpus, IntFunction<Cpu> describe) {
    List<Cpu> members = IntStream.range(0, cpus).mapToObj(describe).toList();
    this.topology = new Topology(members);
  }
}
