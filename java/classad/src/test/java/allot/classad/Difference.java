package allot.classad;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoublePredicate;

/**
 * The deliberate differences from HTCondor that docs/reference/classads.md lists, and how to spot
 * each.
 */
enum Difference {
  HUGE_INTEGER_LITERAL,
  EXACT_INTEGER_STRING,
  NEGATIVE_POWER,
  NEGATIVE_QUANTIZE,
  UNDEFINED_IN_ANY_COMPARE,
  UPPER_CASE_REGEX_OPTION,
  BARE_NAME_IN_CONTEXT,
  BACKTRACKING_REGEX,
  EMPTY_MATCH_RETRY,
  STRING_LIST_EXTREMES,
  TIME_BEYOND_32_BITS,
  SCOPE_AFTER_CONTEXT,
  MATCH_INTERNALS,
  CUT_CHARACTER,
  MALFORMED_TEXT;

  private static final Set<String> IN_CONTEXT = Set.of("countmatches", "evalineachcontext");
  private static final Set<String> MATCH_NAMES = Set.of("parent", "ad", "left", "right");

  /** The difference that covers text that allot refuses and HTCondor reads. */
  static Optional<Difference> explaining(String text, SyntaxException refusal) {
    if (refusal.problem().contains("64 bits")) {
      return Optional.of(HUGE_INTEGER_LITERAL);
    }
    int conditional = text.indexOf(" ?");
    return (conditional >= 0 && conditional < refusal.column()) || text.contains("..")
        ? Optional.of(MALFORMED_TEXT)
        : Optional.empty();
  }

  /** The difference that covers an innermost expression on which the two disagree. */
  static Optional<Difference> explaining(Expr expr, ClassAd my, ClassAd target) {
    if (expr instanceof Expr.Reference name && MATCH_NAMES.contains(name.key)) {
      return Optional.of(MATCH_INTERNALS);
    } else if (expr instanceof Expr.Call call && !call.arguments().isEmpty()) {
      List<Value> values = new ArrayList<>();
      for (Expr argument : call.arguments()) {
        values.add(Evaluator.evaluate(argument, my, target, Outcome.NOW));
      }
      Value result = Evaluator.evaluate(call, my, target, Outcome.NOW);
      if (Evaluator.limitHit(call, my, target, Outcome.NOW).orElse("").contains("backtracking")) {
        return Optional.of(BACKTRACKING_REGEX);
      }
      for (Difference difference : values()) {
        if (difference.covers(call, values, result)) {
          return Optional.of(difference);
        }
      }
    }
    return Exprs.children(expr).size() > 1
            && Exprs.children(expr).stream().anyMatch(child -> seeksTextElsewhere(child, my))
        ? Optional.of(SCOPE_AFTER_CONTEXT)
        : Optional.empty();
  }

  private static boolean seeksTextElsewhere(Expr expr, ClassAd my) {
    return (expr instanceof Expr.Call call
            && (IN_CONTEXT.contains(call.key) || call.key.equals("unresolved"))
            && !call.arguments().isEmpty()
            && call.arguments().get(0) instanceof Expr.Reference name
            && (name.scope() == Expr.Scope.TARGET || my.lookup(name.name()) == null))
        || Exprs.children(expr).stream().anyMatch(child -> seeksTextElsewhere(child, my));
  }

  private boolean covers(Expr.Call call, List<Value> values, Value result) {
    String name = call.key;
    Value first = values.get(0);
    String text = first.string().orElse("");
    String last = values.get(values.size() - 1).string().orElse("");
    boolean isRegex = name.contains("regexp") || name.startsWith("replace");
    double number = result.number().orElse(Double.NaN);
    return switch (this) {
      case EXACT_INTEGER_STRING -> name.equals("int") && text.matches("-?\\d{16,}.*");
      case NEGATIVE_POWER -> name.equals("pow") && result instanceof Value.Int && number < 0;
      case NEGATIVE_QUANTIZE ->
          name.equals("quantize")
              && first instanceof Value.Int
              && anyNumber(values, n -> n < 0 || n > 0x1p62);
      case UNDEFINED_IN_ANY_COMPARE ->
          name.equals("anycompare") && elementsOf(values).contains(Value.UNDEFINED);
      case UPPER_CASE_REGEX_OPTION -> isRegex && last.matches(".*[IMSXFG].*");
      case BARE_NAME_IN_CONTEXT ->
          IN_CONTEXT.contains(name)
              && call.arguments().get(0) instanceof Expr.Reference bare
              && bare.scope() == Expr.Scope.NONE
              && !bare.key.equals("need")
              && first.isUndefined();
      case EMPTY_MATCH_RETRY ->
          (name.equals("replaceall") || (isRegex && last.contains("g")))
              && text.matches(".*(([*?}]|\\\\b)\\||[*?}]\\?).*");
      case STRING_LIST_EXTREMES ->
          name.matches("stringlist(max|min|sum|avg)")
              && (text.contains("inf")
                  || (name.endsWith("max") && number <= 0)
                  || (name.endsWith("min") && number > Float.MAX_VALUE));
      case TIME_BEYOND_32_BITS ->
          name.endsWith("time") && anyNumber(values, n -> !(Math.abs(n) <= Integer.MAX_VALUE));
      case CUT_CHARACTER -> values.stream().anyMatch(v -> v.string().orElse("").contains("\ufffd"));
      default -> false;
    };
  }

  private static boolean anyNumber(List<Value> values, DoublePredicate test) {
    return elementsOf(values).stream().anyMatch(value -> value.number().stream().anyMatch(test));
  }

  /** The values, with each list replaced by its elements. */
  private static List<Value> elementsOf(List<Value> values) {
    List<Value> elements = new ArrayList<>();
    for (Value value : values) {
      elements.addAll(
          value instanceof Value.ListValue list
              ? Evaluator.elements(list, Outcome.NOW)
              : List.of(value));
    }
    return elements;
  }
}
