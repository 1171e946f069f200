package allot.core.schedule;

import allot.core.job.Job;
import allot.core.quota.Group;
import allot.core.quota.Meter;
import allot.core.quota.QuotaUsage;
import allot.core.quota.Quotas;
import allot.core.quota.RemoteUsage;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.slot.Allocations;
import allot.core.slot.ReservedCards;
import allot.core.slot.Weights;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What reservations give their holders besides room: particular cards, and a larger quota. */
public final class Entitlements {
  private static final int MOST_NAMED = 3;

  private Entitlements() {}

  /** The state under the reservations and the drain that are left now. */
  static SchedulerState updated(SchedulerState state, long now) {
    Calendar calendar = state.calendar().current(state.allocations(), now);
    Allocations allocations = at(now, state.allocations(), calendar);
    return (allocations.equals(state.allocations()) ? state : state.corrected(allocations))
        .with(calendar);
  }

  /** The allocations as the calendar has them at a moment. */
  static Allocations at(long moment, Allocations allocations, Calendar calendar) {
    List<ReservedCards.Entry> cards = new ArrayList<>(0);
    List<ReservedCards.Holder> holders = new ArrayList<>(0);
    Map<Meter, Long> reserved = new HashMap<>();
    for (Booking booking : calendar.bookings()) {
      if (booking.holdsAt(moment)
          && booking.amounts().names().stream()
              .anyMatch(name -> Quantities.isGpu(name) && booking.amounts().get(name) > 0)) {
        holders.add(booking.owner());
      }
      if (!booking.cards().isEmpty()) {
        List<String> ids = booking.cardsIn(allocations.machine().layout());
        cards.add(new ReservedCards.Entry(booking.owner(), ids, booking.from()));
      }
      for (String resource :
          booking.holdsAt(moment) ? booking.amounts().names() : Set.<String>of()) {
        if (raises(booking, resource, allocations)) {
          reserved.merge(
              booking.meter(resource), booking.amounts().get(resource) * Meter.UNIT, Long::sum);
        }
      }
    }
    return allocations.reserving(new ReservedCards(cards, holders), raised(allocations, reserved));
  }

  /** A pool's quotas are not one machine's to raise, and a group's memory is a kernel's limit. */
  private static boolean raises(Booking booking, String resource, Allocations allocations) {
    return allocations.quotaUsage().remoteUsage().equals(RemoteUsage.NONE)
        && !(booking.forGroup() && resource.equals(Amounts.MEMORY));
  }

  private static Quotas raised(Allocations allocations, Map<Meter, Long> reserved) {
    Quotas quotas = allocations.machine().settings().quotas();
    if (reserved.isEmpty()) {
      return quotas;
    }
    Map<Meter, Long> caps = new HashMap<>(quotas.caps());
    reserved.forEach(
        (meter, amount) -> {
          if (quotas.capOf(meter, 0).orElse(amount) < amount) {
            caps.put(meter, amount);
          }
        });
    return new Quotas(quotas.groups(), caps, quotas.userCaps(), quotas.defaultLimits());
  }

  /** A coming reservation under which a job that its quota refuses now would be accepted. */
  static Optional<Booking> awaitedBy(Job job, SchedulerState state, long now) {
    return state.calendar().bookings().stream()
        .filter(booking -> booking.from() > now && booking.owner().owns(job.ad()))
        .filter(
            booking -> {
              Allocations then = at(booking.from(), state.allocations(), state.calendar());
              return !(new Admission(then, job.origin(), now).decide(job)
                  instanceof Decision.Refuse);
            })
        .min(Comparator.comparingLong(Booking::from));
  }

  /** A sentence for each quota that is smaller than a reservation: whether it gives way. */
  public static List<String> quotaRemarks(Booking booking, Allocations allocations, long now) {
    QuotaUsage usage = at(now, allocations, Calendar.EMPTY).quotaUsage();
    Map<String, Long> needs = new LinkedHashMap<>();
    booking
        .amounts()
        .names()
        .forEach(name -> needs.put(name, booking.amounts().get(name) * Meter.UNIT));
    needs.put(Meter.WEIGHT, Weights.ofAmounts(allocations.machine(), booking.amounts()));
    List<String> remarks = new ArrayList<>();
    needs.forEach(
        (resource, need) -> {
          Meter own = booking.meter(resource);
          boolean raised = !resource.equals(Meter.WEIGHT) && raises(booking, resource, allocations);
          if (usage.capOf(own).orElse(need) < need) {
            remarks.add(
                sized(own, usage)
                    + (raised
                        ? " is raised to " + own.format(need) + " for as long"
                        : " is not raised, so its jobs cannot use all of that"));
          }
          others(booking, resource, usage.quotas()).stream()
              .filter(meter -> usage.capOf(meter).orElse(need) < need)
              .limit(MOST_NAMED)
              .forEach(
                  meter -> remarks.add(sized(meter, usage) + " still holds for the jobs under it"));
        });
    return remarks;
  }

  /** The meters besides the holder's own that its jobs may be charged to. */
  private static List<Meter> others(Booking booking, String resource, Quotas quotas) {
    Collection<Group> groups =
        booking.forGroup() ? quotas.around(booking.holder()) : quotas.groups().values();
    List<Meter> meters =
        new ArrayList<>(groups.stream().map(each -> each.meter(resource)).toList());
    if (booking.forGroup()) {
      meters.add(new Meter(Meter.Kind.USER, Meter.ANY, resource));
    }
    meters.remove(booking.meter(resource));
    return meters;
  }

  private static String sized(Meter meter, QuotaUsage usage) {
    return meter.title().replace("user " + Meter.ANY, "each user")
        + ", "
        + meter.format(usage.capOf(meter).orElse(0))
        + ",";
  }
}
