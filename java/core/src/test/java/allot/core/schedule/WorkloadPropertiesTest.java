package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.quota.Membership;
import allot.core.resource.Amounts;
import allot.core.resource.Share;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.Offer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random workloads through the real scheduler, checked after every event. */
class WorkloadPropertiesTest {
  private static final int JOBS = 120;
  private static final List<String> COMMON =
      List.of(
          "NUM_CPUS = 16",
          "MEMORY = 8192",
          "MACHINE_RESOURCE_Port = a b c d",
          "GROUP_NAMES = g, g.x, h",
          "GROUP_MEMORY_QUOTA_g = 4G",
          "GROUP_QUOTA_h = 10",
          "USER_CPUS_QUOTA = 14",
          "LICENCE_LIMIT = 2",
          "BACKFILL_SHORT_JOB = 20",
          "FAIR_SHARE_MAX_WAIT = 2000");
  private static final List<String> SLOTS =
      List.of(
          "SLOT_TYPE_1 = cpus=2, memory=1024, port=1",
          "NUM_SLOTS_TYPE_1 = 2",
          "SLOT_TYPE_2 = auto",
          "NUM_SLOTS_TYPE_2 = 1",
          "SLOT_TYPE_2_PARTITIONABLE = true");

  private Random random;
  private Simulation simulation;
  private final Map<Long, Long> ends = new HashMap<>();
  private final Map<Long, Long> promises = new HashMap<>();
  private final Set<String> slotNames = new HashSet<>();

  private void begin(long seed, List<String> knobs) throws InputException {
    random = new Random(seed);
    List<String> lines = new ArrayList<>(knobs);
    lines.addAll(random.nextBoolean() ? SLOTS : List.of());
    lines.add("BACKFILL_ORDER = " + (random.nextBoolean() ? "shortest" : "arrival"));
    simulation = new Simulation(lines.toArray(new String[0]));
    ends.clear();
    promises.clear();
    slotNames.clear();
  }

  @Property(tries = 25, seed = "20261225")
  void nothingIsAllocatedTwiceNoQuotaIsPassedAndEveryJobRuns(@ForAll long seed)
      throws InputException {
    begin(seed, COMMON);
    int accepted = 0;
    for (int i = 0; i < JOBS; i++) {
      List<Claim> running = List.copyOf(simulation.state.allocations().claims());
      boolean nested = !running.isEmpty() && random.nextInt(5) == 0;
      Origin origin =
          nested ? Node.inside(running.get(random.nextInt(running.size()))) : Origin.ANYWHERE;
      accepted += simulation.submit(randomJob(origin, !nested)) instanceof Decision.Refuse ? 0 : 1;
      advance(random.nextInt(25));
    }
    while (!ends.isEmpty()) {
      advance(50);
    }
    Allocations allocations = simulation.state.allocations();
    assertThat(slotNames).hasSize(accepted).hasSizeGreaterThan(JOBS / 3);
    assertThat(simulation.state.backlog().isEmpty()).isTrue();
    assertThat(allocations.quotaUsage().charged()).isEmpty();
    for (Offer offer : allocations.offersTo(Origin.ANYWHERE)) {
      assertThat(offer.free()).isEqualTo(offer.whole());
    }
  }

  @Property(tries = 25, seed = "20261226")
  void aBackfilledJobNeverDelaysAReservation(@ForAll long seed) throws InputException {
    begin(seed, COMMON.subList(0, COMMON.size() - 1));
    for (int i = 0; i < JOBS; i++) {
      simulation.submit(randomJob(Origin.ANYWHERE, true));
      advance(random.nextInt(25));
    }
    assertThat(promises).isNotEmpty();
  }

  /** The stream never ends, and no job in it has a limit. */
  @Property(tries = 25, seed = "20261227")
  void aReservationWaitsOnlyForTheJobsThatItMet(@ForAll long seed) throws InputException {
    begin(seed, COMMON.subList(0, 3));
    Map<Long, Long> bounds = new HashMap<>();
    for (int i = 0; i < JOBS; i++) {
      simulation.submit(
          simulation.job("u" + random.nextInt(3), Origin.ANYWHERE, size().toArray(new String[0])));
      advance(random.nextInt(25));
      simulation
          .state
          .reservedFor()
          .ifPresent(
              job -> {
                bounds.putIfAbsent(job, Collections.max(ends.values()));
                assertThat(simulation.now).isLessThan(bounds.get(job));
              });
    }
    assertThat(bounds).isNotEmpty();
  }

  private List<String> size() {
    return new ArrayList<>(
        List.of(
            "cpus=" + (1 + random.nextInt(1 + random.nextInt(14))),
            "memory=" + (1 + random.nextInt(1 + random.nextInt(4000))),
            "resource=port=" + random.nextInt(1 + random.nextInt(3))));
  }

