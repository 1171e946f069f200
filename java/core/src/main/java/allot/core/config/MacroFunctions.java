package allot.core.config;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.SyntaxException;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code $INT()}, {@code $ENV()} and the other functions of the macro language. */
record MacroFunctions(Expander expander, Macros macros) {
  /** What evaluating one expression costs, in the expander's steps. */
  private static final int EVALUATION_STEPS = 1 << 14;

  /** The text for {@code $function(body)}, or null if there is no such function. */
  @Nullable String apply(String function, String body, Place place, int column)
      throws InputException {
    Call call = new Call(function, body, place, column);
    return switch (function) {
      case "ENV" -> environment(call);
      case "INT" -> integer(call);
      case "REAL" -> real(call);
      case "STRING" -> string(call);
      case "EVAL" -> evaluated(call);
      case "SUBSTR" -> substring(call);
      case "CHOICE" -> choice(call);
      case "RANDOM_CHOICE" -> randomChoice(call);
      case "RANDOM_INTEGER" -> randomInteger(call);
      case "DIRNAME" -> PathParts.select(operand(arguments(call).get(0)), "p", "");
      case "BASENAME" -> baseName(call);
      default ->
          function.startsWith("F") && PathParts.areOptions(function.substring(1))
              ? PathParts.select(operand(expanded(call)), function.substring(1), macros.directory())
              : null;
    };
  }

  private record Call(String function, String body, Place place, int column) {
    InputException wrong(String why) {
      return place.error(Text.quoted("$" + function + "(" + body + ")") + ": " + why);
    }
  }

  private String expanded(Call call) throws InputException {
    return Words.trim(expander.expand(call.body(), call.place()));
  }

  private List<String> arguments(Call call) throws InputException {
    return Words.splitOutsideBrackets(expanded(call), ',');
  }

  /** An argument is the name of a macro, or else stands for itself. */
  private String operand(String argument) throws InputException {
    String value = Words.isName(argument) ? expander.value(argument) : null;
    return value == null ? argument : value;
  }

  private @Nullable Value evaluate(String text, Call call) throws InputException {
    expander.charge(EVALUATION_STEPS, call.place());
    try {
      Expr expr = Expr.parse(text);
      return Evaluator.evaluate(expr, ClassAd.EMPTY, ClassAd.EMPTY, macros.nowSeconds());
    } catch (SyntaxException notAnExpression) {
      return null;
    }
  }

  private Number number(String argument, Call call) throws InputException {
    String text = operand(argument);
    Value value = evaluate(text, call);
    if (value instanceof Value.Int whole) {
      return whole.value();
    } else if (value instanceof Value.Real real && Double.isFinite(real.value())) {
      return real.value();
    } else if (value instanceof Value.Bool truth) {
      return truth.value() ? 1L : 0L;
    }
    throw call.wrong(
        Text.quoted(text)
            + " is not a number; name a macro that holds one, or write an expression");
  }

  private @Nullable String environment(Call call) throws InputException {
    int colon = Words.indexOutsideParentheses(call.body(), ":");
    String name = colon < 0 ? call.body() : call.body().substring(0, colon);
    name = expander.expand(name, call.place());
    if (!Words.isName(name)) {
      return null;
    }
    String value = macros.environment(name, call.place());
    if (value != null) {
      return value;
    }
    return colon < 0
        ? "UNDEFINED"
        : expander.expand(call.body().substring(colon + 1), call.place());
  }

  private String integer(Call call) throws InputException {
    List<String> arguments = arguments(call);
    long value = number(arguments.get(0), call).longValue();
    return arguments.size() == 1
        ? Long.toString(value)
        : format(arguments, "diuxXo", call).of(value);
  }

  private String real(Call call) throws InputException {
    List<String> arguments = arguments(call);
    double value = number(arguments.get(0), call).doubleValue();
    if (arguments.size() == 1) {
      return Printf.general(value, 16, true);
    }
    String text = format(arguments, "feEgG", call).of(value);
    return text.contains(".") ? text : text + ".0";
  }

