package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import java.util.List;
import java.util.Optional;

/** Every macro, once all the sources have been read. Names ignore letter case. */
public final class Configuration {
  private final MacroTable table;
  private final List<String> warnings;

  Configuration(MacroTable table, List<String> warnings) {
    this.table = table;
    this.warnings = List.copyOf(warnings);
  }

  /** What {@code condor_config_val -subsystem STARTD} prints; empty if the macro is undefined. */
  public Optional<String> value(String name) throws InputException {
    return Optional.ofNullable(new Expander(table()).value(name)).filter(text -> !text.isEmpty());
  }

  /** The assignment that counts for this name, even one that assigns nothing. */
  public Optional<Definition> definition(String name) {
    return Optional.ofNullable(table.peek(name));
  }

  /** In order of name. */
  public List<Definition> definitions() {
    return List.copyOf(table.definitions());
  }

  /** What was odd in the files themselves. */
  public List<String> warnings() {
    return warnings;
  }

  /** The same, with one more macro that was detected rather than written. */
  public Configuration withDetected(String name, long value) {
    MacroTable changed = table();
    changed.put(builtIn(name, Long.toString(value)));
    return new Configuration(changed, warnings);
  }

  static Definition builtIn(String name, String text) {
    RepairedValue repaired = new RepairedValue(text, List.of());
    return new Definition(name, text, repaired, Place.of("built in"), Definition.Origin.BUILT_IN);
  }

  /** A copy, since a table records the names that are looked up in it. */
  MacroTable table() {
    return table.copy();
  }
}
