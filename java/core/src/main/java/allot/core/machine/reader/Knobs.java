package allot.core.machine.reader;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.SyntaxException;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Configuration;
import allot.core.config.Definition;
import allot.core.config.Line;
import allot.core.config.Lookup;
import allot.core.config.Words;
import allot.core.knob.Knob;
import allot.core.knob.KnobName;
import allot.core.submit.Durations;
import allot.core.submit.Sizes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads macros as numbers, lists and expressions. Each error names the knob and its line. */
final class Knobs {
  /** A bound on the characters parsed and attributes published, which the agent keeps in memory. */
  static final int MOST_WORK = 1 << 20;

  private long work;

  final Configuration configuration;
  final Lookup lookup;
  private final long now;

  /** Many slots share a knob, which is parsed once. */
  private final Map<String, Optional<Expr>> expressions = new HashMap<>();

  Knobs(Configuration configuration, long now) {
    this.configuration = configuration;
    this.lookup = new Lookup(configuration);
    this.now = now;
  }

  Place place(KnobName name) {
    return configuration.definition(name.key()).map(Definition::place).orElse(Place.of(name.key()));
  }

  InputException wrong(KnobName name, String why) {
    return new InputException(place(name), name + ": " + why);
  }

  void warn(KnobName name, String message) {
    lookup.warn(place(name), message);
  }

  /** Whether the configuration itself gives this knob a value. */
  boolean isAssigned(KnobName name) throws InputException {
    return lookup.verbatim(name.key()).isPresent()
        && configuration.definition(name.key()).orElseThrow().isAssigned();
  }

  /** What follows the prefix, in each knob that has it. */
  List<String> suffixes(String prefix) {
    return configuration.definitions().stream()
        .map(Definition::knob)
        .filter(knob -> Words.startsWithIgnoreCase(knob, prefix))
        .map(knob -> knob.substring(prefix.length()))
        .toList();
  }

  Optional<String> text(KnobName name) throws InputException {
    return lookup.repaired(name.key()).map(Line::text);
  }

  /** What the configuration says, or else the knob's default. */
  String textOrDefault(KnobName name) throws InputException {
    return text(name).orElse(name.row().defaultValue());
  }

  /** For commands and patterns, in which a {@code $} or {@code #} means itself. */
  Optional<String> verbatim(KnobName name) throws InputException {
    return lookup.verbatim(name.key()).map(Line::text);
  }

  List<String> list(KnobName name) throws InputException {
    return Words.list(text(name).orElse(""));
  }

  Optional<String> absolutePath(KnobName name) throws InputException {
    Optional<String> path = text(name);
    if (path.isPresent() && (!path.get().startsWith("/") || path.get().contains("\n"))) {
      throw wrong(
          name, Text.quoted(path.get()) + " is not an absolute path; start it with /, unquoted");
    }
    return path;
  }

  /** What HTCondor could parse is taken as it is; only what it could not is repaired. */
  Optional<Expr> expression(KnobName name) throws InputException {
    Optional<Expr> known = expressions.get(name.key());
    if (known == null) {
      Optional<String> text = verbatim(name);
      charge(name, text.orElse("").length());
      known = text.flatMap(Knobs::tryParse);
      if (text.isPresent() && known.isEmpty()) {
        text = text(name);
        known = text.isEmpty() ? Optional.empty() : Optional.of(parse(name, text.get()));
      }
      expressions.put(name.key(), known);
    }
    return known;
  }

  Expr expressionOrDefault(KnobName name) throws InputException {
    Optional<Expr> written = expression(name);
    return written.isPresent() ? written.get() : defaultOf(name.row());
  }

  static Expr defaultOf(Knob knob) {
    return tryParse(knob.defaultValue()).orElseThrow();
  }

  void charge(KnobName name, long more) throws InputException {
    work += more;
    if (work > MOST_WORK) {
      throw wrong(
          name, "all the slots' policy together is over " + MOST_WORK + " characters; shorten it");
    }
  }

  Expr parse(KnobName name, String text) throws InputException {
    charge(name, text.length());
    try {
      return Expr.parse(text);
    } catch (SyntaxException e) {
      refuseGroupedDigits(name, text);
      throw wrong(name, Text.quoted(text) + " is not an expression: " + e.getMessage());
    }
  }