  private String string(Call call) throws InputException {
    List<String> arguments = arguments(call);
    String text = operand(arguments.get(0));
    String value = evaluate(text, call) instanceof Value.Str string ? string.value() : text;
    return arguments.size() == 1 ? value : format(arguments, "s", call).of(value);
  }

  private static Printf format(List<String> arguments, String conversions, Call call)
      throws InputException {
    Printf format = Printf.parse(String.join(",", arguments.subList(1, arguments.size())));
    if (format == null || conversions.indexOf(format.conversion()) < 0) {
      throw call.wrong(
          "the format needs one conversion of this type, such as %" + conversions.charAt(0));
    }
    return format;
  }

  private String evaluated(Call call) throws InputException {
    Value value = evaluate(operand(expanded(call)), call);
    return value == null ? "" : value.string().orElseGet(value::toString);
  }

  private String substring(Call call) throws InputException {
    List<String> arguments = arguments(call);
    if (arguments.size() < 2 || arguments.size() > 3) {
      throw call.wrong("write $SUBSTR(NAME, START) or $SUBSTR(NAME, START, LENGTH)");
    }
    String text = Objects.requireNonNullElse(expander.value(arguments.get(0)), "");
    String tail = text.substring(position(number(arguments.get(1), call).longValue(), text));
    return arguments.size() == 2
        ? tail
        : tail.substring(0, position(number(arguments.get(2), call).longValue(), tail));
  }

  /** A negative offset counts from the end. */
  private static int position(long offset, String text) {
    return (int) Math.max(0, Math.min(text.length(), offset < 0 ? text.length() + offset : offset));
  }

  private String baseName(Call call) throws InputException {
    List<String> arguments = arguments(call);
    String name = PathParts.select(operand(arguments.get(0)), "nx", "");
    String suffix = arguments.size() > 1 ? arguments.get(1) : "";
    return name.endsWith(suffix) ? name.substring(0, name.length() - suffix.length()) : name;
  }

  private String choice(Call call) throws InputException {
    List<String> arguments = arguments(call);
    List<String> items = arguments.subList(1, arguments.size());
    if (items.size() == 1) {
      String list = expander.value(items.get(0));
      items = list == null ? List.of() : Words.splitOutsideBrackets(list, ',');
    }
    if (items.isEmpty()) {
      throw call.wrong("after the index, give the items or the name of a macro that lists them");
    }
    long index = number(arguments.get(0), call).longValue();
    if (index < 0 || index >= items.size()) {
      throw call.wrong("the index is " + index + "; use one from 0 to " + (items.size() - 1));
    }
    return items.get((int) index);
  }

  private String randomChoice(Call call) throws InputException {
    List<String> items = arguments(call);
    if (items.size() == 1) {
      items = Words.splitOutsideBrackets(operand(items.get(0)), ',');
    }
    return items.get((int) draw(items.size(), call));
  }

  private String randomInteger(Call call) throws InputException {
    List<String> arguments = arguments(call);
    if (arguments.size() == 2 || arguments.size() == 3) {
      long low = number(arguments.get(0), call).longValue();
      long high = number(arguments.get(1), call).longValue();
      long step = arguments.size() == 3 ? number(arguments.get(2), call).longValue() : 1;
      long range = high - low;
      if (low <= high && range >= 0 && range < Long.MAX_VALUE && step > 0) {
        return Long.toString(low + step * draw(range / step + 1, call));
      }
    }
    throw call.wrong(
        "write $RANDOM_INTEGER(MIN, MAX) or (MIN, MAX, STEP), with MIN <= MAX, STEP > 0");
  }

  /** A hash of the seed and the place, so that a value is the same each time it is looked up. */
  private long draw(long bound, Call call) throws InputException {
    long bits = macros.seed(call.place()) + 1_000_003L * call.place().toString().hashCode();
    bits += call.column();
    for (int round = 0; round < 3; round++) {
      bits = (bits ^ (bits >>> 31)) * 0x9e3779b97f4a7c15L;
    }
    return Math.floorMod(bits ^ (bits >>> 32), bound);
  }
}
