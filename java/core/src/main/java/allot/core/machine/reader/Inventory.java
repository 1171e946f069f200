package allot.core.machine.reader;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Sources;
import allot.core.config.Words;
import allot.core.knob.KnobName;
import allot.core.machine.AttributeLine;
import java.util.List;
import java.util.Optional;

/** What a MACHINE_RESOURCE_INVENTORY command printed. */
record Inventory(String tag, ClassAd ad) {
  private static final int MOST_COMPLAINTS = 3;

  static Inventory run(
      String tag, KnobName knob, String line, Knobs knobs, Sources sources, DetectedGpus detected)
      throws InputException {
    List<String> command = Words.arguments(line, knobs.place(knob));
    String program = command.isEmpty() ? "" : command.get(0);
    Optional<Sources.Output> output =
        program.isEmpty() ? Optional.empty() : sources.run(command, knobs.place(knob));
    if (output.isEmpty() && program.endsWith("condor_gpu_discovery")) {
      if (detected.isEmpty()) {
        knobs.warn(
            knob,
            Text.printable(program)
                + " is not installed and NVML shows no card, so none are offered; `allot doctor` checks the driver");
      }
      return detected.inventory(tag);
    }
    if (output.isEmpty()) {
      throw knobs.wrong(
          knob, "there is no program " + Text.quoted(program) + "; give its full path");
    }
    if (output.get().status() != 0) {
      knobs.warn(
          knob, knob + " ended with status " + output.get().status() + "; what it printed is used");
    }
    Inventory inventory = new Inventory(tag, parse(output.get().text(), knob, knobs));
    if (inventory.ad.lookup("Detected" + tag) == null) {
      knobs.warn(knob, knob + " printed no Detected" + tag + " = ... line, so there are none");
    }
    return inventory;
  }

  private static ClassAd parse(String output, KnobName knob, Knobs knobs) {
    ClassAd.Builder ad = ClassAd.builder();
    int complaints = 0;
    for (String line : output.lines().toList()) {
      try {
        AttributeLine.parse(line)
            .ifPresent(attribute -> ad.put(attribute.name(), attribute.expr()));
      } catch (InputException e) {
        if (complaints++ < MOST_COMPLAINTS) {
          knobs.warn(knob, "a line from " + knob + " is skipped: " + e.getMessage());
        }
      }
    }
    return ad.build();
  }

  /** An id's own ad is named after it, with {@code _} for what a name cannot hold. */
  ClassAd properties(String id) {
    return nested("Common").toBuilder().putAll(nested(id.replaceAll("\\W", "_"))).build();
  }

  private ClassAd nested(String name) {
    return ad.lookup(name) instanceof Expr.AdLiteral literal ? literal.ad() : ClassAd.EMPTY;
  }

  /** All but the nested ads, which belong to single devices. */
  ClassAd slotAttributes() {
    ClassAd.Builder plain = ClassAd.builder();
    for (ClassAd.Attribute attribute : ad.attributes()) {
      if (!(attribute.expr() instanceof Expr.AdLiteral)) {
        plain.put(attribute.name(), attribute.expr());
      }
    }
    return plain.build();
  }
}
