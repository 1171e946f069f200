package allot.core.schedule;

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
      matchers.add(Matcher.of(books.machine(), offer, now));
    }
  }

  public static Decision decide(Books books, Job job, long now) {
    return new Admission(books, job.origin(), now).decide(job);
  }

  public Decision decide(Job job) {
    Optional<Claim> claim = claimFor(job);
    return claim.isPresent() ? new Decision.Start(claim.get()) : whyNot(job);
  }

  /** The slot that the job can have now, if there is one. */
  public Optional<Claim> claimFor(Job job) {
    for (Matcher matcher : matchers) {
      Offer offer = matcher.offer();
      // Every job needs a CPU, so a full slot costs a long queue no evaluation.
      if (offer.free().amounts().cpus() > 0 && matcher.match(job.ad()) instanceof Outcome.Fit fit) {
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
    return slots.isEmpty() ? job.ad() : slots.get(0).size(job.ad()).ad();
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

  private Decision whyNot(Job job) {
    List<String> waits = new ArrayList<>();
    List<String> refusals = new ArrayList<>();
    for (Matcher matcher : distinctSlots()) {
      Matcher best = matcher.atBest();
      if (best.match(job.ad()) instanceof Obstacle never) {
        refusals.add(Reasons.forRefusing(never, best.offer(), origin, now));
      } else if (matcher.match(job.ad()) instanceof Obstacle obstacle) {
        waits.add(Reasons.forWaiting(obstacle, matcher.offer(), origin, now));
      }
    }
    if (!waits.isEmpty()) {
      return new Decision.Wait(joined(waits));
    }
    return new Decision.Refuse(
        refusals.isEmpty() ? "the slot that it was asked from has ended" : joined(refusals));
  }

  private static String joined(List<String> reasons) {
    int shown = Math.min(reasons.size(), MAX_SLOTS_IN_A_REASON);
    String more = reasons.size() > shown ? "; `allot explain` shows the other slots" : "";
    return String.join("; or ", reasons.subList(0, shown)) + more;
  }
}
