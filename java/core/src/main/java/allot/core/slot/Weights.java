package allot.core.slot;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.core.quota.Charges;
import allot.core.resource.Amounts;
import allot.core.resource.Share;
import java.util.List;

/** SLOT_WEIGHT, in thousandths. As in HTCondor, a negative or non-numeric one counts as 1. */
public final class Weights {
  private static final String ATTRIBUTE = "SlotWeight";

  private Weights() {}

  public static long of(ClassAd slot, long now) {
    double weight = Evaluator.attribute(ATTRIBUTE, slot, ClassAd.EMPTY, now).number().orElse(1);
    return Charges.thousandths(weight >= 0 ? weight : 1);
  }

  public static long of(Machine machine, Claim claim) {
    // The default needs no ad to be made.
    if (isCpus(machine.homeOf(claim))) {
      return claim.share().thousandthsOf(Amounts.CPUS);
    }
    return of(SlotAds.claimed(machine, claim).build(), claim.startedAt());
  }

  /** Whether every slot weighs its CPUs, which is the default. */
  public static boolean areCpus(Machine machine) {
    return machine.partitions().stream().allMatch(Weights::isCpus);
  }

  private static boolean isCpus(Partition slot) {
    return slot.spec().policy().slotWeight() instanceof Expr.Reference name
        && name.name().equalsIgnoreCase(Amounts.CPUS);
  }

  /** Every configured slot, empty. */
  static long ofWhole(Machine machine) {
    long total = 0;
    for (Partition slot : machine.partitions()) {
      total += of(machine, slot, slot.share());
    }
    return total;
  }

  /** Of a slot with these amounts. */
  public static long ofAmounts(Machine machine, Amounts amounts) {
    return of(machine, machine.partitions().get(0), Share.NONE.withAmounts(amounts));
  }

  private static long of(Machine machine, Partition slot, Share all) {
    Offer whole =
        new Offer(
            slot.name(),
            Offer.Kind.STATIC,
            slot,
            all,
            all,
            false,
            slot.name(),
            0,
            ReservedCards.NONE);
    return of(SlotAds.offered(machine, whole).build(), 0);
  }

  static boolean areTheSame(Machine one, Machine other) {
    return expressions(one).equals(expressions(other));
  }

  private static List<Expr> expressions(Machine machine) {
    return machine.partitions().stream().map(slot -> slot.spec().policy().slotWeight()).toList();
  }
}
