package allot.agent.monitor;

import allot.agent.engine.Engine;
import allot.agent.engine.JobHook;
import allot.agent.engine.LiveJob;
import allot.agent.loop.Errors;
import allot.classad.ClassAd;
import allot.core.gpu.Card;
import allot.core.gpu.GpuShares;
import allot.core.gpu.Reading;
import allot.core.job.EndCause;
import allot.core.lifecycle.Event;
import allot.core.machine.CardNames;
import allot.core.machine.CustomResource;
import allot.core.resource.Gpus;
import allot.core.resource.Share;
import allot.core.submit.Sizes;
import allot.linux.enforce.Enclosure;
import allot.linux.gpu.Sampler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the cards that jobs hold, once a second, and kills a job that is over its share of one's
 * memory. While no job holds a card it does nothing, and NVML is not open.
 */
public final class GpuMonitor implements JobHook {
  private static final Logger LOG = LoggerFactory.getLogger(GpuMonitor.class);
  private static final long PERIOD_MILLIS = 1000;

  /** A longer gap between readings says nothing about what a card did meanwhile. */
  private static final long LONGEST_GAP_MILLIS = 10_000;

  /**
   * A running job's hold on one card.
   *
   * @param limitMib its share of the memory; negative if it has the whole card, or that is unknown
   */
  private record Holding(
      LiveJob job, Enclosure enclosure, String id, String uuid, long thousandths, long limitMib) {
    boolean isWhole() {
      return thousandths >= Share.WHOLE;
    }
  }

  private final Engine engine;
  private @Nullable Sampler sampler;
  private Runnable afterReading = () -> {};
  private boolean ticking;
  private boolean owed;

  public GpuMonitor(Engine engine) {
    this.engine = engine;
  }

  /** Until this is called, nothing is read. The listener runs after each round of readings. */
  public void readFrom(Sampler source, Runnable listener) {
    sampler = source;
    afterReading = listener;
    wake();
  }

  @Override
  public void running(LiveJob job) {
    if (!job.claim().share().ids().isEmpty()) {
      wake();
    }
  }

  /** Starts reading if a job holds a card that NVML shows. */
  public void wake() {
    if (sampler != null && !ticking && !holdings().isEmpty()) {
      readOnceMore();
    }
  }

  /** Even with no card held, since that is what closes cards which the sampler has examined. */
  public void readOnceMore() {
    Sampler source = sampler;
    owed = true;
    if (source != null && !ticking) {
      ticking = true;
      tickLater(source);
    }
  }

  private void tickLater(Sampler source) {
    long since = engine.clock().bootMillis();
    engine.loop().after(PERIOD_MILLIS, () -> tick(source, since));
  }

  private void tick(Sampler source, long since) {
    owed = false;
    List<Holding> holdings = holdings();
    Runnable next =
        () -> {
          afterReading.run();
          if (holdings.isEmpty() && !owed) {
            ticking = false;
            wake();
          } else {
            tickLater(source);
          }
        };
    engine
        .loop()
        .offload(
            () -> measure(source, holdings),
            readings -> {
              long gap = engine.clock().bootMillis() - since;
              judge(holdings, readings, Math.min(LONGEST_GAP_MILLIS, gap));
              next.run();
            },
            error -> {
              LOG.warn("cannot read the GPUs: {}", Errors.describe(error));
              next.run();
            });
  }

  /** Later jobs come first, so a sub-job is judged before the job around it. */
  private List<Holding> holdings() {
    List<Holding> holdings = new ArrayList<>();
    for (CustomResource gpus : engine.machine().layout().gpus()) {
      for (LiveJob job : engine.registry().activeJobs()) {
        Share share = CardNames.current(engine.machine().layout(), job.claim().share());
        for (String id : new TreeSet<>(share.idsOf(gpus.name()))) {
          ClassAd card = gpus.properties(id);
          long held = share.thousandthsOf(gpus.name(), id);
          long limit = held < Share.WHOLE ? GpuShares.memoryOf(card, held) : -1;
          Card.uuidOf(id, card)
              .ifPresent(
                  uuid -> holdings.add(new Holding(job, job.enclosure(), id, uuid, held, limit)));
        }
      }
    }
    Collections.reverse(holdings);
    return holdings;
  }

  /** Runs on a worker. Whatever happens on a whole card is its holder's. */
  private static Map<Holding, Reading> measure(Sampler source, List<Holding> holdings) {
    Map<String, Reading> cards =
        source.read(holdings.stream().map(Holding::uuid).collect(Collectors.toSet()));
    Map<Holding, Reading> readings = new HashMap<>();
    cards.forEach(
        (uuid, card) -> {
          List<Holding> holders = holdings.stream().filter(one -> one.uuid().equals(uuid)).toList();
          Map<Holding, Set<Integer>> pids = new HashMap<>();
          if (!card.clients().isEmpty() && !holders.stream().allMatch(Holding::isWhole)) {
            holders.forEach(holding -> pids.put(holding, pidsOf(holding)));
          }
          Set<Integer> all = new HashSet<>();
          pids.values().forEach(all::addAll);
          for (Holding holding : holders) {
            readings.put(
                holding,
                holding.isWhole() ? card : card.of(pids.getOrDefault(holding, Set.of()), all));
          }
        });
    return readings;
  }

  private static Set<Integer> pidsOf(Holding holding) {
    try {
      return new HashSet<>(holding.enclosure().pids());
    } catch (IOException ended) {
      return Set.of();
    }
  }

  private void judge(List<Holding> holdings, Map<Holding, Reading> readings, long millis) {
    Map<LiveJob, List<Reading>> byJob = new HashMap<>();
    for (Holding holding : holdings) {
      byJob.computeIfAbsent(holding.job(), job -> new ArrayList<>()).add(readings.get(holding));
    }
    byJob.forEach(
        (job, cards) -> {
          if (!job.state().hasEnded() && !cards.contains(null)) {
            engine.recordUse(job, job.use().withGpu(job.use().gpu().then(cards, millis)));
          }
        });
    for (Holding holding : holdings) {
      Reading reading = readings.get(holding);
      LiveJob job = holding.job();
      if (reading != null
          && holding.limitMib() >= 0
          && job.state().isActive()
          && reading.usedMib() - leaving(holding, readings) > holding.limitMib()) {
        String message =
            ("job %s was killed: it held %s of GPU memory, and its %s of %s allows %s; ask for a"
                    + " larger share with -g or --gpu-memory, or have it allocate less")
                .formatted(
                    job.number,
                    Sizes.formatMib(reading.usedMib()),
                    Gpus.format(holding.thousandths()),
                    holding.id(),
                    Sizes.formatMib(holding.limitMib()));
        engine.post(job, new Event.Kill(EndCause.GPU_MEMORY, message));
      }
    }
  }

  /** What is being freed by sub-jobs that are ending, and so is not held against their parent. */
  private static long leaving(Holding parent, Map<Holding, Reading> readings) {
    long mib = 0;
    for (Map.Entry<Holding, Reading> entry : readings.entrySet()) {
      Holding sub = entry.getKey();
      if (parent.job().equals(sub.job().parent) && sub.uuid().equals(parent.uuid())) {
        mib += sub.job().state().isEnding() ? entry.getValue().usedMib() : leaving(sub, readings);
      }
    }
    return mib;
  }
}
