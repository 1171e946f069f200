package allot.agent.devices;

import allot.agent.config.LiveConfig;
import allot.agent.engine.Engine;
import allot.agent.health.Health;
import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.agent.monitor.GpuMonitor;
import allot.agent.report.CardReport;
import allot.agent.state.StoredCards;
import allot.classad.ClassAd;
import allot.core.gpu.Card;
import allot.core.gpu.Cards;
import allot.core.gpu.NvmlSettings;
import allot.core.gpu.Reading;
import allot.core.machine.CustomResource;
import allot.linux.gpu.Driver;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Probes the cards now and then, and tells the engine, the log and {@code doctor} what changes. */
public final class CardService {
  private static final Logger LOG = LoggerFactory.getLogger(CardService.class);

  private final EventLoop loop;
  private final Driver driver;
  private final StoredCards store;
  private final SerialExecutor writes;
  private final LiveConfig liveConfig;
  private final Engine jobs;
  private final GpuMonitor gpus;
  private Cards known = Cards.NONE;
  private List<GpuMonitor.Outsider> outsiders = List.of();
  private EventLoop.@Nullable Timer nextProbe;
  private boolean probing;
  private boolean watching;

  public CardService(Engine jobs, StoredCards store, LiveConfig liveConfig, GpuMonitor gpus) {
    this.loop = jobs.services().loop();
    this.driver = liveConfig.gpuDriver();
    this.store = store;
    this.writes = new SerialExecutor(loop);
    this.liveConfig = liveConfig;
    this.jobs = jobs;
    this.gpus = gpus;
  }

  /** The configuration has just been read, which was the first probe. */
  public void start() {
    Health health = jobs.services().health();
    health.faults().addSource(() -> CardReport.faults(driver.cards(), jobs.machine()));
    health.notes().addSource(() -> CardReport.outsiders(outsiders));
    liveConfig.afterReload(
        () -> {
          driver.clearXids();
          probe();
        });
    known = driver.cards().withoutFaults();
    if (!known.all().isEmpty()) {
      save(known);
    }
    probed();
  }

  private void save(Cards cards) {
    writes.run("cannot note the GPUs for the next agent", () -> store.write(cards));
  }

  private void probe() {
    if (nextProbe != null) {
      nextProbe.cancel();
    }
    if (!probing) {
      probing = true;
      loop.offload(
          () -> {
            driver.probe();
            return driver;
          },
          done -> probed(),
          error -> {
            LOG.warn("cannot probe the GPUs", error);
            probed();
          });
    }
  }

  private void probed() {
    probing = false;
    publish();
    Optional<NvmlSettings> settings = driver.settings();
    if (settings.isEmpty()) {
      return;
    }
    if (!watching) {
      watching = true;
      gpus.readFrom(driver, this::publish);
    }
    // A card that an adopted job holds may only now have answered.
    gpus.wake();
    Map<String, Reading> readings = new TreeMap<>();
    for (CustomResource gpus : jobs.machine().layout().gpus()) {
      for (String id : gpus.ids()) {
        Card.uuidOf(id, gpus.properties(id))
            .map(driver::reading)
            .ifPresent(reading -> readings.put(id, reading));
      }
    }
    gpus.findOutsiders(readings, found -> outsiders = found);
    nextProbe = loop.after(settings.get().probeSeconds() * 1000, this::probe);
  }

  private void publish() {
    Cards now = driver.cards();
    if (now.equals(known)) {
      return;
    }
    if (now.driverFault() != null && !now.driverFault().equals(known.driverFault())) {
      LOG.warn("cannot ask NVML: {}", now.driverFault());
    }
    for (Card card : now.all()) {
      String before = known.find(card.uuid(), ClassAd.EMPTY).map(Card::fault).orElse(null);
      if (card.fault() != null && !card.fault().equals(before)) {
        LOG.warn("{} is offline: {}", now.idOf(card), card.fault());
      } else if (card.fault() == null && before != null) {
        LOG.info("{} is on line again", now.idOf(card));
      }
    }
    boolean sameCards = now.withoutFaults().equals(known.withoutFaults());
    known = now;
    if (!sameCards) {
      save(now);
    }
    liveConfig.seeCards(sameCards);
  }
}
