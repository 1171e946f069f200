package allot.core.quota;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import org.pcollections.TreePMap;

/**
 * Every meter's reading and cap, in thousandths.
 *
 * @param ownWeight the SLOT_WEIGHT of this whole machine
 * @param charged to the jobs that run here
 * @param leftovers memory that groups' ended jobs have left in tmpfs
 */
public record QuotaUsage(
    Quotas quotas,
    long ownWeight,
    TreePMap<Meter, Long> charged,
    Map<Meter, Long> leftovers,
    RemoteUsage remoteUsage) {

  private static final String LEFT_IN_TMPFS =
      " of that is files that ended jobs left in tmpfs, such as /dev/shm, and deleting them frees it";

  public static QuotaUsage empty(Quotas quotas, long ownWeight) {
    return new QuotaUsage(quotas, ownWeight, TreePMap.empty(), Map.of(), RemoteUsage.NONE);
  }

  public QuotaUsage under(Quotas others, long otherWeight) {
    return new QuotaUsage(others, otherWeight, charged, leftovers, remoteUsage);
  }

  public QuotaUsage beside(RemoteUsage pool) {
    return new QuotaUsage(quotas, ownWeight, charged, leftovers, pool);
  }

  public QuotaUsage withLeftovers(Map<Meter, Long> found) {
    return new QuotaUsage(quotas, ownWeight, charged, Map.copyOf(found), remoteUsage);
  }

  /** As if every job here had ended. */
  public QuotaUsage cleared() {
    return new QuotaUsage(quotas, ownWeight, TreePMap.empty(), leftovers, remoteUsage);
  }

  public QuotaUsage plus(Map<Meter, Long> charges) {
    return adding(charges, 1);
  }

  public QuotaUsage minus(Map<Meter, Long> charges) {
    return adding(charges, -1);
  }

  private QuotaUsage adding(Map<Meter, Long> charges, int sign) {
    TreePMap<Meter, Long> sums = charged;
    for (Map.Entry<Meter, Long> charge : charges.entrySet()) {
      long sum = here(charge.getKey()) + sign * charge.getValue();
      sums = sum == 0 ? sums.minus(charge.getKey()) : sums.plus(charge.getKey(), sum);
    }
    return new QuotaUsage(quotas, ownWeight, sums, leftovers, remoteUsage);
  }

  public long here(Meter meter) {
    return charged.getOrDefault(meter, 0L);
  }

  /** All that counts against the cap. */
  public long used(Meter meter) {
    return here(meter)
        + leftovers.getOrDefault(meter, 0L)
        + remoteUsage.charged().getOrDefault(meter, 0L);
  }

  private long promised(Meter meter) {
    return remoteUsage.promised().getOrDefault(meter, 0L);
  }

  public OptionalLong ownCapOf(Meter meter) {
    return quotas.capOf(meter, ownWeight + remoteUsage.weight());
  }

  /** Where the machines of a pool disagree, the lowest holds. */
  public OptionalLong capOf(Meter meter) {
    OptionalLong own = ownCapOf(meter);
    Long other = remoteUsage.capOf(meter);
    return other == null ? own : OptionalLong.of(Math.min(other, own.orElse(other)));
  }

  public boolean hasCaps() {
    return !quotas.isEmpty() || !remoteUsage.caps().isEmpty();
  }

  /** Whether a caller who is known only by uid could pass a cap that their name is under. */
  public boolean needsNames() {
    return quotas.goByAccount()
        || remoteUsage.caps().keySet().stream().anyMatch(meter -> meter.kind() == Meter.Kind.USER);
  }

  public OptionalLong quotaOf(Group group) {
    return quotas.quotaOf(group, ownWeight + remoteUsage.weight());
  }

  /** The caps on those of these meters that have one. */
  public SortedMap<Meter, Long> capsOn(Collection<Meter> meters) {
    SortedMap<Meter, Long> caps = new TreeMap<>();
    for (Meter meter : meters) {
      capOf(meter).ifPresent(cap -> caps.put(meter, cap));
    }
    return caps;
  }

  /** Whether the group, or one around it, has used up its quota and now runs on surplus. */
  public boolean isInSurplus(String name) {
    for (Group group : quotas.around(name)) {
      if (group.acceptsSurplus()
          && used(group.meter(Meter.WEIGHT)) >= quotaOf(group).orElse(Long.MAX_VALUE)) {
        return true;
      }
    }
    return false;
  }

  /** Why these charges could not be made even if no other job ran. */
  public Optional<String> whyNever(Map<Meter, Long> charges) {
    for (Map.Entry<Meter, Long> charge : charges.entrySet()) {
      Meter meter = charge.getKey();
      OptionalLong cap = capOf(meter);
      // A dynamic quota is a part of the pool, whose size is not known during an outage.
      boolean known = remoteUsage.outage() == null || !meter.resource().equals(Meter.WEIGHT);
      if (known && cap.isPresent() && charge.getValue() > cap.getAsLong()) {
        String where =
            cap.equals(ownCapOf(meter)) ? "" : " on another machine (`allot doctor` names it)";
        String needs = meter.format(charge.getValue()) + " under " + meter.title();
        return Optional.of(
            "it needs %s, which is only %s%s; ask for less, or have that raised"
                .formatted(needs, meter.format(cap.getAsLong()), where));
      }
    }
    return Optional.empty();
  }

  /** The first meter that cannot take its charge now. */
  public Optional<Meter> firstFull(Map<Meter, Long> charges) {
    for (Map.Entry<Meter, Long> charge : charges.entrySet()) {
      OptionalLong cap = capOf(charge.getKey());
      if (cap.isPresent()
          && (remoteUsage.outage() != null
              || used(charge.getKey()) + promised(charge.getKey()) + charge.getValue()
                  > cap.getAsLong())) {
        return Optional.of(charge.getKey());
      }
    }
    return Optional.empty();
  }

  /** Why these charges have to wait, if they do. */
  public Optional<String> whyNotNow(Map<Meter, Long> charges) {
    return firstFull(charges).map(meter -> describe(meter, charges.getOrDefault(meter, 0L)));
  }

  private String describe(Meter meter, long wanted) {
    if (remoteUsage.outage() != null) {
      boolean unknown = capOf(meter).orElse(0) == RemoteUsage.UNKNOWN_CAP;
      return (unknown ? "a quota may count" : meter.title() + " counts")
          + " across the pool, and "
          + remoteUsage.outage();
    }
    long left = leftovers.getOrDefault(meter, 0L);
    long away = remoteUsage.charged().getOrDefault(meter, 0L);
    String inUse = meter.format(used(meter)) + " of " + meter.format(capOf(meter).orElse(0));
    long ahead = promised(meter);
    return "needs %s under %s, which has %s in use"
            .formatted(meter.format(wanted), meter.title(), inUse)
        + (away == 0 ? "" : ", " + meter.format(away) + " of it on other machines")
        + (ahead == 0 ? "" : "; machines ahead in line wait for " + meter.format(ahead))
        + (left == 0 ? "" : "; " + meter.format(left) + LEFT_IN_TMPFS);
  }
}
