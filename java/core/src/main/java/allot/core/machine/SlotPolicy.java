package allot.core.machine;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.ByName;
import java.util.Map;

/**
 * The expressions that govern one slot and those carved from it.
 *
 * @param modifyRequest by resource name, in order of name; the job is MY and the slot TARGET
 * @param mustModify whether a request is refused, rather than tried as it was, if the modified one
 *     does not fit
 * @param attributes from STARTD_ATTRS and from inventories
 */
public record SlotPolicy(
    Expr start,
    Expr preempt,
    Expr retirement,
    Expr slotWeight,
    Map<String, Expr> modifyRequest,
    boolean mustModify,
    ClassAd attributes) {

  public SlotPolicy {
    modifyRequest = ByName.copyOf(modifyRequest);
  }
}
