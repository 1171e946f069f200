package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import allot.core.config.Line;
import allot.core.config.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The assignments in force at some line of a submit description. Any of them can serve as a macro;
 * the ones that a reader takes are its commands.
 */
final class Description {
  /** An assignment, with its macros unexpanded, and what has become of it. */
  static final class Assignment {
    final Command written;
    boolean taken;
    boolean usedAsMacro;
    boolean beforeQueue;

    /** Another spelling of the same command, which was taken instead. */
    @Nullable String hiddenBy;

    Assignment(Command written) {
      this.written = written;
    }
  }

  private final Map<String, Assignment> assignments = new LinkedHashMap<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private final List<Command> taken = new ArrayList<>();
  private final SubmitMacros macros;
  private int takenCharacters;

  Description(String file, long cluster, SubmitEnvironment environment) {
    macros = new SubmitMacros(this, file, cluster, environment);
  }

  SubmitMacros macros() {
    return macros;
  }

  void assign(String name, String value, Place place) throws InputException {
    Assignment earlier = find(name);
    String old = earlier == null ? "" : earlier.written.value();
    String resolved =
        macros.expander().withEarlierValue(canonical(name), new Line(value, place), old);
    assignments.put(key(name), new Assignment(new Command(name, resolved, place)));
    if (assignments.size() > SubmitLimits.MAX_NAMES) {
      throw place.error(
          "a description may set at most " + SubmitLimits.MAX_NAMES + " different names");
    }
  }

  @Nullable Assignment find(String name) {
    return assignments.get(key(name));
  }

  Collection<Assignment> assignments() {
    return assignments.values();
  }

  /** The names that start so, in the order in which they were first set; {@code +A} is MY.A. */
  List<String> namesWithPrefix(String prefix) {
    return assignments.values().stream()
        .map(assignment -> canonical(assignment.written.name()))
        .filter(name -> Words.startsWithIgnoreCase(name, prefix))
        .toList();
  }

  /** The first of a command's spellings that is set, expanded; null if none is, or it is empty. */
  @Nullable Command take(String... spellings) throws InputException {
    Command command = null;
    for (String spelling : spellings) {
      Assignment assignment = find(spelling);
      if (assignment != null && command != null) {
        // A command and its attribute may be one name, as requirements and Requirements are.
        if (!key(spelling).equals(key(command.name()))) {
          assignment.hiddenBy = command.name();
        }
      } else if (assignment != null || macros.isQueueVariable(spelling)) {
        command = takeEvenIfEmpty(spelling);
      }
    }
    return command == null || command.value().isEmpty() ? null : command;
  }

  /** The name must be set, by an assignment or as a variable of the queue statement. */
  Command takeEvenIfEmpty(String name) throws InputException {
    Assignment assignment = find(name);
    Command command = macros.expanded(name);
    if (assignment != null) {
      assignment.taken = true;
    }
    taken.add(command);
    takenCharacters += command.length();
    if (takenCharacters > SubmitLimits.MAX_AD_CHARACTERS) {
      throw command.error(
          "the job's commands come to more than "
              + SubmitLimits.MAX_AD_CHARACTERS
              + " characters; keep long data in a file of its own");
    }
    return command;
  }

  /** Notes that a queue statement has followed every assignment so far. */
  void markQueued() {
    assignments.values().forEach(assignment -> assignment.beforeQueue = true);
  }

  /** The commands taken since the last call. */
  List<Command> drainTaken() {
    List<Command> commands = List.copyOf(taken);
    taken.clear();
    takenCharacters = 0;
    return commands;
  }

  void warn(String warning) {
    if (warnings.size() < SubmitLimits.MAX_WARNINGS) {
      warnings.add(warning);
    } else {
      warnings.add("there are more warnings than these " + SubmitLimits.MAX_WARNINGS);
    }
  }

  boolean hasEnoughWarnings() {
    return warnings.size() > SubmitLimits.MAX_WARNINGS;
  }

  List<String> warnings() {
    return List.copyOf(warnings);
  }

  static String key(String name) {
    return canonical(name).toLowerCase(Locale.ROOT);
  }

  private static String canonical(String name) {
    return name.startsWith("+") ? JobAd.ATTRIBUTE_PREFIX + name.substring(1) : name;
  }
}
