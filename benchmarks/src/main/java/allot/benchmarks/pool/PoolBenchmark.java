package allot.benchmarks.pool;

import allot.classad.Expr;
import allot.classad.Value;
import allot.core.pool.Defrag;
import allot.core.pool.EtcdKeys;
import allot.core.pool.PoolSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Grants a second, and what a grant adds to a launch, under one quota. See benchmarks/README.md.
 */
public final class PoolBenchmark {
  private static final long WIDE = 1_000_000;
  private static final double NANOS_PER_MILLI = 1e6;

  private final String endpoint;
  private final Process etcd;
  private final long seconds;
  private int pools;

  private PoolBenchmark(String endpoint, Process etcd, long seconds) {
    this.endpoint = endpoint;
    this.etcd = etcd;
    this.seconds = seconds;
  }

  /** Takes the path of etcd, the number of agents, and the seconds for each row. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    int agents = Integer.parseInt(arguments[1]);
    int few = Math.max(1, agents / 10);
    Path data = Files.createTempDirectory("allot-etcd");
    String endpoint = freeUrl();
    String peer = freeUrl();
    Process etcd =
        new ProcessBuilder(
                arguments[0],
                "--data-dir=" + data,
                "--listen-client-urls=" + endpoint,
                "--advertise-client-urls=" + endpoint,
                "--listen-peer-urls=" + peer)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> clearAway(etcd, data)));
    PoolBenchmark benchmark = new PoolBenchmark(endpoint, etcd, Long.parseLong(arguments[2]));
    System.out.println(
        "load average before: " + Files.readString(Path.of("/proc/loadavg")).strip());
    System.out.println(
        "load                      agents  grants/s  median ms  p99 ms  etcd CPU ms/grant  peak");
    for (SimulatedAgent.Load load :
        List.of(
            new SimulatedAgent.Load("flat out", 1, WIDE, 0, 0),
            new SimulatedAgent.Load("flat out", few, WIDE, 0, 0),
            new SimulatedAgent.Load("flat out", agents, WIDE, 0, 0),
            new SimulatedAgent.Load("a job every 10 s", agents, WIDE, 1000, 9000),
            new SimulatedAgent.Load("full quota, 100 ms jobs", agents, few, 100, 0))) {
      benchmark.measure(load);
    }
  }

  private static String freeUrl() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return "http://127.0.0.1:" + socket.getLocalPort();
    }
  }

  private static void clearAway(Process etcd, Path data) {
    etcd.destroyForcibly().onExit().join();
    try (Stream<Path> files = Files.walk(data)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // it repeats until the clock is shut down
  private void measure(SimulatedAgent.Load load) throws InterruptedException {
    ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    Tally quotaUsage = new Tally();
    EtcdKeys keys = new EtcdKeys("/pool" + ++pools);
    List<SimulatedAgent> agents = new ArrayList<>();
    for (int i = 0; i < load.agents(); i++) {
      SimulatedAgent agent = new SimulatedAgent(settingsOf("m" + i, keys), load, quotaUsage, clock);
      agent.join();
      agents.add(agent);
      clock.scheduleWithFixedDelay(
          agent::review, i * 1000L / load.agents(), 1000, TimeUnit.MILLISECONDS);
    }
    agents.forEach(SimulatedAgent::rest);
    Thread.sleep(seconds * 1000 / 4);
    quotaUsage.collect();
    long cpuBefore = etcdCpuNanos();
    long began = System.nanoTime();
    Thread.sleep(seconds * 1000);
    List<Long> latencies = quotaUsage.collect();
    double elapsed = (System.nanoTime() - began) / 1e9;
    long cpu = etcdCpuNanos() - cpuBefore;
    agents.forEach(SimulatedAgent::retire);
    agents.forEach(SimulatedAgent::close);
    clock.shutdownNow();
    if (latencies.isEmpty() || quotaUsage.peak() > load.jobs()) {
      throw new IllegalStateException(
          load + ": " + latencies.size() + " grants, and " + quotaUsage.peak() + " jobs at once");
    }
    System.out.printf(
        Locale.ROOT,
        "%-25s %6d %9.1f %10.1f %7.1f %18.2f %5d%n",
        load.name(),
        load.agents(),
        latencies.size() / elapsed,
        latencies.get(latencies.size() / 2) / NANOS_PER_MILLI,
        latencies.get(latencies.size() * 99 / 100) / NANOS_PER_MILLI,
        cpu / NANOS_PER_MILLI / latencies.size(),
        quotaUsage.peak());
  }

  private long etcdCpuNanos() {
    return etcd.info().totalCpuDuration().orElseThrow().toNanos();
  }

  private PoolSettings settingsOf(String name, EtcdKeys keys) {
    Expr never = Expr.of(Value.of(false));
    return new PoolSettings(
        List.of(endpoint),
        name,
        keys,
        new PoolSettings.Tls(Optional.empty(), Optional.empty(), Optional.empty()),
        30,
        new Defrag(600, 0, -1, -1, never, never));
  }
}