  static Optional<Expr> tryParse(String text) {
    try {
      return Optional.of(Expr.parse(text));
    } catch (SyntaxException e) {
      return Optional.empty();
    }
  }

  Value evaluate(Expr expr, ClassAd ad) {
    return Evaluator.evaluate(expr, ad, ClassAd.EMPTY, now);
  }

  boolean truth(KnobName name) throws InputException {
    String text = textOrDefault(name);
    return switch (Words.upper(text)) {
      case "T", "YES", "ON" -> true;
      case "F", "NO", "OFF" -> false;
      default -> {
        Value value = constant(text);
        if (!(value instanceof Value.Bool) && value.number().isEmpty()) {
          throw wrong(name, Text.quoted(text) + " is neither true nor false; write one of them");
        }
        yield value.isTrue();
      }
    };
  }

  /** Whether the knob has the first of its two words. */
  boolean isFirstChoice(KnobName name, String first, String second) throws InputException {
    String word = textOrDefault(name);
    if (!word.equalsIgnoreCase(first) && !word.equalsIgnoreCase(second)) {
      throw wrong(name, Text.quoted(word) + " is not a choice; write " + first + " or " + second);
    }
    return word.equalsIgnoreCase(first);
  }

  /**
   * A number, or an expression that gives one, rounded down; 0 if it is unset and has no default.
   */
  long integer(KnobName name, long least, long most) throws InputException {
    String text = textOrDefault(name);
    if (text.isEmpty()) {
      return 0;
    }
    refuseGroupedDigits(name, text);
    Value value = text.matches("\\d{1,18}") ? Value.of(Long.parseLong(text)) : constant(text);
    double number = value.number().orElse(Double.NaN);
    if (value.string().isPresent()) {
      throw wrong(name, Text.quoted(text) + " is a string, not a number; remove the quotes");
    }
    if (Double.isNaN(number)) {
      throw wrong(
          name,
          Text.quoted(text) + " is not a number; write one, with $(NAME) for any macro in it");
    }
    if (number < least || number > most) {
      throw wrong(name, Text.quoted(text) + " is out of range; use " + least + " to " + most);
    }
    return (long) number;
  }

  /** A number of units of {@code unit} bytes, or a size such as 16G. */
  long size(KnobName name, long unit) throws InputException {
    String text = textOrDefault(name);
    return hasUnit(text)
        ? sizeWithUnit(name, text, unit)
        : integer(name, 0, Sizes.MAX_BYTES / unit);
  }

  long sizeWithUnit(KnobName name, String text, long unit) throws InputException {
    long mib = Sizes.parseMib(text, place(name));
    String kib = text.replaceFirst("(?i)\\s*Ki?B?$", "");
    return unit == Sizes.KIB && kib.matches("\\d+")
        ? Long.parseLong(kib)
        : mib * (Sizes.MIB / unit);
  }

  /** A number of seconds, or a time such as 5m. */
  long seconds(KnobName name, long least) throws InputException {
    String text = textOrDefault(name);
    if (!hasUnit(text) && !text.matches("[\\d:-]*:\\d+")) {
      return integer(name, least, Durations.MAX_SECONDS);
    }
    long seconds = Durations.parseSeconds(text, place(name));
    if (seconds < least) {
      throw wrong(name, Text.quoted(text) + " is too short; the least is " + least + "s");
    }
    return seconds;
  }

  /** Whether the text starts as a number and ends as a word, which no constant expression does. */
  static boolean hasUnit(String text) {
    return text.matches("[\\d.][\\w. ,]{0,60}[a-zA-Z]");
  }

  Value constant(String text) {
    return tryParse(text).map(expr -> evaluate(expr, ClassAd.EMPTY)).orElse(Value.ERROR);
  }

  /** 1,024 would be read as a list, and 16.384 as sixteen. */
  void refuseGroupedDigits(KnobName name, String text) throws InputException {
    if (text.matches("[1-9]\\d{0,2}(?:[,.'_]\\d{3}){1,6}|[1-9]\\d{0,2}(?: 0\\d\\d){1,6}")) {
      String digits = text.replaceAll("\\D", "");
      throw wrong(name, Text.quoted(text) + " has a separator among its digits; write " + digits);
    }
  }
}
