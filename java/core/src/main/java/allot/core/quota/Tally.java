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
public record Tally(
    Quotas quotas,
    long ownWeight,
    TreePMap<Meter, Long> charged,
    Map<Meter, Long> leftovers,
    Elsewhere elsewhere) {

  public static Tally empty(Quotas quotas, long ownWeight) {
    return new Tally(quotas, ownWeight, TreePMap.empty(), Map.of(), Elsewhere.NOWHERE);
  }

  public Tally under(Quotas others, long otherWeight) {
    return new Tally(others, otherWeight, charged, leftovers, elsewhere);
  }

  public Tally beside(Elsewhere pool) {
    return new Tally(quotas, ownWeight, charged, leftovers, pool);
  }

  public Tally withLeftovers(Map<Meter, Long> found) {
    return new Tally(quotas, ownWeight, charged, Map.copyOf(found), elsewhere);
  }

  /** As if every job here had ended. */
  public Tally cleared() {
    return new Tally(quotas, ownWeight, TreePMap.empty(), leftovers, elsewhere);
  }

  public Tally plus(Map<Meter, Long> charges) {
    return adding(charges, 1);
  }

  public Tally minus(Map<Meter, Long> charges) {
    return adding(charges, -1);
  }

  private Tally adding(Map<Meter, Long> charges, int sign) {
    TreePMap<Meter, Long> sums = charged;
    for (Map.Entry<Meter, Long> charge : charges.entrySet()) {
      long sum = here(charge.getKey()) + sign * charge.getValue();
      sums = sum == 0 ? sums.minus(charge.getKey()) : sums.plus(charge.getKey(), sum);
    }
    return new Tally(quotas, ownWeight, sums, leftovers, elsewhere);
  }

  public long here(Meter meter) {
    return charged.getOrDefault(meter, 0L);
  }

  /** All that counts against the cap. */
  public long used(Meter meter) {
    return here(meter)
        + leftovers.getOrDefault(meter, 0L)
        + elsewhere.charged().getOrDefault(meter, 0L);
  }

  private long promised(Meter meter) {
    return elsewhere.promised().getOrDefault(meter, 0L);
  }

  public OptionalLong ownCapOf(Meter meter) {
    return quotas.capOf(meter, ownWeight + elsewhere.weight());
  }

  /** Where the machines of a pool disagree, the lowest holds. */
  public OptionalLong capOf(Meter meter) {
    OptionalLong own = ownCapOf(meter);
    Long other = elsewhere.capOf(meter);
    return other == null ? own : OptionalLong.of(Math.min(other, own.orElse(other)));
  }

  public boolean hasCaps() {
    return !quotas.isEmpty() || !elsewhere.caps().isEmpty();
  }

  /** Whether a caller who is known only by uid could pass a cap that their name is under. */
  public boolean needsNames() {
    return quotas.goByAccount()
        || elsewhere.caps().keySet().stream().anyMatch(meter -> meter.kind() == Meter.Kind.USER);
  }

  public OptionalLong quotaOf(Group group) {
    return quotas.quotaOf(group, ownWeight + elsewhere.weight());
  }

  /** The caps on those of these meters that have one. */
  public SortedMap<Meter, Long> capsOn(Collection<Meter> meters) {
    SortedMap<Meter, Long> caps = new TreeMap<>();
    for (Meter meter : meters) {
      capOf(meter).ifPresent(cap -> caps.put(meter, cap));
    }
    return caps;
  }

  /** Whether the group, or one around it, has had its quota and now lives on others' surplus. */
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
      boolean known = elsewhere.outage() == null || !meter.resource().equals(Meter.WEIGHT);
      if (known && cap.isPresent() && charge.getValue() > cap.getAsLong()) {
        return Optional.of(
            "it needs %s under %s, which is only %s%s; ask for less, or have that raised"
                .formatted(
                    meter.format(charge.getValue()),
                    meter.title(),
                    meter.format(cap.getAsLong()),
                    cap.equals(ownCapOf(meter))
                        ? ""
                        : " on another machine (`allot doctor` names it)"));
      }
    }
    return Optional.empty();
  }

  /** The first meter that cannot take its charge now. */
  public Optional<Meter> firstFull(Map<Meter, Long> charges) {
    for (Map.Entry<Meter, Long> charge : charges.entrySet()) {
      OptionalLong cap = capOf(charge.getKey());
      if (cap.isPresent()
          && (elsewhere.outage() != null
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
    if (elsewhere.outage() != null) {
      boolean unknown = capOf(meter).orElse(0) == Elsewhere.UNKNOWN_CAP;
      return (unknown ? "a quota may count" : meter.title() + " counts")
          + " across the pool, and "
          + elsewhere.outage();
    }
    long left = leftovers.getOrDefault(meter, 0L);
    long away = elsewhere.charged().getOrDefault(meter, 0L);
    return "needs %s under %s, which has %s of %s in use"
            .formatted(
                meter.format(wanted),
                meter.title(),
                meter.format(used(meter)),
                meter.format(capOf(meter).orElse(0)))
        + (away == 0 ? "" : ", " + meter.format(away) + " of it on other machines")
        + (promised(meter) == 0
            ? ""
            : "; machines ahead in line wait for " + meter.format(promised(meter)))
        + (left == 0
            ? ""
            : "; "
                + meter.format(left)
                + " of that is files that ended jobs left in tmpfs, such as"
                + " /dev/shm, and deleting them frees it");
  }
}
