package allot.core.machine.reader;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Words;
import allot.core.knob.Knob;
import allot.core.knob.KnobName;
import allot.core.machine.KnownAttributes;
import allot.core.machine.SlotPolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads each slot's policy. SLOTn_KNOB beats SLOT_TYPE_n_KNOB, which beats KNOB. */
final class Policies {
  static final int MOST_ATTRIBUTES = 2000;

  private final Knobs knobs;
  private final Set<String> resources;
  private final ClassAd inventoried;
  private final ClassAd platform;
  private final List<String> tuned;
  private final List<String> perSlot;
  private final Map<Integer, SlotPolicy> byType = new HashMap<>();

  /**
   * Takes what every slot has in common.
   *
   * @param tuned names given to {@code allot set}, to publish even if STARTD_ATTRS omits them
   */
  Policies(Knobs knobs, Set<String> resources, ClassAd inventoried, List<String> tuned)
      throws InputException {
    this.knobs = knobs;
    this.resources = resources;
    this.inventoried = inventoried;
    this.tuned = tuned;
    this.platform = PlatformAttributes.read(knobs);
    this.perSlot = knobs.suffixes("SLOT");
  }

  SlotPolicy of(int id, int type) throws InputException {
    String ofType = "SLOT_TYPE_" + type + "_";
    // Slot 1 always reads its own knobs, so that a misspelt SLOT1_ knob gets a suggestion.
    if (id == 1 || perSlot.stream().anyMatch(suffix -> suffix.startsWith(id + "_"))) {
      return read(List.of("SLOT" + id + "_", ofType, ""));
    }
    SlotPolicy shared = byType.get(type);
    if (shared == null) {
      shared = read(List.of(ofType, ""));
      byType.put(type, shared);
    }
    return shared;
  }

  private SlotPolicy read(List<String> prefixes) throws InputException {
    Map<String, Expr> modify = new HashMap<>();
    for (String resource : resources) {
      expression(prefixes, Knob.MODIFY_REQUEST.with(Words.upper(resource)))
          .ifPresent(expr -> modify.put(resource, expr));
    }
    KnobName start = effective(prefixes, Knob.START);
    return new SlotPolicy(
        knobs
            .expression(start)
            .orElseThrow(() -> knobs.wrong(start, "it is empty; write True to admit every job")),
        knobs.expressionOrDefault(effective(prefixes, Knob.PREEMPT)),
        retirement(prefixes),
        knobs.expressionOrDefault(effective(prefixes, Knob.SLOT_WEIGHT)),
        modify,
        knobs.truth(effective(prefixes, Knob.MUST_MODIFY_REQUEST_EXPRS)),
        attributes(prefixes));
  }

  /** An expression, as in HTCondor, or a time with its unit. */
  private Expr retirement(List<String> prefixes) throws InputException {
    KnobName knob = effective(prefixes, Knob.MAXJOBRETIREMENTTIME);
    return Knobs.hasUnit(knobs.verbatim(knob).orElse(""))
        ? Expr.of(Value.of(knobs.seconds(knob, 0)))
        : knobs.expressionOrDefault(knob);
  }

  private KnobName effective(List<String> prefixes, KnobName knob) throws InputException {
    for (String prefix : prefixes) {
      if (knobs.verbatim(knob.prefixed(prefix)).isPresent()) {
        return knob.prefixed(prefix);
      }
    }
    return knob;
  }

  private Optional<Expr> expression(List<String> prefixes, KnobName knob) throws InputException {
    return knobs.expression(effective(prefixes, knob));
  }

  private ClassAd attributes(List<String> prefixes) throws InputException {
    ClassAd.Builder ad = platform.toBuilder();
    for (ClassAd.Attribute attribute : inventoried.attributes()) {
      if (!isTaken(attribute.name())) {
        ad.put(attribute.name(), attribute.expr());
      }
    }
    List<KnobName> lists = new ArrayList<>(List.of(Knob.STARTD_EXPRS));
    prefixes.forEach(prefix -> lists.add(Knob.STARTD_ATTRS.prefixed(prefix)));
    for (KnobName list : lists) {
      List<String> names = knobs.list(list);
      if (names.size() > MOST_ATTRIBUTES) {
        throw knobs.wrong(list, "it lists more than " + MOST_ATTRIBUTES + " names; publish fewer");
      }
      knobs.charge(list, 8L * (names.size() + inventoried.size()));
      for (String name : names) {
        if (!ClassAd.isValidName(name)) {
          throw knobs.wrong(
              list,
              Text.quoted(name)
                  + " cannot name an attribute; list only names, and set each on its own line");
        }
        if (isTaken(name)) {
          knobs.warn(
              list, name + " is the agent's own attribute and keeps its value; use another name");
        } else if (platform.lookup(name) == null
            || knobs.isAssigned(effective(prefixes, Knob.MACRO.with(name)))) {
          expression(prefixes, Knob.MACRO.with(name)).ifPresent(expr -> ad.put(name, expr));
        }
      }
    }
    for (String name : tuned) {
      if (!isTaken(name) && ClassAd.isValidName(name)) {
        Optional<String> text = knobs.verbatim(effective(prefixes, Knob.MACRO.with(name)));
        text.flatMap(Knobs::tryParse).ifPresent(expr -> ad.put(name, expr));
      }
    }
    return ad.build();
  }

  private boolean isTaken(String name) {
    return KnownAttributes.isTheAgents(name) || KnownAttributes.isAboutOneOf(resources, name);
  }
}
