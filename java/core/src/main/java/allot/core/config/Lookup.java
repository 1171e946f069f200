package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Look-ups in one configuration that share a step budget, and record the names they read. */
public final class Lookup {
  private final MacroTable table;
  private final Expander verbatim;
  private final Expander repairing;
  private final Set<String> warnings = new LinkedHashSet<>();

  public Lookup(Configuration configuration) {
    table = configuration.table();
    verbatim = new Expander(table);
    repairing = new Expander(new RepairedMacros());
  }

  /** The value as HTCondor expands it; empty if undefined. */
  public Optional<Line> verbatim(String name) throws InputException {
    return line(name, verbatim.value(name));
  }

  /** The value with slips put right (see {@link RepairedValue}), each of which leaves a warning. */
  public Optional<Line> repaired(String name) throws InputException {
    return line(name, repairing.value(name));
  }

  /** For a text whose macros belong to another reader. */
  public Optional<Definition> unexpanded(String name) {
    return Optional.ofNullable(table.consult(name));
  }

  private Optional<Line> line(String name, @Nullable String value) {
    Definition definition = table.peek(name);
    String text = value == null ? "" : Words.trim(value);
    return definition == null || text.isEmpty()
        ? Optional.empty()
        : Optional.of(new Line(text, definition.place()));
  }

  /** Every name that was asked for, directly or through another macro, in upper case. */
  public Set<String> consulted() {
    return table.consulted();
  }

  public void warn(Place place, String message) {
    warnings.add(place + ": " + message);
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  private final class RepairedMacros implements Macros {
    @Override
    public @Nullable Line find(String name) throws InputException {
      Definition definition = table.consult(name);
      if (definition == null) {
        return null;
      }
      for (RepairedValue.Slip slip : definition.repaired().slips()) {
        String macro = slip.macro();
        if (macro != null && table.peek(macro) == null) {
          throw new InputException(
              slip.place(),
              "$%s means nothing here; write $(%s) for a macro that is set,".formatted(macro, macro)
                  + " or $ENV(%s) for an environment variable".formatted(macro));
        }
        warn(slip.place(), slip.warning());
      }
      return new Line(definition.repaired().text(), definition.place());
    }

    @Override
    public @Nullable String environment(String name, Place place) {
      return table.environment(name, place);
    }

    @Override
    public long seed(Place place) {
      return table.seed(place);
    }

    @Override
    public long nowSeconds() {
      return table.nowSeconds();
    }
  }
}
