package allot.agent.metrics;

import allot.agent.report.JobSnapshot;
import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.Text;
import allot.core.batch.BatchAds;
import allot.core.batch.Segment;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.job.Use;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.schedule.SharingAds;
import allot.core.slot.Claim;
import allot.core.slot.Machine;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Set;

/** The agent's state as gauges. A pure function of what it is given. */
final class Gauges {
  /** Beyond this many users, or groups, the rest are summed under one name. */
  static final int MOST_HOLDERS = 200;

  private static final int MOST_QUOTAS = 1000;

  private static final String OTHERS = "(others)";
  private static final String NO_GROUP = "(none)";
  private static final String RESOURCE = "resource";
  private static final String STATE = "state";
  private static final double MIB = 1 << 20;

  /** Each is exported as {@code allot_} and its name. */
  private enum Family {
    RESOURCE_CAPACITY("What the machine has. Memory and Disk are in bytes."),
    RESOURCE_BOOKED("What running jobs hold."),
    RESOURCE_USED("What running jobs use of it."),
    USER_BOOKED("What a user's running jobs hold."),
    USER_USED("What a user's running jobs use."),
    GROUP_BOOKED("What a group's running jobs hold."),
    GROUP_USED("What a group's running jobs use."),
    JOBS("Jobs that run or wait."),
    USER_JOBS("A user's jobs that run or wait."),
    GROUP_JOBS("A group's jobs that run or wait."),
    QUOTA_CAP("A quota or a concurrency limit."),
    QUOTA_USED("What is charged to a quota, across the pool if there is one."),
    QUOTA_JOBS_HELD("Jobs that wait for a quota."),
    LONGEST_WAIT_SECONDS("How long the oldest waiting job has waited."),
    STUCK_SLOTS("Slots whose processes or cgroup will not go."),
    DYING_CGROUPS("Removed cgroups of the agent's that the kernel still keeps."),
    FAULTS("Faults in the agent's ad, which allot doctor prints."),
    GPU_ONLINE("1 if a card can be granted, and 0 if it is out of service."),
    GPU_BOOKED_RATIO("The part of a card that jobs hold."),
    GPU_UTILIZATION_RATIO("The part of the time that a card is busy."),
    GPU_MEMORY_USED_BYTES("The memory in use on a card."),
    GPU_MEMORY_BYTES("The memory that a card has.");

    private final String help;

    Family(String help) {
      this.help = help;
    }
  }

  private final Map<Family, Map<Labels, Double>> values = new EnumMap<>(Family.class);
  private final Set<String> users = new HashSet<>();
  private final Set<String> groups = new HashSet<>();
  private final long now;

  private Gauges(long now) {
    this.now = now;
  }

  static MetricSnapshots of(
      JobSnapshot snapshot, ClassAd agentAd, OptionalLong dyingCgroups, long now) {
    Gauges gauges = new Gauges(now);
    gauges.addRunning(snapshot);
    gauges.addWaiting(snapshot);
    gauges.addQuotas(SharingAds.quotas(snapshot.schedulerState(), now));
    gauges.addCards(agentAd);
    gauges.add(Family.STUCK_SLOTS, snapshot.stuckSlots());
    gauges.add(Family.FAULTS, gauges.list(agentAd, "Faults").size());
    dyingCgroups.ifPresent(count -> gauges.add(Family.DYING_CGROUPS, (double) count));
    return gauges.snapshots();
  }

  private void addRunning(JobSnapshot snapshot) {
    Machine machine = snapshot.schedulerState().allocations().machine();
    add(Family.JOBS, snapshot.schedulerState().allocations().claims().size(), STATE, "running");
    for (String resource : machine.resources()) {
      double total = machine.layout().totals().get(resource) * unit(resource);
      add(Family.RESOURCE_CAPACITY, total, RESOURCE, resource);
      add(Family.RESOURCE_BOOKED, 0, RESOURCE, resource);
      if (used(Use.NONE, resource).isPresent()) {
        add(Family.RESOURCE_USED, 0, RESOURCE, resource);
      }
    }
    for (Claim claim : snapshot.schedulerState().allocations().claims()) {
      Job job = claim.job();
      addToHolders(job, Family.USER_JOBS, Family.GROUP_JOBS, 1, STATE, "running");
      // A sub-slot's share and use are within its parent's.
      for (String resource : claim.depth() == 0 ? machine.resources() : List.<String>of()) {
        double booked = claim.share().thousandthsOf(resource) / 1000.0 * unit(resource);
        if (booked > 0) {
          add(Family.RESOURCE_BOOKED, booked, RESOURCE, resource);
          addToHolders(job, Family.USER_BOOKED, Family.GROUP_BOOKED, booked, RESOURCE, resource);
          used(snapshot.uses().getOrDefault(job.number(), Use.NONE), resource)
              .ifPresent(
                  used -> {
                    add(Family.RESOURCE_USED, used, RESOURCE, resource);
                    addToHolders(
                        job, Family.USER_USED, Family.GROUP_USED, used, RESOURCE, resource);
                  });
        }
      }
    }
  }

  private static double unit(String resource) {
    if (resource.equalsIgnoreCase(Amounts.MEMORY)) {
      return MIB;
    }
    return resource.equalsIgnoreCase(Amounts.DISK) ? 1024 : 1;
  }

