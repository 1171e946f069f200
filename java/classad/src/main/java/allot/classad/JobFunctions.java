package allot.classad;

import static allot.classad.Value.ERROR;
import static allot.classad.Value.UNDEFINED;

import allot.classad.Value.Str;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Functions on a job's arguments, environment and user. Version 1 of the argument syntax has no
 * quoting. In version 2, single quotes protect blanks, and a quote inside them is doubled.
 */
final class JobFunctions {
  /** An old environment that starts with one of these is divided by it, not by semicolons. */
  private static final String DELIMITERS = "!#$%&*+,-/:<>?@^`|~\037";

  private JobFunctions() {}

  static Value listToArgs(Arguments args) {
    long version = version(args);
    if (version == 0 || !(args.get(0) instanceof Value.ListValue list)) {
      return ERROR;
    }
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < list.elements().size(); i++) {
      if (!(args.element(list, i) instanceof Str word)
          || (version == 1 && word.value().chars().anyMatch(JobFunctions::isBlank))) {
        return ERROR;
      }
      args.evaluation.spend(word.value().length() / 2);
      args.evaluation.append(line, line.isEmpty() ? "" : " ");
      args.evaluation.append(line, version == 1 ? word.value() : quoted(word.value()));
    }
    return Value.of(line.toString());
  }

  static Value argsToList(Arguments args) {
    long version = version(args);
    List<String> words =
        version != 0 && args.get(0) instanceof Str line
            ? words(line.value(), version == 2, args.evaluation)
            : null;
    return words == null ? ERROR : args.evaluation.list(words.stream().map(Value::of).toList());
  }

  /** 1 or 2; 0 if the call is wrong. */
  private static long version(Arguments args) {
    return args.countIn(1, 2)
            && args.get(1, Value.of(2)) instanceof Value.Int version
            && (version.value() == 1 || version.value() == 2)
        ? version.value()
        : 0;
  }

  static Value convertEnvironment(Arguments args) {
    Value value = args.only();
    if (!(value instanceof Str text)) {
      return Arguments.exceptional(value);
    }
    args.evaluation.spend(text.value().length());
    List<String> assignments = new ArrayList<>();
    boolean chosen = !text.value().isEmpty() && DELIMITERS.indexOf(text.value().charAt(0)) >= 0;
    char delimiter = chosen ? text.value().charAt(0) : ';';
    for (String entry : text.value().replace(delimiter, '\n').split("\n", -1)) {
      if (!entry.isBlank()) {
        assignments.add(entry.stripLeading());
      }
    }
    return environment(assignments, args.evaluation);
  }

  static Value mergeEnvironment(Arguments args) {
    List<String> assignments = new ArrayList<>();
    for (Value value : args.all()) {
      List<String> words =
          value instanceof Str text ? words(text.value(), true, args.evaluation) : null;
      if (words != null) {
        assignments.addAll(words);
      } else if (value != UNDEFINED) {
        return ERROR;
      }
    }
    return environment(assignments, args.evaluation);
  }

  /** The last assignment to each name, sorted by name. */
  private static Value environment(List<String> assignments, Evaluation evaluation) {
    Map<String, String> byName = new TreeMap<>();
    for (String assignment : assignments) {
      evaluation.spend(8);
      int equals = assignment.indexOf('=');
      if (equals <= 0) {
        return ERROR;
      }
      byName.put(assignment.substring(0, equals), quoted(assignment));
    }
    return evaluation.string(String.join(" ", byName.values()));
  }

  private static boolean isBlank(int c) {
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
  }

  private static String quoted(String word) {
    StringBuilder text = new StringBuilder(word.isEmpty() ? "''" : "");
    boolean open = false;
    for (int i = 0; i < word.length(); i++) {
      char c = word.charAt(i);
      boolean special = isBlank(c) || c == '\'';
      text.append(special != open ? "'" : "").append(c).append(c == '\'' ? "'" : "");
      open = special;
    }
    return text.append(open ? "'" : "").toString();
  }

  /** Null if a quotation is left open. */
  private static @Nullable List<String> words(String line, boolean quotes, Evaluation evaluation) {
    evaluation.spend(line.length());
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    boolean started = false;
    boolean open = false;
    for (int i = 0; i <= line.length(); i++) {
      char c = i < line.length() ? line.charAt(i) : ' ';
      if (isBlank(c) && !open) {
        if (started) {
          words.add(word.toString());
        }
        word.setLength(0);
        started = false;
        continue;
      }
      started = true;
      if (c != '\'' || !quotes) {
        word.append(c);
      } else if (open && line.startsWith("''", i)) {
        word.append(line.charAt(i++));
      } else {
        open = !open;
      }
    }
    return open ? null : words;
  }

  /** Evaluation never waits on the user database, so no user's home is known. */
  static Value userHome(Arguments args) {
    if (!args.countIn(1, 2)) {
      return ERROR;
    } else if (args.get(1, UNDEFINED) instanceof Str fallback && !fallback.value().isEmpty()) {
      return fallback;
    }
    Value user = args.get(0);
    return user instanceof Str ? UNDEFINED : Arguments.exceptional(user);
  }

  /** No map is ever loaded, so this gives the default. */
  static Value userMap(Arguments args) {
    if (!args.countIn(2, 4)) {
      return ERROR;
    }
    Value[] values = args.all();
    if (values[0] == ERROR || values[1] == ERROR) {
      return ERROR;
    }
    return values.length == 4 ? values[3] : UNDEFINED;
  }
}
