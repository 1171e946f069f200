package allot.benchmarks;

import allot.core.topology.CpuSet;
import allot.core.topology.Placement;
import allot.core.topology.Topology;
import allot.core.topology.Topology.Cpu;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** One placement on a machine whose free CPUs are scattered, beside taking the lowest free ones. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 2, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 4, time = 300, timeUnit = TimeUnit.MILLISECONDS)
// The agent's own collector and compiler.
@Fork(
    value = 1,
    jvmArgs = {"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"})
@State(Scope.Benchmark)
public class PlacementBenchmark {
  @Param({"96", "768"})
  public int cpus;

  @Param({"1", "32"})
  public int count;

  private Topology topology = Topology.flat(CpuSet.EMPTY);
  private CpuSet free = CpuSet.EMPTY;

  /** Two sockets of two nodes, six cores to a cache, two threads to a core; a third are taken. */
  @Setup
  public void buildMachine() {
    int cores = cpus / 2;
    topology =
        new Topology(
            IntStream.range(0, cpus)
                .mapToObj(
                    id -> {
                      int core = id % cores;
                      return new Cpu(id, core, core / 6, core * 4 / cores, core * 2 / cores);
                    })
                .toList());
    Random random = new Random(1);
    free = CpuSet.of(IntStream.range(0, cpus).filter(id -> random.nextInt(3) > 0).toArray());
  }

  @Benchmark
  public CpuSet place() {
    return Placement.place(topology, free, count);
  }

  /** The floor: a choice that ignores the topology. */
  @Benchmark
  public CpuSet lowestFree() {
    return CpuSet.of(free.stream().limit(count).toArray());
  }
}