  private OptionalDouble used(Use use, String resource) {
    if (Quantities.isGpu(resource)) {
      return value(use.addTo(ClassAd.builder()).build(), "GPUsUsage").number();
    }
    return switch (resource) {
      case Amounts.CPUS -> OptionalDouble.of(use.cpusInUse());
      case Amounts.MEMORY -> OptionalDouble.of((double) use.memoryBytes());
      case Amounts.DISK -> OptionalDouble.of((double) use.diskBytes());
      default -> OptionalDouble.empty();
    };
  }

  private void addWaiting(JobSnapshot snapshot) {
    IdentityHashMap<Job, Long> counts = new IdentityHashMap<>();
    snapshot.waiting().forEach(job -> counts.put(job, 1L));
    BatchAds ads = new BatchAds();
    for (Map<Long, Segment> line : snapshot.submitted().waiting().values()) {
      Segment first = line.values().iterator().next();
      Job job = new Job(first.first(), ads.of(first).build(), Origin.ANYWHERE);
      counts.put(job, line.values().stream().mapToLong(Segment::count).sum());
    }
    double longest = 0;
    double all = 0;
    for (Map.Entry<Job, Long> jobs : counts.entrySet()) {
      Job job = jobs.getKey();
      addToHolders(
          job,
          Family.USER_JOBS,
          Family.GROUP_JOBS,
          jobs.getValue().doubleValue(),
          STATE,
          "waiting");
      all += jobs.getValue().doubleValue();
      longest = Math.max(longest, now - value(job.ad(), "QDate").number().orElse((double) now));
    }
    add(Family.JOBS, all, STATE, "waiting");
    add(Family.LONGEST_WAIT_SECONDS, longest);
  }

  /** Users choose the names of concurrency limits, so those are the first to be left out. */
  private void addQuotas(List<ClassAd> meters) {
    List<ClassAd> capped =
        meters.stream()
            .filter(meter -> meter.lookup("Quota") != null)
            .sorted(Comparator.comparing(meter -> text(meter, "Kind").equals("limit")))
            .limit(MOST_QUOTAS)
            .toList();
    for (ClassAd meter : capped) {
      String resource = text(meter, "Resource");
      String holder = Text.printable(text(meter, "Name"));
      String[] labels = {"kind", text(meter, "Kind"), "holder", holder, RESOURCE, resource};
      addIfKnown(Family.QUOTA_CAP, value(meter, "Quota"), unit(resource), labels);
      addIfKnown(Family.QUOTA_USED, value(meter, "Used"), unit(resource), labels);
      addIfKnown(Family.QUOTA_JOBS_HELD, value(meter, "JobsHeld"), 1, labels);
    }
  }

  private void addCards(ClassAd agentAd) {
    for (Value element : list(agentAd, "Cards")) {
      if (element instanceof Value.AdValue nested) {
        ClassAd card = nested.ad();
        String[] labels = {"id", text(card, "Id"), "model", text(card, "DeviceName")};
        add(Family.GPU_ONLINE, value(card, "Online").isTrue() ? 1 : 0, labels);
        addIfKnown(Family.GPU_BOOKED_RATIO, value(card, "Booked"), 1, labels);
        addIfKnown(Family.GPU_UTILIZATION_RATIO, value(card, "Utilization"), 1, labels);
        addIfKnown(Family.GPU_MEMORY_USED_BYTES, value(card, "MemoryUsedMb"), MIB, labels);
        addIfKnown(Family.GPU_MEMORY_BYTES, value(card, "GlobalMemoryMb"), MIB, labels);
      }
    }
  }

  private void addIfKnown(Family family, Value value, double unit, String[] labels) {
    value.number().ifPresent(number -> add(family, number * unit, labels));
  }

  private void addToHolders(
      Job job, Family byUser, Family byGroup, double amount, String label, String value) {
    // Groups have no letter case, so two spellings must not make two series.
    String group = text(job.ad(), "AcctGroup").toLowerCase(Locale.ROOT);
    add(byUser, amount, "user", bounded(users, JobAds.owner(job.ad())), label, value);
    add(
        byGroup,
        amount,
        "group",
        group.isEmpty() ? NO_GROUP : bounded(groups, group),
        label,
        value);
  }

  private static String bounded(Set<String> known, String name) {
    if (known.size() < MOST_HOLDERS) {
      known.add(name);
    }
    return known.contains(name) ? Text.printable(name) : OTHERS;
  }

  private void add(Family family, double amount, String... labels) {
    values
        .computeIfAbsent(family, absent -> new HashMap<>())
        .merge(Labels.of(labels), amount, Double::sum);
  }

  private MetricSnapshots snapshots() {
    MetricSnapshots.Builder all = MetricSnapshots.builder();
    values.forEach(
        (family, points) -> {
          GaugeSnapshot.Builder gauge =
              GaugeSnapshot.builder()
                  .name("allot_" + family.name().toLowerCase(Locale.ROOT))
                  .help(family.help);
          points.forEach(
              (labels, value) ->
                  gauge.dataPoint(new GaugeSnapshot.GaugeDataPointSnapshot(value, labels, null)));
          all.metricSnapshot(gauge.build());
        });
    return all.build();
  }

  private Value value(ClassAd ad, String name) {
    return Evaluator.attribute(name, ad, ClassAd.EMPTY, now);
  }

  private String text(ClassAd ad, String name) {
    return value(ad, name).string().orElse("");
  }

  private List<Value> list(ClassAd ad, String name) {
    return value(ad, name) instanceof Value.ListValue list
        ? Evaluator.elements(list, now)
        : List.of();
  }
}
