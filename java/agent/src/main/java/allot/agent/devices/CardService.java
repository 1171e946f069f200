package allot.agent.devices;

import allot.agent.config.LiveConfig;
import allot.agent.engine.Engine;
import allot.agent.engine.GrantCheck;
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
import allot.core.machine.OfflineList;
import allot.core.slot.Claim;
import allot.linux.gpu.Driver;
import allot.linux.gpu.Sampler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Probes the cards now and then, examines each before a job starts on it, and tells the engine, the
 * log and {@code doctor} what changes.
 */
public final class CardService implements GrantCheck {
  private static final Logger LOG = LoggerFactory.getLogger(CardService.class);

  /** How often a card that an outsider uses is read, so that it is soon granted again. */
  private static final long OCCUPIED_MILLIS = 2000;

  /** A person who looks at the cards gets a probe, but only so many in an interval. */
  private static final long REFRESHES = 12;

  /** A card that hangs must not hold up the commands that would show it. */
  private static final long REFRESH_WAIT_MILLIS = 3000;

  private record Check(Claim claim, Consumer<Boolean> answer) {}

  private final EventLoop loop;
  private final Driver driver;
  private final StoredCards store;
  private final SerialExecutor writes;
  private final LiveConfig liveConfig;
  private final Engine jobs;
  private final GpuMonitor gpus;
  private Cards known = Cards.NONE;
  private final OfflineService offline;
  private final EventLoop.Timer nextLook;

  /** By UUID. */
  private final Map<String, Outsiders.Finding> findings = new TreeMap<>();

  private final List<Check> unchecked = new ArrayList<>();
  private @Nullable Sampler sampler;
  private final List<Runnable> awaitingProbe = new ArrayList<>();
  private long probedAt;
  private boolean examining;
  private EventLoop.@Nullable Timer nextProbe;
  private boolean probing;

  public CardService(
      Engine jobs,
      StoredCards store,
      LiveConfig liveConfig,
      GpuMonitor gpus,
      OfflineService offline) {
    this.loop = jobs.services().loop();
    this.driver = liveConfig.gpuDriver();
    this.store = store;
    this.writes = new SerialExecutor(loop);
    this.liveConfig = liveConfig;
    this.jobs = jobs;
    this.gpus = gpus;
    this.offline = offline;
    this.nextLook = loop.timer(this::examine);
    jobs.queue().checkGrantsWith(this);
  }

  /** The configuration has just been read, which was the first probe. */
  public void start() {
    Health health = jobs.services().health();
    health.faults().addSource(() -> CardReport.faults(driver.cards(), jobs.machine()));
    health.notes().addSource(() -> Outsiders.notes(outsiders()));
    health.refreshWith(this::refresh);
    liveConfig.afterReload(this::probe);
    known = driver.cards().withoutFaults();
    if (!known.all().isEmpty()) {
      save(known);
    }
    probed(Outsiders.snapshot(jobs));
  }

