package allot.core.slot;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Exprs;
import allot.classad.Value;
import allot.core.machine.Host;
import allot.core.machine.KnownAttributes;
import allot.core.machine.SlotPolicy;
import java.util.ArrayList;
import java.util.List;

/** Gives a slot the machine's attributes that it lacks, since a job could otherwise supply them. */
final class AbsentAttributes {
  private AbsentAttributes() {}

  /** No cards count as 0, as in HTCondor. What policy names and nobody measures is undefined. */
  static ClassAd addTo(ClassAd slot, SlotPolicy policy) {
    ClassAd.Builder ad = slot.toBuilder();
    for (String prefix : List.of("", "Total", "TotalSlot")) {
      if (slot.lookup(prefix + Host.GPUS) == null && slot.lookup("Total" + Host.GPUS) == null) {
        ad.put(prefix + Host.GPUS, 0L);
      }
    }
    List<Expr> expressions = new ArrayList<>(List.of(policy.preempt()));
    slot.attributes().forEach(attribute -> expressions.add(attribute.expr()));
    for (Expr expr : expressions) {
      for (Expr.Reference reference : Exprs.references(expr)) {
        String name = reference.name();
        if (slot.lookup(name) == null && KnownAttributes.isNeverAJobs(name)) {
          ad.put(name, Value.UNDEFINED);
        }
      }
    }
    return ad.build();
  }
}
