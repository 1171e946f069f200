package allot.core.schedule;

import allot.core.InputException;
import allot.core.job.JobAds;
import allot.core.job.Preemptible;
import allot.core.machine.Layout;
import allot.core.quota.Meter;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.submit.Durations;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * What administrators have set aside: a drain, and the bookings of {@code allot reserve}.
 *
 * @param lastId the highest that any booking has had
 */
public record Calendar(Optional<Drain> drain, List<Booking> bookings, long lastId) {
  public static final Calendar EMPTY = new Calendar(Optional.empty(), List.of(), 0);
  public static final int MAX_BOOKINGS = 100;

  public Calendar {
    bookings = List.copyOf(bookings);
  }

  public Calendar with(Optional<Drain> other) {
    return new Calendar(other, bookings, lastId);
  }

  /** Refuses a booking that the machine could not honour beside the others. */
  public Calendar with(Booking booking, Amounts capacity) throws InputException {
    if (bookings.size() >= MAX_BOOKINGS) {
      throw new InputException("there are " + MAX_BOOKINGS + " reservations already; cancel some");
    }
    for (Booking other : bookings) {
      if (!Collections.disjoint(other.cards(), booking.cards())
          && other.from() < booking.to()
          && booking.from() < other.to()) {
        throw new InputException(other.title() + " has some of those cards then; name others");
      }
    }
    List<Booking> all = new ArrayList<>(bookings);
    all.add(booking);
    for (Booking each : all) {
      Amounts left = capacity;
      for (Booking other : bookings) {
        left = other.holdsAt(each.from()) ? left.minus(other.amounts()) : left;
      }
      for (String resource : booking.amounts().names()) {
        if (booking.holdsAt(each.from()) && booking.amounts().get(resource) > left.get(resource)) {
          String cure =
              left.equals(capacity)
                  ? "; ask for less"
                  : " beside its other reservations then; see `allot reserve --list`";
          String asked = Quantities.phrase(resource, booking.amounts().get(resource));
          String available = Quantities.amount(resource, left.get(resource));
          throw new InputException(
              "cannot reserve " + asked + ": the machine has only " + available + cure);
        }
      }
    }
    return new Calendar(drain, all, Math.max(lastId, booking.id()));
  }

  public Calendar without(long id) {
    return new Calendar(drain, bookings.stream().filter(each -> each.id() != id).toList(), lastId);
  }

  /** Less the bookings that have run out, and a drain that has done its work. */
  public Calendar current(Allocations allocations, long now) {
    return bookings.isEmpty() && drain.isEmpty()
        ? this
        : unexpired(now).with(drain.filter(each -> !each.isOver(allocations, now)));
  }

  public Calendar unexpired(long now) {
    return new Calendar(drain, bookings.stream().filter(each -> each.to() > now).toList(), lastId);
  }

  /** Only the bookings that hold at this moment. */
  Calendar inForce(long now) {
    return new Calendar(
        Optional.empty(), bookings.stream().filter(each -> each.holdsAt(now)).toList(), 0);
  }

  /** What its bookings keep for others than this claim's owner. */
  Amounts keptFrom(Claim claim) {
    return bookings.stream()
        .filter(each -> !each.serves(claim))
        .map(Booking::amounts)
        .reduce(Amounts.NONE, Amounts::plus);
  }

  /** The next moment at which something begins or ends. */
  public OptionalLong nextChange(long now) {
    return LongStream.concat(
            drain.stream().flatMapToLong(each -> each.by().stream()),
            bookings.stream().flatMapToLong(each -> LongStream.of(each.from(), each.to())))
        .filter(moment -> moment > now)
        .min();
  }

  /** Why a job may not start with this claim, if it may not. */
  Optional<String> obstacle(Allocations allocations, Claim claim, long now) {
    Optional<String> draining = drain.flatMap(each -> each.obstacle(allocations, claim, now));
    if (draining.isPresent() || bookings.isEmpty()) {
      return draining;
    }
    List<Booking> inOrder = new ArrayList<>(bookings);
    inOrder.sort(Comparator.comparingLong(Booking::from));
    for (Booking booking : inOrder) {
      long moment = Math.max(now, booking.from());
      if (takesCardOf(booking, claim, allocations.machine().layout(), now)) {
        return Optional.of(taking(booking, moment, now));
      }
      if (booking.holdsAt(moment)
          && moment < EndTimes.of(claim)
          && crowds(allocations, allocations.with(claim), moment, now)) {
        for (Booking other : inOrder) {
          if (other.holdsAt(moment) && !other.serves(claim)) {
            return Optional.of(taking(other, moment, now));
          }
        }
      }
    }
    return Optional.empty();
  }

  /** Whether a job would have a card while a booking names it for somebody else. */
  boolean losesCardTo(Claim claim, Layout layout, long now) {
    return bookings.stream().anyMatch(each -> takesCardOf(each, claim, layout, now));
  }

  private static boolean takesCardOf(Booking booking, Claim claim, Layout layout, long now) {
    long moment = Math.max(now, booking.from());
    return booking.holdsAt(moment)
        && moment < EndTimes.of(claim)
        && booking.losesCardTo(claim, layout);
  }

  /** How many of a job's cards are named by its owner's bookings now. */
  long ownCardsIn(Claim claim, Layout layout, long now) {
    return bookings.stream()
        .filter(each -> each.holdsAt(now) && each.serves(claim))
        .mapToLong(each -> each.cardsHeldBy(claim, layout))
        .sum();
  }

