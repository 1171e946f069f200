package allot.cli;

import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Configuration;
import allot.core.config.Definition;
import allot.core.config.Line;
import allot.core.config.Lookup;
import allot.core.knob.Knob;
import allot.core.machine.Setup;
import allot.core.machine.SlotSpec;
import allot.core.machine.reader.ConfigReview;
import allot.core.resource.Amounts;
import allot.core.submit.Sizes;
import java.io.PrintWriter;
import java.util.List;

/** The text of {@code allot config --check} and {@code --dump}. */
final class ConfigReport {
  private ConfigReport() {}

  static void check(String source, Setup setup, PrintWriter out) {
    List<SlotSpec> slots = setup.layout().slots();
    String count = slots.size() + (slots.size() == 1 ? " slot:" : " slots:");
    out.println(Text.printable(source) + " loads, with " + count);
    for (int first = 0, next = 1; first < slots.size(); next++) {
      String description = describe(slots.get(first));
      if (next == slots.size() || !describe(slots.get(next)).equals(description)) {
        String last = next - first > 1 ? " to slot" + next : "";
        out.println("  slot" + (first + 1) + last + ": " + description);
        first = next;
      }
    }
    ConfigReview review = ConfigReview.of(setup);
    review.warnings().forEach(warning -> out.println("warning: " + Text.printable(warning)));
    review.ignored().forEach(knob -> out.println("ignored: " + Text.printable(knob)));
  }

  private static String describe(SlotSpec slot) {
    Amounts amounts = slot.amounts();
    StringBuilder text = new StringBuilder(slot.partitionable() ? "partitionable" : "static");
    text.append(", Cpus ").append(amounts.cpus());
    text.append(", Memory ").append(Sizes.formatMib(amounts.memoryMib()));
    for (String resource : amounts.names()) {
      if (!List.of(Amounts.CPUS, Amounts.MEMORY, Amounts.DISK).contains(resource)) {
        List<String> ids = slot.ids().getOrDefault(resource, List.of());
        text.append(", ").append(resource).append(' ').append(amounts.get(resource));
        text.append(ids.isEmpty() ? "" : " (" + Text.printable(String.join(", ", ids)) + ")");
      }
    }
    return text.toString();
  }

  /** As a comment and the line that would set the default. */
  static void describe(Knob knob, PrintWriter out) {
    out.println("# " + knob.meaning());
    out.println((knob + " = " + knob.defaultValue()).strip());
    out.println();
  }

  /** In the language itself, expanded, with the place of each assignment in a comment above it. */
  static void dump(Configuration configuration, PrintWriter out) throws InputException {
    Lookup lookup = new Lookup(configuration);
    for (Definition definition : configuration.definitions()) {
      if (!configuration.definition(definition.name()).orElseThrow().equals(definition)) {
        continue; // STARTD.NAME hides it
      }
      if (definition.origin() != Definition.Origin.BUILT_IN) {
        out.println("# " + Text.printable(definition.place().toString()));
      }
      String value = lookup.verbatim(definition.name()).map(Line::text).orElse("");
      if (value.contains("\n")) {
        String tag = "end";
        while (value.contains("@" + tag)) {
          tag += "_";
        }
        out.println(definition.name() + " @=" + tag + "\n" + value + "\n@" + tag);
      } else {
        out.println((definition.name() + " = " + value).strip());
      }
    }
  }
}
