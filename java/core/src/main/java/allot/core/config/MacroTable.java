package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The macros by name, as the startd sees them. It remembers which names were asked for. */
final class MacroTable implements Macros {
  private static final String SUBSYSTEM = "STARTD.";

  private final Map<String, Definition> definitions;
  private final Set<String> consulted;
  private final Context context;

  MacroTable(Context context) {
    this(new TreeMap<>(), new HashSet<>(), context);
  }

  private MacroTable(Map<String, Definition> definitions, Set<String> consulted, Context context) {
    this.definitions = definitions;
    this.consulted = consulted;
    this.context = context;
  }

  MacroTable copy() {
    return new MacroTable(new TreeMap<>(definitions), new HashSet<>(consulted), context);
  }

  static String withoutSubsystem(String name) {
    return Words.startsWithIgnoreCase(name, SUBSYSTEM) ? name.substring(SUBSYSTEM.length()) : name;
  }

  /** {@code STARTD.NAME} beats {@code NAME}. */
  @Nullable Definition peek(String name) {
    String key = Words.upper(name);
    Definition specific = definitions.get(SUBSYSTEM + key);
    return specific == null ? definitions.get(key) : specific;
  }

  @Nullable Definition consult(String name) {
    consulted.add(Words.upper(withoutSubsystem(name)));
    return peek(name);
  }

  Set<String> consulted() {
    return Set.copyOf(consulted);
  }

  Collection<Definition> definitions() {
    return definitions.values();
  }

  void put(Definition definition) {
    definitions.put(Words.upper(definition.name()), definition);
  }

  /** Assigns a macro. Only its references to itself are expanded now. */
  void assign(String name, Line value, Definition.Origin origin, Expander budget)
      throws InputException {
    Place place = value.place();
    RepairedValue own = RepairedValue.of(value.text(), place);
    String text = value.text();
    String meant = own.text();
    // In STARTD.X, both $(STARTD.X) and $(X) are references to itself.
    for (String self : new TreeSet<>(List.of(name, withoutSubsystem(name)))) {
      Definition old = peek(self);
      text = budget.withEarlierValue(self, new Line(text, place), old == null ? "" : old.text());
      meant =
          budget.withEarlierValue(
              self, new Line(meant, place), old == null ? "" : old.repaired().text());
    }
    RepairedValue repaired = new RepairedValue(meant.equals(text) ? text : meant, own.slips());
    Definition earlier = peek(withoutSubsystem(name));
    if (earlier != null && !meant.equals(own.text())) {
      for (RepairedValue.Slip slip : earlier.repaired().slips()) {
        repaired = repaired.with(slip);
      }
    }
    put(new Definition(name, text, repaired, place, origin));
  }

  @Override
  public @Nullable Line find(String name) {
    Definition definition = consult(name);
    return definition == null ? null : new Line(definition.text(), definition.place());
  }

  @Override
  public @Nullable String environment(String name, Place place) {
    return context.environment().get(name);
  }

  @Override
  public long seed(Place place) {
    return context.seed();
  }

  @Override
  public long nowSeconds() {
    return context.nowSeconds();
  }
}
