package allot.core.htcondor;

import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.match.Matcher;
import allot.core.match.Obstacle;
import allot.core.resource.Amounts;
import allot.core.schedule.Admission;
import allot.core.schedule.DecisionEvaluator;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Claim;
import allot.core.slot.Offer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongPredicate;

/**
 * Finds the largest jobs that the scheduler would start now, by asking it. So the answer follows
 * every rule that the scheduler has: drains, reservations, quotas and backfill.
 */
public final class Headroom {
  /** After every job that waits. */
  private static final long NEWCOMER = Long.MAX_VALUE - 1;

  private static final int MAX_SLOTS = 4;
  private static final long STEPS = 500_000;

  /** Time limits are tried in steps of a tenth, so that the answer does not change each second. */
  private static final double LIMIT_STEP = 1.1;

  private static final int LIMIT_STEPS = 200;

  /** From an answer to the start of a job that relies on it. */
  private static final long MARGIN_SECONDS = 10;

  /** Jobs that need no more than this may start, if their time limit is within any given here. */
  public record Room(Amounts amounts, OptionalLong longestSeconds) {}

  /** An empty name stands for any that no rule mentions. */
  public record Submitter(String user, String group) {
    public static final Submitter ANYONE = new Submitter("", "");
  }

  private final SchedulerState state;
  private final DecisionEvaluator evaluator;
  private final Origin origin;
  private final long now;

  public Headroom(SchedulerState state, Origin origin, long now) {
    this.state = state;
    this.evaluator = new DecisionEvaluator(state, now);
    this.origin = origin;
    this.now = now;
  }

  /** The roomiest first. A job is carved from one slot, so slots are not added up. */
  public List<Room> roomsFor(Submitter who) {
    List<Room> rooms = new ArrayList<>();
    for (Amounts free : freeInSlots()) {
      Amounts anyLength = largest(who, free, OptionalLong.empty());
      if (anyLength.cpus() > 0) {
        rooms.add(new Room(anyLength, OptionalLong.empty()));
      }
      Amounts brief = anyLength.equals(free) ? free : largest(who, free, limit(0));
      brief.names().stream()
          .filter(resource -> brief.get(resource) > anyLength.get(resource))
          .findFirst()
          .map(resource -> least(free).with(resource, brief.get(resource)))
          .ifPresent(example -> rooms.add(new Room(brief, longest(who, example))));
    }
    return rooms;
  }

  /** Whether a like job could follow this one at once. */
  public boolean admitsSuccessor(Claim claim) {
    SchedulerState after = state.without(claim.job().number(), now);
    Job next = asNewcomer(claim.job());
    return new DecisionEvaluator(after, now).admits(next);
  }

  public boolean admits(Job job) {
    return evaluator.admits(asNewcomer(job));
  }

  /** Whether START is false in every slot, whatever the job. */
  public boolean isClosed() {
    return new Admission(state.allocations(), origin, now)
        .distinctSlots().stream().allMatch(this::isClosed);
  }

  private boolean isClosed(Matcher slot) {
    Offer offer = slot.offer();
    return offer.kind() != Offer.Kind.ENCLOSING
        && Evaluator.evaluate(
                offer.home().spec().policy().start(), slot.offeredAd(), ClassAd.EMPTY, now)
            .equals(Value.of(false));
  }

  private Job asNewcomer(Job job) {
    return new Job(NEWCOMER, job.ad().toBuilder().put("QDate", now).build(), origin);
  }

  private List<Amounts> freeInSlots() {
    return state.allocations().offersTo(origin).stream()
        .map(offer -> offer.free().amounts())
        .filter(free -> free.cpus() > 0 && free.memoryMib() > 0)
        .distinct()
        .sorted(
            Comparator.comparingLong(Amounts::cpus).thenComparing(Amounts::memoryMib).reversed())
        .limit(MAX_SLOTS)
        .toList();
  }

  private Amounts largest(Submitter who, Amounts free, OptionalLong limit) {
    Amounts least = least(free);
    if (admits(job(who, free, limit))) {
      return free;
    }
    Job smallest = job(who, least, limit);
    if (!admits(smallest)) {
      return dependsOnTheJob(smallest) ? free : Amounts.NONE;
    }
    Amounts largest = least;
    for (String resource : free.names()) {
      LongPredicate fits = amount -> admits(job(who, least.with(resource, amount), limit));
      largest = largest.with(resource, greatest(least.get(resource), free.get(resource), fits));
    }
    return largest;
  }

  /** A START that picks its jobs cannot be judged by an example, so the real job has to ask. */
  private boolean dependsOnTheJob(Job example) {
    Admission admission = evaluator.admission(example);
    return state.calendar().drain().isEmpty()
        && admission.distinctSlots().stream()
            .filter(slot -> !isClosed(slot))
            .anyMatch(
                slot ->
                    slot.match(example.ad(), new Allowance(STEPS, now)) instanceof Obstacle.Start);
  }

  private OptionalLong longest(Submitter who, Amounts amounts) {
    long step = greatest(0, LIMIT_STEPS, each -> admits(job(who, amounts, limit(each))));
    return OptionalLong.of(limit(step).orElseThrow() - MARGIN_SECONDS);
  }

  private static OptionalLong limit(long step) {
    return OptionalLong.of((long) Math.pow(LIMIT_STEP, (double) step) + MARGIN_SECONDS);
  }

  private static Amounts least(Amounts free) {
    return free.atMost(Amounts.of(1, 1, 0));
  }

  /** The greatest number in the range that passes, given that the lowest does. */
  private static long greatest(long lowest, long highest, LongPredicate test) {
    long low = lowest;
    for (long high = highest, next = highest; low < high; next = low + (high - low + 1) / 2) {
      if (test.test(next)) {
        low = next;
      } else {
        high = next - 1;
      }
    }
    return low;
  }

  private Job job(Submitter who, Amounts amounts, OptionalLong limit) {
    ClassAd.Builder request = StarterAds.exactly(amounts);
    OptionalLong byDefault = state.allocations().machine().settings().defaultMaxRuntimeSeconds();
    (limit.isPresent() ? limit : byDefault)
        .ifPresent(seconds -> request.put(JobAds.MAX_RUNTIME, seconds));
    if (!who.group().isEmpty()) {
      request.put("AcctGroup", who.group());
    }
    JobAds.Caller caller = new JobAds.Caller(who.user(), "", 0, List.of());
    return new Job(NEWCOMER, JobAds.submitted(request.build(), NEWCOMER, caller, now), origin);
  }
}