  private static String taking(Booking booking, long moment, long now) {
    String when =
        moment > now
            ? " in " + Durations.format(moment - now) + unlessShorter(moment - now)
            : " for another " + Durations.format(booking.to() - now);
    return "it would take what " + booking.title() + " holds" + when;
  }

  /** Whether the claim lies wholly within what is being kept for its owner now. */
  boolean provides(Allocations allocations, Claim claim, long now) {
    return bookings.stream().anyMatch(each -> each.holdsAt(now) && each.serves(claim))
        && demand(allocations.with(claim), now, now).equals(demand(allocations, now, now));
  }

  /** Whether the running jobs, or what is offline, may leave a booking short when it begins. */
  public boolean isAtRisk(Booking booking, Allocations allocations, long now) {
    Layout layout = allocations.machine().layout();
    return !shortOf(booking, allocations, now).isEmpty()
        || !jobsInTheWay(booking, allocations, now).isEmpty()
        || layout.gpus().stream()
            .anyMatch(gpus -> !gpus.failedAmong(booking.cardsIn(layout)).isEmpty());
  }

  /** Others' jobs that may still hold its cards, or what it is short of, when it begins. */
  public List<String> jobsInTheWay(Booking booking, Allocations allocations, long now) {
    Allocations lasting = allocations;
    for (Claim claim : allocations.claims()) {
      // A preemptible job gives way to the holder's.
      lasting = Preemptible.is(claim.job()) ? lasting.without(claim.job().number()) : lasting;
    }
    List<String> lacking = shortOf(booking, lasting, now);
    List<String> jobs = new ArrayList<>();
    for (Claim claim : lasting.claims()) {
      long end = EndTimes.of(claim, allocations, now);
      if (claim.depth() == 0
          && !booking.serves(claim)
          && (booking.from() <= now || end > booking.from())
          && (booking.losesCardTo(claim, allocations.machine().layout())
              || lacking.stream().anyMatch(name -> claim.share().thousandthsOf(name) > 0))) {
        String left =
            end == EndTimes.NEVER ? "no time limit" : Durations.format(end - now) + " left";
        jobs.add(
            "job %s (%s, %s)"
                .formatted(claim.job().number(), JobAds.owner(claim.job().ad()), left));
      }
    }
    return jobs;
  }

  private List<String> shortOf(Booking booking, Allocations allocations, long now) {
    Amounts capacity = allocations.machine().capacity();
    return demand(allocations, Math.max(now, booking.from()), now).entrySet().stream()
        .filter(each -> each.getValue() > capacity.get(each.getKey()) * Meter.UNIT)
        .map(Map.Entry::getKey)
        .filter(resource -> booking.amounts().get(resource) > 0)
        .toList();
  }

  /** A booking that would be left short if a running job had this claim in place of its own. */
  Optional<Booking> crowdedBy(Allocations allocations, Claim changed, long now) {
    return bookings.stream()
        .filter(each -> each.to() > now)
        .filter(
            each ->
                crowds(allocations, allocations.amended(changed), Math.max(now, each.from()), now))
        .findFirst();
  }

  private boolean crowds(Allocations allocations, Allocations changed, long moment, long now) {
    Map<String, Long> before = demand(allocations, moment, now);
    Amounts capacity = allocations.machine().capacity();
    return demand(changed, moment, now).entrySet().stream()
        .anyMatch(
            after ->
                after.getValue() > before.getOrDefault(after.getKey(), 0L)
                    && after.getValue() > capacity.get(after.getKey()) * Meter.UNIT);
  }

  /** In thousandths: the bookings at a moment, and what jobs may then hold outside their own. */
  private Map<String, Long> demand(Allocations allocations, long moment, long now) {
    List<Booking> active = bookings.stream().filter(each -> each.holdsAt(moment)).toList();
    Map<String, Long> demand = new HashMap<>();
    for (String resource : allocations.machine().resources()) {
      long[] unused =
          active.stream().mapToLong(each -> each.amounts().get(resource) * Meter.UNIT).toArray();
      long sum = Arrays.stream(unused).sum();
      boolean booked = sum > 0;
      Set<String> divided = new HashSet<>();
      for (Claim claim : allocations.claims()) {
        if (claim.depth() == 0
            && (moment == now || EndTimes.of(claim, allocations, now) > moment)) {
          long outside = claim.share().thousandthsOf(resource);
          if (booked
              && outside % Meter.UNIT != 0
              && active.stream().noneMatch(each -> each.serves(claim))) {
            // A booking is of whole cards, so another user's fraction of one takes all of it.
            outside = divided.addAll(claim.share().idsOf(resource)) ? Meter.UNIT : 0;
          }
          for (int i = 0; i < unused.length; i++) {
            long drawn = active.get(i).serves(claim) ? Math.min(outside, unused[i]) : 0;
            unused[i] -= drawn;
            outside -= drawn;
          }
          sum += outside;
        }
      }
      demand.put(resource, sum);
    }
    return demand;
  }

  /** The end of a reason, for a wait that a time limit would avoid. */
  static String unlessShorter(long seconds) {
    String limit = "; a job with a time limit (-t) of at most " + Durations.format(seconds);
    return seconds <= 0 ? "" : limit + " may go first";
  }
}
