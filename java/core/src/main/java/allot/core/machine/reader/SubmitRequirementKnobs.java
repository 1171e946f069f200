package allot.core.machine.reader;

import allot.classad.Expr;
import allot.core.InputException;
import allot.core.Text;
import allot.core.machine.SubmitRequirement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads SUBMIT_REQUIREMENT_NAMES, and the knobs of each name in it. */
final class SubmitRequirementKnobs {
  private static final String NAMES = "SUBMIT_REQUIREMENT_NAMES";

  private SubmitRequirementKnobs() {}

  static List<SubmitRequirement> read(Knobs knobs) throws InputException {
    List<SubmitRequirement> requirements = new ArrayList<>();
    for (String name : knobs.list(NAMES).stream().distinct().toList()) {
      String knob = "SUBMIT_REQUIREMENT_" + name;
      Optional<Expr> test = knobs.expression(knob);
      Optional<Expr> reason = knobs.expression(knob + "_REASON");
      boolean isWarning = knobs.truth(knob + "_IS_WARNING", false);
      if (test.isPresent()) {
        requirements.add(new SubmitRequirement(name, test.get(), reason, isWarning));
      } else {
        knobs.warn(
            NAMES,
            "%s lists %s, which checks nothing; set %s, or remove the name"
                .formatted(NAMES, Text.quoted(name), Text.printable(knob)));
      }
    }
    return requirements;
  }
}
