package allot.agent.metrics;

import allot.agent.engine.Engine;
import allot.agent.engine.FinishedJob;
import allot.agent.engine.JobHook;
import allot.agent.health.Health;
import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.classad.ClassAd;
import allot.core.machine.Reporting;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves metrics wherever the configuration says. Prometheus's classes are named only behind {@link
 * Exporter}, and so are not loaded until there is an address.
 */
public final class Metrics implements JobHook, Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Metrics.class);
  private static final String FAULT = "metrics";
  private static final long RETRY_MILLIS = 5000;

  private final Engine jobs;
  private final Supplier<ClassAd> agentAd;
  private final SerialExecutor executor;
  private final Health health;
  private volatile @Nullable Exporter exporter;

  private Optional<Reporting.Address> wanted = Optional.empty();
  private EventLoop.@Nullable Timer retry;

  /** The agent's ad is asked for on the loop's thread. */
  public Metrics(Engine jobs, Supplier<ClassAd> agentAd) {
    this.jobs = jobs;
    this.agentAd = agentAd;
    this.executor = new SerialExecutor(jobs.services().loop());
    this.health = jobs.services().health();
  }

  /** Before the loop runs, so that no job goes uncounted. A port in use does not stop the agent. */
  public void start(Optional<Reporting.Address> address) {

    wanted = address;
    try {
      serve(address);
    } catch (IOException | RuntimeException e) {
      failed(address, e);
    }
  }

  /** Moves, starts or stops the listener. Counts carry on. */
  public void configure(Optional<Reporting.Address> address) {
    if (!address.equals(wanted)) {
      wanted = address;
      serveWanted();
    }
  }

  private void serveWanted() {
    Optional<Reporting.Address> address = wanted;
    if (retry != null) {
      retry.cancel();
    }
    executor.offload(
        () -> serve(address),
        serving -> health.faults().withdraw(FAULT),
        error -> failed(address, error));
  }

  /** It may look up a host's name, and so block. */
  private boolean serve(Optional<Reporting.Address> address) throws IOException {
    close();
    if (address.isEmpty()) {
      return false;
    }
    Exporter serving = exporter == null ? new Exporter(jobs, agentAd) : exporter;
    exporter = serving;
    int port = serving.listen(address.get());
    LOG.info("metrics are at http://{}/metrics", new Reporting.Address(address.get().host(), port));
    return true;
  }

  private void failed(Optional<Reporting.Address> address, Exception error) {
    if (!address.equals(wanted) || address.isEmpty()) {
      return;
    }
    String why =
        "cannot serve metrics at %s (%s)".formatted(address.get(), error.getMessage())
            + "; the agent keeps trying, so free that address or change METRICS_ADDRESS";
    if (!health.faults().all().contains(why)) {
      LOG.warn(why);
    }
    health.faults().put(FAULT, why);
    retry = jobs.services().loop().after(RETRY_MILLIS, this::serveWanted);
  }

  @Override
  public void started(double waitSeconds, double launchSeconds) {
    Exporter counting = exporter;
    if (counting != null) {
      counting.started(waitSeconds, launchSeconds);
    }
  }

  @Override
  public void ended(FinishedJob job) {
    Exporter counting = exporter;
    if (counting != null) {
      counting.ended(job);
    }
  }

  @Override
  public void close() {
    Exporter serving = exporter;
    if (serving != null) {
      serving.stopListening();
    }
  }
}
