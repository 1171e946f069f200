package allot.core.machine.reader;

import allot.classad.Expr;
import allot.core.InputException;
import allot.core.Text;
import allot.core.knob.Knob;
import allot.core.knob.KnobName;
import allot.core.machine.SubmitRequirement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads SUBMIT_REQUIREMENT_NAMES, and the knobs of each name in it. */
final class SubmitRequirementKnobs {
  private static final Knob NAMES = Knob.SUBMIT_REQUIREMENT_NAMES;

  private SubmitRequirementKnobs() {}

  static List<SubmitRequirement> read(Knobs knobs) throws InputException {
    List<SubmitRequirement> requirements = new ArrayList<>();
    for (String name : knobs.list(NAMES).stream().distinct().toList()) {
      KnobName knob = Knob.SUBMIT_REQUIREMENT.with(name);
      Optional<Expr> test = knobs.expression(knob);
      Optional<Expr> reason = knobs.expression(Knob.SUBMIT_REQUIREMENT_REASON.with(name));
      boolean isWarning = knobs.truth(Knob.SUBMIT_REQUIREMENT_IS_WARNING.with(name));
      if (test.isPresent()) {
        requirements.add(new SubmitRequirement(name, test.get(), reason, isWarning));
      } else {
        knobs.warn(
            NAMES,
            "%s lists %s, which checks nothing; set %s, or remove the name"
                .formatted(NAMES, Text.quoted(name), Text.printable(knob.key())));
      }
    }
    return requirements;
  }
}
