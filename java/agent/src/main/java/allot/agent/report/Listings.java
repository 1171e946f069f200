package allot.agent.report;

import allot.agent.engine.Engine;
import allot.agent.engine.JobQueue;
import allot.agent.engine.LiveJob;
import allot.agent.engine.RunningAds;
import allot.agent.loop.EventLoop;
import allot.agent.protocol.AdBytes;
import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.InputException;
import allot.core.batch.BatchTable;
import allot.core.batch.PendingJobs;
import allot.core.batch.PendingListing;
import allot.core.batch.Segment;
import allot.core.batch.Selection;
import allot.core.job.Job;
import allot.core.job.JobSelector;
import allot.core.job.Origin;
import allot.core.job.Privacy;
import allot.core.lifecycle.State;
import allot.core.quota.Meter;
import allot.core.schedule.Admission;
import allot.core.schedule.DecisionEvaluator;
import allot.core.schedule.Drain;
import allot.core.schedule.Forecast;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Machine;
import allot.core.slot.Offer;
import allot.core.slot.SlotAds;
import allot.core.slot.Weights;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** The ads behind {@code status} and {@code queue}. */
public record Listings(Engine engine) {
  private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 2;

  /** Every slot, each followed by those carved from it. */
  public List<ClassAd> slots(Origin asker) {
    Machine machine = engine.machine();
    Map<String, List<LiveJob>> byHome = new LinkedHashMap<>();
    for (LiveJob job : engine.registry().jobs()) {
      if (job.parent == null && holdsSlot(job)) {
        byHome.computeIfAbsent(job.claim().home(), home -> new ArrayList<>()).add(job);
      }
    }
    List<ClassAd> ads = new ArrayList<>();
    for (Offer offer : engine.allocations().offersTo(Origin.ANYWHERE)) {
      List<LiveJob> jobs = Objects.requireNonNullElse(byHome.remove(offer.name()), List.of());
      if (jobs.stream().noneMatch(job -> job.claim().isStatic())) {
        ads.add(weighed(SlotAds.offered(machine, offer)));
      }
      jobs.forEach(job -> addTree(job, asker, ads));
    }
    // What is left was carved from slots that a reload has removed.
    byHome.values().forEach(jobs -> jobs.forEach(job -> addTree(job, asker, ads)));
    return ads;
  }

  private void addTree(LiveJob top, Origin asker, List<ClassAd> ads) {
    for (LiveJob job : top.subtree(this::holdsSlot).toList()) {
      ClassAd.Builder ad = RunningAds.ofSlot(engine, job);
      if (asker instanceof Origin.InsideJob inside && inside.number() == job.number) {
        ad.put("CallersSlot", true);
      }
      ads.add(weighed(ad));
    }
  }

  private boolean holdsSlot(LiveJob job) {
    return job.isGranted() && !job.state().hasEnded();
  }

  private ClassAd weighed(ClassAd.Builder builder) {
    Optional<Drain> drain = engine.schedulerState().calendar().drain();
    drain.ifPresent(each -> builder.put("DrainReason", each.reason()));
    ClassAd ad = builder.put("Draining", drain.isPresent()).build();
    return ad.overlay()
        .put(Meter.WEIGHT, Meter.inUnits(Weights.of(ad, engine.clock().now())))
        .build();
  }

  /**
   * Takes what is needed to list the jobs. Finding each wait's reason costs evaluations, so the
   * result does that on whatever thread calls it.
   */
  public EventLoop.Work<PendingListing> jobs(
      BatchTable submitted, JobSelector wanted, Privacy.Viewer viewer) {
    SchedulerState schedulerState = engine.schedulerState();
    long now = engine.clock().now();
    SortedMap<Long, ClassAd> ads = new TreeMap<>();
    List<Job> waiting = new ArrayList<>();
    for (LiveJob live : engine.registry().jobs()) {
      if (holdsSlot(live)) {
        ads.put(live.number, RunningAds.ofJob(engine.machine(), live));
      } else if (live.state() instanceof State.Spawning
          || (live.state().isWaiting() && !live.isUnspawned())) {
        Job job = live.record().job();
        if (live.isUnspawned()) {
          ads.put(live.number, job.ad().overlay().put("WaitReason", "it is starting").build());
        } else {
          waiting.add(job);
        }
      }
    }
    return () -> {
      DecisionEvaluator evaluator = new DecisionEvaluator(schedulerState, now);
      Map<Long, Long> starts = Forecast.starts(schedulerState, now);
      waiting.forEach(job -> ads.put(job.number(), waitingAd(job, evaluator, starts)));
      PendingJobs pending = new PendingJobs(submitted, now, ZoneId.systemDefault());
      List<ClassAd> listed = new ArrayList<>(ads.values());
      listed.replaceAll(viewer::view);
      listed.removeIf(ad -> !wanted.matches(ad, now));
      Function<Segment, ClassAd> adOf =
          jobs -> {
            Job job = new Job(jobs.first(), pending.adOf(jobs), Origin.ANYWHERE);
            boolean hasReason = job.ad().lookup("WaitReason") != null;
            return viewer.view(
                hasReason
                    ? evaluator.admission(job).sized(job)
                    : waitingAd(job, evaluator, starts));
          };
      List<Segment> chosen =
          Selection.of(submitted.open(), wanted, viewer, now).stream()
              .filter(Segment::isPending)
              .toList();
      PendingListing shown = PendingListing.of(chosen, adOf, AdBytes::of, MOST_BYTES);
      listed.addAll(shown.ads());
      listed.sort(
          Comparator.comparingDouble(
              ad -> Evaluator.attribute("ClusterId", ad, ClassAd.EMPTY, now).number().orElse(0)));
      return new PendingListing(listed, shown.leftOut());
    };
  }

  /** Submitted jobs are kept as text, and the ads of them all could fill the heap. */
  public static List<ClassAd> bounded(Stream<ClassAd> ads) throws InputException {
    List<ClassAd> list = new ArrayList<>();
    long room = MOST_BYTES;
    for (ClassAd ad : (Iterable<ClassAd>) ads::iterator) {
      room -= AdBytes.of(ad);
      if (room < 0) {
        throw new InputException(
            "more jobs are queued than the agent's memory lets it list at once; choose some with --me, -u, --name or their numbers");
      }
      list.add(ad);
    }
    return list;
  }

  private static ClassAd waitingAd(Job job, DecisionEvaluator evaluator, Map<Long, Long> starts) {
    Admission admission = evaluator.admission(job);
    ClassAd.Builder ad =
        admission
            .sized(job)
            .overlay()
            .put("WaitReason", JobQueue.reasonFor(job, evaluator))
            .put("HasReservation", evaluator.schedulerState().hasReservation(job.number()));
    Long start = starts.get(job.number());
    if (start != null) {
      ad.put("ExpectedStart", start.longValue());
    }
    if (job.origin() instanceof Origin.InsideJob) {
      admission.distinctSlots().forEach(slot -> ad.put("EnclosingSlot", slot.offer().name()));
    }
    return ad.build();
  }
}
