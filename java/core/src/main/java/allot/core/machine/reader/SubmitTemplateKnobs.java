package allot.core.machine.reader;

import allot.core.InputException;
import allot.core.config.Definition;
import allot.core.knob.Knob;
import allot.core.knob.KnobName;
import allot.core.submit.SubmitTemplates;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code SUBMIT_TEMPLATE_NAMES} and the templates that it lists. */
final class SubmitTemplateKnobs {
  private static final Knob NAMES = Knob.SUBMIT_TEMPLATE_NAMES;
  private static final Pattern MACRO =
      Pattern.compile("(?<!\\$)\\$\\(([A-Za-z_][\\w.]*+)(?::[^()]*+)?\\)");

  private SubmitTemplateKnobs() {}

  static SubmitTemplates read(Knobs knobs) throws InputException {
    Map<String, String> texts = new HashMap<>();
    for (String name : knobs.list(NAMES)) {
      KnobName knob = Knob.SUBMIT_TEMPLATE.with(name);
      Definition template =
          knobs
              .lookup
              .unexpanded(knob.key())
              .orElseThrow(
                  () -> knobs.wrong(NAMES, knob + " is not set; set it, or remove its name"));
      // A macro that the configuration does not set is left for the submit file.
      StringBuilder text = new StringBuilder();
      Matcher macro = MACRO.matcher(template.text());
      while (macro.find()) {
        Optional<String> value = knobs.verbatim(Knob.MACRO.with(macro.group(1)));
        knobs.charge(knob, value.orElse("").length());
        macro.appendReplacement(text, Matcher.quoteReplacement(value.orElse(macro.group())));
      }
      texts.put(name, macro.appendTail(text).toString());
    }
    return new SubmitTemplates(texts);
  }
}
