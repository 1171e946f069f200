package allot.core.schedule;

import allot.classad.ClassAd;
import allot.classad.Value;
import allot.core.job.Job;
import allot.core.quota.Group;
import allot.core.quota.Meter;
import allot.core.quota.QuotaUsage;
import allot.core.resource.Amounts;
import allot.core.slot.Allocations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** The ads behind {@code allot quota} and {@code allot reserve --list}. */
public final class SharingAds {
  private SharingAds() {}

  /** An ad for each meter that has a cap or is in use, and for each user with recent use. */
  public static List<ClassAd> quotas(SchedulerState state, long now) {
    QuotaUsage quotaUsage = state.allocations().quotaUsage();
    RecentUse use = state.use().at(now, state.ordering().halfLife());
    SortedSet<Meter> meters = new TreeSet<>(quotaUsage.quotas().namedMeters());
    meters.addAll(quotaUsage.charged().keySet());
    meters.addAll(quotaUsage.leftovers().keySet());
    meters.addAll(quotaUsage.remoteUsage().charged().keySet());
    meters.addAll(quotaUsage.remoteUsage().caps().keySet());
    meters.addAll(quotaUsage.quotas().defaultMeters());
    Map<Meter, Long> held = new HashMap<>();
    Set<String> users = new TreeSet<>(use.users().keySet());
    DecisionEvaluator evaluator = new DecisionEvaluator(state, now);
    for (Backlog.Line line : state.backlog().lines()) {
      users.add(line.owner());
      Job job = line.oldest().job();
      evaluator.admission(job).prospects(job).stream()
          .findFirst()
          .flatMap(claim -> quotaUsage.firstFull(state.allocations().chargesFor(claim)))
          .ifPresent(full -> held.merge(full, (long) line.byAge().size(), Long::sum));
    }
    meters.addAll(held.keySet());
    users.forEach(user -> meters.add(new Meter(Meter.Kind.USER, user, Meter.WEIGHT)));
    List<ClassAd> ads = new ArrayList<>();
    for (Meter meter : meters) {
      ads.add(
          describe(meter, quotaUsage, use).put("JobsHeld", held.getOrDefault(meter, 0L)).build());
    }
    return ads;
  }

  private static ClassAd.Builder describe(Meter meter, QuotaUsage quotaUsage, RecentUse use) {
    ClassAd.Builder ad =
        ClassAd.builder()
            .put("MyType", "Quota")
            .put("Kind", meter.kind().name().toLowerCase(Locale.ROOT))
            .put("Name", meter.holder())
            .put("Resource", meter.resource())
            .put("Used", Meter.inUnits(quotaUsage.used(meter)))
            .put("UsedHere", Meter.inUnits(quotaUsage.here(meter)))
            .put(
                "UsedElsewhere",
                Meter.inUnits(quotaUsage.remoteUsage().charged().getOrDefault(meter, 0L)))
            .put("LeftInTmpfs", Meter.inUnits(quotaUsage.leftovers().getOrDefault(meter, 0L)));
    quotaUsage.capOf(meter).ifPresent(cap -> ad.put("Quota", Meter.inUnits(cap)));
    quotaUsage.ownCapOf(meter).ifPresent(cap -> ad.put("ConfiguredQuota", Meter.inUnits(cap)));
    if (meter.isDefault()) {
      ad.put("IsDefault", true);
    } else if (meter.resource().equals(Meter.WEIGHT) && meter.kind() == Meter.Kind.USER) {
      ad.put("RecentUse", use.of(meter.holder()).average());
    } else if (meter.resource().equals(Meter.WEIGHT)) {
      Group group = quotaUsage.quotas().groups().get(meter.holder());
      if (group != null && group.acceptsSurplus()) {
        ad.put("AcceptsSurplus", true);
        quotaUsage.quotaOf(group).ifPresent(quota -> ad.put("Quota", Meter.inUnits(quota)));
      }
    }
    return ad;
  }

  public static List<ClassAd> reservations(SchedulerState state, long now) {
    List<ClassAd> ads = new ArrayList<>();
    Allocations allocations = state.allocations();
    Calendar calendar = state.calendar();
    for (Booking booking : calendar.current(allocations, now).bookings()) {
      ClassAd.Builder ad =
          ClassAd.builder()
              .put("MyType", "Reservation")
              .put("Id", booking.id())
              .put(booking.forGroup() ? "Group" : "User", booking.holder())
              .put("From", booking.from())
              .put("To", booking.to())
              .put("Description", booking.contents())
              .put("Cards", Value.ofTexts(booking.cards()))
              .put("JobsInTheWay", Value.ofTexts(calendar.jobsInTheWay(booking, allocations, now)))
              .put("AtRisk", calendar.isAtRisk(booking, allocations, now));
      Amounts amounts = booking.amounts();
      amounts.names().forEach(name -> ad.put("Reserved" + name, amounts.get(name)));
      ads.add(ad.build());
    }
    return ads;
  }
}