  private List<Outsiders.Outsider> outsiders() {
    return findings.values().stream().flatMap(found -> found.processes().stream()).toList();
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
      Map<String, Outsiders.Held> before = Outsiders.snapshot(jobs);
      loop.offload(
          () -> {
            driver.probe();
            return driver;
          },
          done -> probed(before),
          error -> {
            LOG.warn("cannot probe the GPUs", error);
            probed(before);
          });
    }
  }

  private void probed(Map<String, Outsiders.Held> before) {
    probing = false;
    probedAt = loop.clock().bootMillis();
    publish();
    Optional<NvmlSettings> settings = driver.settings();
    if (settings.isEmpty()) {
      return;
    }
    if (sampler == null) {
      sampler = new Sampler(driver);
      gpus.readFrom(sampler, this::publish);
    }
    // A card that an adopted job holds may only now have answered.
    gpus.wake();
    findOutsiders(
        before,
        before.keySet(),
        () -> {
          examineSoon();
          List<Runnable> answers = List.copyOf(awaitingProbe);
          awaitingProbe.clear();
          answers.forEach(Runnable::run);
        });
    nextProbe = loop.after(settings.get().probeSeconds() * 1000, this::probe);
  }

  private void refresh(Runnable then) {
    long age = loop.clock().bootMillis() - probedAt;
    if (driver.cards().all().isEmpty()
        || driver
            .settings()
            .filter(nvml -> age >= nvml.probeSeconds() * 1000 / REFRESHES)
            .isEmpty()) {
      then.run();
      return;
    }
    awaitingProbe.add(then);
    loop.after(
        REFRESH_WAIT_MILLIS,
        () -> {
          if (awaitingProbe.remove(then)) {
            then.run();
          }
        });
    probe();
  }

  @Override
  public boolean appliesTo(Claim claim) {
    return claim.depth() == 0 && driver.settings().isPresent() && !uuidsOf(claim).isEmpty();
  }

  private Set<String> uuidsOf(Claim claim) {
    Set<String> uuids = new HashSet<>();
    for (CustomResource cards : jobs.machine().layout().gpus()) {
      for (String id : claim.share().idsOf(cards.name())) {
        Card.uuidOf(id, cards.properties(id)).ifPresent(uuids::add);
      }
    }
    return uuids;
  }

  @Override
  public void check(Claim claim, Consumer<Boolean> answer) {
    unchecked.add(new Check(claim, answer));
    examineSoon();
  }

  private Set<String> occupied() {
    return findings.entrySet().stream()
        .filter(card -> card.getValue().occupied().isPresent())
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  private void examineSoon() {
    if (!unchecked.isEmpty()) {
      nextLook.set(0);
    } else if (!nextLook.isSet() && !occupied().isEmpty()) {
      nextLook.set(OCCUPIED_MILLIS);
    }
  }

  /** One round for all the jobs that are about to start, and for the cards that outsiders use. */
  private void examine() {
    Sampler source = sampler;
    if (examining || source == null) {
      return;
    }
    examining = true;
    List<Check> checks = List.copyOf(unchecked);
    unchecked.clear();
    Set<String> uuids = new HashSet<>(occupied());
    checks.forEach(check -> uuids.addAll(uuidsOf(check.claim())));
    Map<String, Outsiders.Held> before = Outsiders.snapshot(jobs);
    Runnable answer =
        () -> {
          examining = false;
          checks.forEach(check -> check.answer().accept(isOnOffer(check.claim())));
          if (occupied().isEmpty()) {
            gpus.readOnceMore();
          }
          examineSoon();
        };
    loop.offload(
        () -> source.examine(uuids),
        done -> {
          publish();
          findOutsiders(before, uuids, answer);
        },
        error -> {
          LOG.warn("cannot examine the GPUs", error);
          answer.run();
        });
  }

  private boolean isOnOffer(Claim claim) {
    return jobs.machine().layout().gpus().stream()
        .allMatch(cards -> cards.failedAmong(claim.share().idsOf(cards.name())).isEmpty());
  }

  /** Judges the latest readings of these cards, which were held like that before they were read. */
  private void findOutsiders(Map<String, Outsiders.Held> before, Set<String> uuids, Runnable then) {
    Map<String, Outsiders.Held> after = Outsiders.snapshot(jobs);
    long tolerated = driver.settings().map(NvmlSettings::outsideMib).orElse(0L);
    loop.offload(
        () -> {
          Map<String, Outsiders.Finding> found = new HashMap<>();
          after.forEach(
              (uuid, card) -> {
                Reading reading = uuids.contains(uuid) ? driver.reading(uuid) : null;
                if (reading != null) {
                  found.put(
                      uuid,
                      Outsiders.on(before.getOrDefault(uuid, card), card, reading, tolerated));
                }
              });
          return found;
        },
        found -> {
          findings.keySet().removeIf(uuid -> uuids.contains(uuid) || !after.containsKey(uuid));
          findings.putAll(found);
          offline.change(this::withOccupied);
          then.run();
        },
        error -> {
          LOG.warn("cannot tell who uses the GPUs", error);
          then.run();
        });
  }

  private OfflineList withOccupied(OfflineList list) {
    OfflineList next = list.without(entry -> entry.cause() == OfflineList.Cause.OUTSIDER);
    for (Map.Entry<String, Outsiders.Finding> card : findings.entrySet()) {
      String reason = card.getValue().occupied().orElse(null);
      if (reason != null) {
        OfflineList.Target target = OfflineList.Target.card(card.getKey());
        next = next.with(new OfflineList.Entry(target, OfflineList.Cause.OUTSIDER, reason));
      }
    }
    return next;
  }

  private void publish() {
    Cards now = driver.cards();
    Map<String, Long> xids = driver.takeXids();
    offline.change(list -> list.after(xids, now));
    if (!xids.isEmpty()) {
      // If the driver asks for a reset now, it will also tell when that has been done.
      loop.post(this::probe);
    }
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
