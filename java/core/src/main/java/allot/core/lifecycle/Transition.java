package allot.core.lifecycle;

import java.util.ArrayList;
import java.util.List;

/** A job's next attempt value, and the effects to carry out in order. */
public record Transition(Attempt attempt, List<Effect> effects) {
  static Transition to(Attempt attempt, Effect... effects) {
    return new Transition(attempt, List.of(effects));
  }

  Transition after(Effect... earlier) {
    return to(attempt, earlier).then(effects.toArray(new Effect[0]));
  }

  Transition then(Effect... later) {
    List<Effect> all = new ArrayList<>(effects);
    all.addAll(List.of(later));
    return new Transition(attempt, all);
  }
}
