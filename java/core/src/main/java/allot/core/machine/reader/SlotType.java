package allot.core.machine.reader;

import allot.classad.Expr;
import allot.core.knob.KnobName;
import java.util.Map;

/**
 * One SLOT_TYPE_n and the number of its slots.
 *
 * @param firstId of its slots, as HTCondor numbers them
 * @param knob the one to blame if they do not fit
 * @param shares by the resource's proper name
 * @param otherwise the share of each resource that is not listed
 * @param constraints by resource, which of its devices these slots may have
 */
record SlotType(
    int number,
    int firstId,
    KnobName knob,
    int count,
    boolean partitionable,
    Map<String, ShareSpec> shares,
    ShareSpec otherwise,
    Map<String, Expr> constraints) {

  ShareSpec share(String resource) {
    return shares.getOrDefault(resource, otherwise);
  }
}
