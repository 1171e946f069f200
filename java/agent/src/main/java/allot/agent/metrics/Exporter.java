package allot.agent.metrics;

import allot.agent.engine.Engine;
import allot.agent.engine.FinishedJob;
import allot.agent.engine.Services;
import allot.agent.report.JobSnapshot;
import allot.classad.ClassAd;
import allot.core.job.EndCause;
import allot.core.machine.Reporting;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.net.InetAddress;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The counts, and the HTTP listener. Scrapes run on the listener's own threads. */
final class Exporter {
  /** However many scrapers there are, the loop is asked no more often than this. */
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final long LOOP_TIMEOUT_SECONDS = 10;

  private record Seen(JobSnapshot snapshot, ClassAd agentAd) {}

  private final Engine jobs;
  private final Supplier<ClassAd> agentAd;
  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Histogram waits =
      histogram(
          "allot_wait_seconds",
          "How long jobs waited for their slots.",
          new double[] {0.1, 1, 10, 60, 300, 900, 3600, 4 * 3600, 12 * 3600, 86_400, 4 * 86_400});
  private final Histogram launches =
      histogram(
          "allot_launch_seconds",
          "From a job's grant until it was told to go.",
          new double[] {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 10});
  private final Counter endings = counter("allot_jobs_ended_total", "Jobs that ended, by cause.");
  private final Counter kills =
      counter("allot_kills_total", "Running jobs that allot or a limit ended or hit, by cause.");
  private final Object scraping = new Object();
  private MetricSnapshots gauges = MetricSnapshots.of();
  private long gaugesAt = System.nanoTime() - FRESH_NANOS;
  private @Nullable HTTPServer server;

  Exporter(Engine jobs, Supplier<ClassAd> agentAd) {
    this.jobs = jobs;
    this.agentAd = agentAd;
    for (EndCause cause : EndCause.values()) {
      endings.initLabelValues(cause.word());
      if (cause.isKill()) {
        kills.initLabelValues(cause.word());
      }
    }
    registry.register((MultiCollector) this::gauges);
    // Scrapers that stall or crowd in must not keep the threads, or use up the descriptors.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
    System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "30");
    System.getProperties().putIfAbsent("jdk.httpserver.maxConnections", "100");
  }

  private Histogram histogram(String name, String help, double[] bounds) {
    return Histogram.builder()
        .name(name)
        .help(help)
        .classicOnly()
        .classicUpperBounds(bounds)
        .withoutExemplars()
        .register(registry);
  }

  private Counter counter(String name, String help) {
    return Counter.builder()
        .name(name)
        .help(help)
        .labelNames("cause")
        .withoutExemplars()
        .register(registry);
  }

  /** Returns the port, which the kernel chooses if the address has 0. */
  synchronized int listen(Reporting.Address address) throws IOException {
    HTTPServer started =
        HTTPServer.builder()
            .inetAddress(InetAddress.getByName(address.host()))
            .port(address.port())
            .registry(registry)
            .buildAndStart();
    server = started;
    return started.getPort();
  }

  synchronized void stopListening() {
    if (server != null) {
      server.close();
      server = null;
    }
  }

  void started(double waitSeconds, double launchSeconds) {
    waits.observe(waitSeconds);
    launches.observe(launchSeconds);
  }

  void ended(FinishedJob job) {
    endings.labelValues(job.cause().word()).inc();
    EndCause memoryKill = job.memoryKill();
    if (job.cause().isKill() && job.record().grant() != null) {
      kills.labelValues(job.cause().word()).inc();
    } else if (memoryKill != null) {
      kills.labelValues(memoryKill.word()).inc();
    }
  }

  private MetricSnapshots gauges() {
    synchronized (scraping) {
      if (System.nanoTime() - gaugesAt >= FRESH_NANOS) {
        try {
          gauges = measure();
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
        } catch (IOException | ExecutionException | TimeoutException e) {
          throw new IllegalStateException("the agent could not be measured", e);
        }
        gaugesAt = System.nanoTime();
      }
      return gauges;
    }
  }

  private MetricSnapshots measure()
      throws IOException, InterruptedException, ExecutionException, TimeoutException {
    FutureTask<Seen> look = new FutureTask<>(() -> new Seen(JobSnapshot.of(jobs), agentAd.get()));
    jobs.services().loop().post(look);
    Seen seen = look.get(LOOP_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    Services services = jobs.services();
    return Gauges.of(
        seen.snapshot(),
        seen.agentAd(),
        services.enforcer().dyingCgroups(),
        services.clock().now());
  }
}
