package allot.core.machine.reader;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Exprs;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Configuration;
import allot.core.config.Definition;
import allot.core.config.NearMiss;
import allot.core.machine.Host;
import allot.core.machine.KnownAttributes;
import allot.core.machine.Layout;
import allot.core.machine.Settings;
import allot.core.machine.SlotSpec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds names in policy that the slot does not define. A name with no scope is then sought in the
 * job, so the job's owner chooses its value.
 */
final class BareNames {
  private static final int MOST_FINDINGS = 100;

  /** Names that were plainly meant to be the machine's. */
  final Set<String> mistakes = new LinkedHashSet<>();

  /** Names that may be meant for the job. */
  final Set<String> doubts = new LinkedHashSet<>();

  private final Configuration configuration;
  private final Layout layout;
  private final Settings settings;

  BareNames(Configuration configuration, Layout layout, Settings settings) {
    this.configuration = configuration;
    this.layout = layout;
    this.settings = settings;
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (SlotSpec slot : layout.slots()) {
      if (seen.add(slot.policy())) {
        follow(slot, "START", slot.policy().start());
        follow(slot, "PREEMPT", slot.policy().preempt());
        follow(slot, "MAXJOBRETIREMENTTIME", slot.policy().retirement());
        follow(slot, "SLOT_WEIGHT", slot.policy().slotWeight());
      }
    }
  }

  private void follow(SlotSpec slot, String knob, Expr policy) {
    ClassAd published = slot.policy().attributes();
    Set<String> visited = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    Deque<Expr> pending = new ArrayDeque<>(List.of(policy));
    while (!pending.isEmpty() && mistakes.size() + doubts.size() < MOST_FINDINGS) {
      for (Expr.Reference reference : Exprs.references(pending.pop())) {
        String name = reference.name();
        if (reference.scope() == Expr.Scope.TARGET
            || !visited.add(reference.scope() + name)
            || mistakes.size() + doubts.size() >= MOST_FINDINGS) {
          continue;
        }
        Expr value = published.lookup(name);
        if (value != null) {
          pending.push(value);
        } else if (knob.equals("START") && KnownAttributes.isOnlyWhileClaimed(name)) {
          mistakes.add(
              finding(slot, knob, reference)
                  + "; a slot has it only while a job runs there, so test what a STARTD_CRON script publishes instead");
        } else if (!KnownAttributes.isTheAgents(name)
            && !KnownAttributes.isAboutOneOf(layout.totals().with(Host.GPUS, 0).names(), name)) {
          judge(slot, knob, reference);
        }
      }
    }
  }

  private void judge(SlotSpec slot, String knob, Expr.Reference reference) {
    String name = Text.printable(reference.name());
    boolean bare = reference.scope() == Expr.Scope.NONE;
    String finding = finding(slot, knob, reference);
    boolean macro = configuration.definition(name).filter(Definition::isAssigned).isPresent();
    boolean settable =
        settings.isSettable(name)
            && !KnownAttributes.isAJobs(name)
            && !settings.settable().contains("*");
    if (macro) {
      mistakes.add(finding + "; add it to STARTD_ATTRS");
    } else if (settable) {
      mistakes.add(finding + "; give it a value and add it to STARTD_ATTRS");
    } else if (KnownAttributes.isOnlyHtcondors(name)) {
      mistakes.add(finding + "; allot does not measure it, but a STARTD_CRON script can");
    } else if (bare && !KnownAttributes.isAJobs(name)) {
      List<String> known = new ArrayList<>(slot.policy().attributes().names());
      known.addAll(layout.totals().names());
      String scope =
          "write TARGET.%s if it is the job's, or MY.%s if a script publishes it"
              .formatted(name, name);
      doubts.add(finding + "; " + NearMiss.suggestion(known, name).orElse(scope));
    }
  }

  private String finding(SlotSpec slot, String knob, Expr.Reference reference) {
    String effect =
        reference.scope() == Expr.Scope.NONE && !KnownAttributes.isNeverAJobs(reference.name())
            ? "a job could supply it"
            : "it is undefined";
    return "%s: %s uses %s, which the slot does not define, so %s"
        .formatted(place(slot, knob), knob, Text.printable(reference.name()), effect);
  }

  private Place place(SlotSpec slot, String knob) {
    return configuration
        .definition("SLOT" + slot.id() + "_" + knob)
        .or(() -> configuration.definition("SLOT_TYPE_" + slot.type() + "_" + knob))
        .or(() -> configuration.definition(knob))
        .map(Definition::place)
        .orElse(Place.of(knob));
  }
}
