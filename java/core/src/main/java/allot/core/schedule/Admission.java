package allot.core.schedule;

import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.match.Matcher;
import allot.core.match.Obstacle;
import allot.core.match.Outcome;
import allot.core.match.Reasons;
import allot.core.resource.Amounts;
import allot.core.slot.Books;
import allot.core.slot.Claim;
import allot.core.slot.Offer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Supplier;

/**
 * Decides, for callers in one place and at one moment, whether a job starts, waits or never can.
 */
public final class Admission {
  /** The tightest slot first, so that large ones stay free for large jobs. */
  private static final Comparator<Offer> TIGHTEST =
      Comparator.<Offer>comparingLong(offer -> offer.free().amounts().cpus())
          .thenComparingLong(offer -> offer.free().amounts().memoryMib());

  private static final Comparator<Matcher> LARGEST =
      Comparator.<Matcher>comparingLong(matcher -> -matcher.offer().whole().amounts().cpus())
          .thenComparingLong(matcher -> -matcher.offer().whole().amounts().memoryMib());

  /** One decision takes many evaluations, and no job may hold up the agent for long. */
  private static final long STEPS_FOR_A_JOB = 500_000;

  private static final long STEPS_FOR_A_SLOT = 20_000;

  private static final int MAX_SLOTS_IN_A_REASON = 3;

  private final List<Matcher> matchers = new ArrayList<>();
  private final Origin origin;
  private final long now;

  public Admission(Books books, Origin origin, long now) {
    this.origin = origin;
    this.now = now;
    List<Offer> offers = new ArrayList<>(books.offersTo(origin));
    offers.sort(TIGHTEST);
    for (Offer offer : offers) {
      matchers.add(Matcher.of(books.machine(), offer));
    }
  }

  public static Decision decide(Books books, Job job, long now) {
    return new Admission(books, job.origin(), now).decide(job);
  }

  public Decision decide(Job job) {
    Allowance steps = allowance();
    Optional<Claim> claim = claimFor(job, steps);
    return claim.isPresent() ? new Decision.Start(claim.get()) : whyNot(job, steps);
  }

  /** The slot that the job can have now, if there is one. */
  public Optional<Claim> claimFor(Job job) {
    return claimFor(job, allowance());
  }

  private Optional<Claim> claimFor(Job job, Allowance steps) {
    for (Matcher matcher : matchers) {
      Offer offer = matcher.offer();
      // Every job needs a CPU, so a full slot costs a long queue no evaluation.
      if (offer.free().amounts().cpus() > 0
          && matcher.match(job.ad(), steps) instanceof Outcome.Fit fit) {
        return Optional.of(
            new Claim(
                job.withAd(fit.sizing().ad()),
                offer.nextSlot(),
                offer.name(),
                offer.depth(),
                fit.share(),
                offer.cpusShared(),
                fit.sizing().defaultMemory() && offer.kind() != Offer.Kind.STATIC,
                now));
      }
    }
    return Optional.empty();
  }

  /** The job's ad with the amounts that it would be given by default, for showing. */
  public ClassAd sized(Job job) {
    List<Matcher> slots = distinctSlots();
    return slots.isEmpty() ? job.ad() : slots.get(0).size(job.ad(), allowance()).ad();
  }

  /** One slot of each kind, the largest first; of like static slots, a free one if there is any. */
  public List<Matcher> distinctSlots() {
    List<Matcher> distinct = new ArrayList<>();
    Set<List<Object>> kinds = new HashSet<>();
    List<Matcher> freeFirst = new ArrayList<>(matchers);
    freeFirst.sort(Comparator.comparing(matcher -> matcher.offer().free().amounts().cpus() == 0));
    for (Matcher matcher : freeFirst) {
      Offer offer = matcher.offer();
      Amounts size = offer.whole().amounts();
      if (offer.kind() != Offer.Kind.STATIC
          || kinds.add(List.of(offer.home().spec().type(), size, offer.whole().ids()))) {
        distinct.add(matcher);
      }
    }
    distinct.sort(LARGEST);
    return distinct;
  }

  private Decision whyNot(Job job, Allowance steps) {
    List<Supplier<String>> waits = new ArrayList<>();
    List<Supplier<String>> refusals = new ArrayList<>();
    for (Matcher matcher : distinctSlots()) {
      Matcher best = matcher.atBest();
      if (best.match(job.ad(), steps) instanceof Obstacle never) {
        refusals.add(() -> Reasons.forRefusing(never, best.offer(), origin, allowance()));
      } else if (matcher.match(job.ad(), steps) instanceof Obstacle obstacle) {
        waits.add(() -> Reasons.forWaiting(obstacle, matcher.offer(), origin, allowance()));
      }
    }
    if (steps.isSpent()) {
      return new Decision.Refuse(
          "its expressions and the policy's take more than "
              + stepsForOneJob()
              + " steps to evaluate; simplify its Requirements and requests");
    }
    if (!waits.isEmpty()) {
      return new Decision.Wait(joined(waits));
    }
    return new Decision.Refuse(
        refusals.isEmpty() ? "the slot that it was asked from has ended" : joined(refusals));
  }

  private static String joined(List<Supplier<String>> reasons) {
    StringJoiner text = new StringJoiner("; or ");
    reasons.stream().limit(MAX_SLOTS_IN_A_REASON).forEach(reason -> text.add(reason.get()));
    return reasons.size() > MAX_SLOTS_IN_A_REASON
        ? text + "; `allot explain` shows the other slots"
        : text.toString();
  }

  private Allowance allowance() {
    return new Allowance(stepsForOneJob(), now);
  }

  private long stepsForOneJob() {
    return STEPS_FOR_A_JOB + STEPS_FOR_A_SLOT * matchers.size();
  }
}