  private Job randomJob(Origin origin, boolean mayNeedALicence) throws InputException {
    List<String> options = size();
    if (random.nextInt(5) > 0) {
      options.add("time=" + (1 + random.nextInt(100)));
    }
    if (random.nextBoolean()) {
      options.add("group=" + List.of("g", "g.x", "h").get(random.nextInt(3)));
    }
    if (mayNeedALicence && random.nextInt(6) == 0) {
      options.add("append=concurrency_limits = licence");
    }
    return simulation.job("u" + random.nextInt(3), origin, options.toArray(new String[0]));
  }

  /** Ends jobs in the order of their real run times, which the scheduler is not told. */
  private void advance(long seconds) {
    long until = simulation.now + seconds;
    check();
    for (Long next = nextToEnd(until); next != null; next = nextToEnd(until)) {
      simulation.now = Math.max(simulation.now, ends.remove(next));
      simulation.end(simulation.state.allocations().claimOf(next).job());
      check();
    }
    simulation.after(until - simulation.now);
    check();
  }

  /** A job outlasts those inside it. */
  private Long nextToEnd(long until) {
    Set<Origin> parents = new HashSet<>();
    simulation.state.allocations().claims().forEach(claim -> parents.add(claim.job().origin()));
    simulation.state.backlog().jobs().forEach(job -> parents.add(job.origin()));
    return ends.keySet().stream()
        .filter(job -> ends.get(job) <= until && !parents.contains(new Origin.InsideJob(job)))
        .min(Comparator.comparing((Long job) -> ends.get(job)).thenComparing(job -> job))
        .orElse(null);
  }

  private void check() {
    Allocations allocations = simulation.state.allocations();
    for (Claim claim : simulation.started) {
      long number = claim.job().number();
      long limit = JobAds.maxRuntimeSeconds(claim.job().ad()).orElse(100);
      ends.put(
          number,
          simulation.now + (random.nextBoolean() ? limit : 1 + random.nextInt((int) limit)));
      assertThat(slotNames.add(claim.isStatic() ? "job " + number : claim.slot())).isTrue();
    }
    simulation.started.clear();
    assertSiblingsDivideTheirParent(allocations);
    assertQuotasHold(allocations);
    if (simulation.state.ordering().maxWait() > 2000) {
      assertPromisesAreKept();
    }
  }

  private void assertPromisesAreKept() {
    OptionalLong at = new DecisionEvaluator(simulation.state, simulation.now).reservedStart();
    if (at.isPresent()) {
      long first =
          promises.computeIfAbsent(
              simulation.state.reservedFor().getAsLong(), job -> at.getAsLong());
      assertThat(at.getAsLong()).isLessThanOrEqualTo(first);
    }
    promises.forEach(
        (job, promised) ->
            assertThat(simulation.state.backlog().has(job) && simulation.now > promised)
                .as("job %s is late", job)
                .isFalse());
  }

  /** Counted from the claims, and not from QuotaUsage. */
  private static void assertQuotasHold(Allocations allocations) {
    Map<String, Long> used = new HashMap<>();
    for (Claim claim : allocations.claims()) {
      if (claim.depth() == 0 && !allocations.quotaUsage().quotas().groups().isEmpty()) {
        ClassAd ad = claim.job().ad();
        String group = Membership.groupOf(ad).orElse("-").substring(0, 1);
        Amounts amounts = claim.share().amounts();
        used.merge(group, group.equals("g") ? amounts.memoryMib() : amounts.cpus(), Long::sum);
        used.merge(JobAds.owner(ad), amounts.cpus(), Long::sum);
        used.merge("licence", ad.lookup("ConcurrencyLimits") == null ? 0L : 1L, Long::sum);
      }
    }
    Map.of("g", 4096, "h", 10, "u0", 14, "u1", 14, "u2", 14, "licence", 2)
        .forEach(
            (name, cap) ->
                assertThat(used.getOrDefault(name, 0L)).as(name).isLessThanOrEqualTo(cap));
  }

  private static void assertSiblingsDivideTheirParent(Allocations allocations) {
    Map<Object, Share> left = new HashMap<>();
    allocations.machine().partitions().forEach(slot -> left.put(slot.name(), slot.share()));
    allocations.claims().forEach(claim -> left.put(Node.inside(claim), claim.share()));
    for (Claim claim : allocations.claims()) {
      Object parent = claim.depth() == 0 ? claim.source() : claim.job().origin();
      Share free = left.get(parent);
      Share share = claim.share();
      assertThat(free.amounts().covers(share.amounts())).isTrue();
      assertThat(free.cpus().containsAll(share.cpus())).isTrue();
      assertThat(share.cpus().size()).isEqualTo(share.amounts().cpus());
      assertThat(share.idsOf("Port")).hasSize((int) share.amounts().get("Port"));
      assertThat(free.idsOf("Port").containsAll(share.idsOf("Port"))).isTrue();
      left.put(parent, free.minus(share));
    }
  }
}
