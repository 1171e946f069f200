package allot.core.machine.reader;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.InputException;
import allot.core.Text;
import allot.core.machine.CustomResource;
import allot.core.resource.Amounts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Divides each resource among the slots: stated shares first, then the rest among the others. */
final class Divider {
  private final Knobs knobs;

  /** Each slot's type, in order of slot id. */
  private final List<SlotType> slots = new ArrayList<>();

  private final Map<String, long[]> amounts = new HashMap<>();
  private final Map<String, List<List<String>>> ids = new HashMap<>();

  Divider(Knobs knobs, List<SlotType> types, Amounts totals, List<CustomResource> resources)
      throws InputException {
    this.knobs = knobs;
    types.forEach(type -> slots.addAll(Collections.nCopies(type.count(), type)));
    for (String resource : totals.names()) {
      amounts.put(resource, divide(resource, totals.get(resource)));
    }
    for (CustomResource resource : resources) {
      long[] counts = amounts.get(resource.name());
      if (counts != null && !(resource.ids().isEmpty() && resource.offline().isEmpty())) {
        ids.put(resource.name(), bind(resource, counts));
      }
    }
  }

  List<SlotType> slots() {
    return slots;
  }

  int id(int index) {
    SlotType type = slots.get(index);
    return type.firstId() + index - slots.indexOf(type);
  }

  Amounts amounts(int index) {
    Amounts result = Amounts.NONE;
    for (Map.Entry<String, long[]> resource : amounts.entrySet()) {
      result = result.with(resource.getKey(), resource.getValue()[index]);
    }
    return result;
  }

  Map<String, List<String>> ids(int index) {
    Map<String, List<String>> result = new HashMap<>();
    ids.forEach((resource, bySlot) -> result.put(resource, List.copyOf(bySlot.get(index))));
    return result;
  }

  private long[] divide(String resource, long total) throws InputException {
    boolean cpus = resource.equals(Amounts.CPUS);
    long least = cpus || resource.equals(Amounts.MEMORY) ? 1 : 0;
    long[] given = new long[slots.size()];
    List<Integer> automatic = new ArrayList<>();
    long left = total;
    for (int i = 0; i < given.length; i++) {
      ShareSpec share = slots.get(i).share(resource);
      BigDecimal exact;
      if (share instanceof ShareSpec.Fraction fraction) {
        exact = fraction.of(total);
      } else if (share instanceof ShareSpec.Absolute absolute) {
        exact = absolute.amount();
      } else {
        automatic.add(i);
        continue;
      }
      given[i] = Math.max(least, exact.longValue());
      if (given[i] > left) {
        throw doesNotFit(i, resource, given[i], left, total);
      }
      // As in HTCondor, a fraction of a CPU uses up the whole one.
      boolean splitsACpu = cpus && exact.compareTo(BigDecimal.valueOf(given[i])) > 0;
      left = Math.max(0, left - given[i] - (splitsACpu ? 1 : 0));
    }
    boolean standard = least == 1 || resource.equals(Amounts.DISK);
    for (int n = 0; n < automatic.size(); n++) {
      long each = left / automatic.size();
      if (each < least) {
        throw doesNotFit(automatic.get((int) left), resource, least, 0, total);
      }
      given[automatic.get(n)] = each + (!standard && n < left % automatic.size() ? 1 : 0);
    }
    return given;
  }

  private InputException doesNotFit(
      int index, String resource, long needed, long left, long total) {
    return knobs.wrong(
        slots.get(index).knob(),
        "slot%s needs %s, but the other slots leave %s of the machine's %s"
                .formatted(id(index), format(resource, needed), left, format(resource, total))
            + (resource.equals(Amounts.CPUS) ? " (a part of a CPU uses up a whole one)" : "")
            + "; ask for less, or for fewer slots");
  }

  private static String format(String resource, long amount) {
    return switch (resource) {
      case Amounts.MEMORY -> amount + " MiB of Memory";
      case Amounts.DISK -> amount + " KiB of Disk";
      default -> amount + " " + resource;
    };
  }

  /** Slots that want particular devices choose first; each takes the first free ids that suit. */
  private List<List<String>> bind(CustomResource resource, long[] counts) throws InputException {
    List<String> free = new ArrayList<>(resource.ids());
    List<List<String>> bound = new ArrayList<>(Collections.nCopies(counts.length, List.of()));
    for (boolean constrained : new boolean[] {true, false}) {
      for (int i = 0; i < counts.length; i++) {
        Expr constraint = slots.get(i).constraints().get(resource.name());
        if ((constraint != null) != constrained) {
          continue;
        }
        List<String> taken = new ArrayList<>();
        for (Iterator<String> next = free.iterator();
            next.hasNext() && taken.size() < counts[i]; ) {
          String id = next.next();
          if (constraint == null || suits(resource, id, constraint, slots.get(i))) {
            taken.add(id);
            next.remove();
          }
        }
        if (taken.size() < counts[i]) {
          String condition = Text.quoted(String.valueOf(constraint));
          throw knobs.wrong(
              slots.get(i).knob(),
              "slot%s needs %s %s with %s, but only %s such are free"
                      .formatted(id(i), counts[i], resource.name(), condition, taken.size())
                  + "; ask for fewer, or relax the condition");
        }
        bound.set(i, taken);
      }
    }
    return bound;
  }

  private boolean suits(CustomResource resource, String id, Expr constraint, SlotType type)
      throws InputException {
    knobs.charge(type.knob(), 64);
    ClassAd device = resource.properties(id).overlay().put("Id", id).build();
    return knobs.evaluate(constraint, device).isTrue();
  }
}
