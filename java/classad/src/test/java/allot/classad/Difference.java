package allot.classad;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The deliberate differences from HTCondor that docs/classads.md lists, and how to spot each. */
enum Difference {
  HUGE_INTEGER_LITERAL,
  EXACT_INTEGER_STRING,
  NEGATIVE_POWER,
  NEGATIVE_QUANTIZE,
  UNDEFINED_IN_ANY_COMPARE,
  UPPER_CASE_REGEX_OPTION,
  BARE_NAME_IN_CONTEXT,
  STRING_LIST_EXTREMES,
  BACKTRACKING_REGEX,
  TIME_BEYOND_32_BITS,
  MALFORMED_CONDITIONAL;

  /** The difference that covers an innermost expression on which the two disagree. */
  static Optional<Difference> explaining(Expr expr, Function<Expr, Value> evaluator) {
    if (!(expr instanceof Expr.Call call) || call.arguments().isEmpty()) {
      return Optional.empty();
    }
    List<Value> values = call.arguments().stream().map(evaluator).toList();
    for (Difference difference : values()) {
      if (difference.covers(call, values, evaluator.apply(call))) {
        return Optional.of(difference);
      }
    }
    return Optional.empty();
  }

  /** The difference that covers text that allot refuses and HTCondor reads. */
  static Optional<Difference> explaining(String text, SyntaxException refusal) {
    if (refusal.problem().contains("64 bits")) {
      return Optional.of(HUGE_INTEGER_LITERAL);
    }
    int questionMark = text.indexOf(" ? ");
    return questionMark >= 0 && questionMark < refusal.column()
        ? Optional.of(MALFORMED_CONDITIONAL)
        : Optional.empty();
  }

  private boolean covers(Expr.Call call, List<Value> values, Value result) {
    String name = call.key;
    Value first = values.get(0);
    String text = first.string().orElse("");
    String last = values.get(values.size() - 1).string().orElse("");
    boolean isRegex = name.contains("regexp") || name.startsWith("replace");
    return switch (this) {
      case HUGE_INTEGER_LITERAL, MALFORMED_CONDITIONAL -> false;
      case TIME_BEYOND_32_BITS -> name.endsWith("time") && Math.abs(first.number().orElse(0)) > Integer.MAX_VALUE;
      case EXACT_INTEGER_STRING -> name.equals("int") && text.matches("-?\\d{16,}.*");
      case NEGATIVE_POWER -> name.equals("pow") && result instanceof Value.Int n && n.value() < 0;
      case NEGATIVE_QUANTIZE ->
          name.equals("quantize")
              && (result.isError() ? first.equals(Value.of(Long.MAX_VALUE)) : result instanceof Value.Int)
              && (first.equals(Value.of(Long.MAX_VALUE))
                  || result.number().orElse(0) > 0x1p62
                  || elementsOf(values).stream().anyMatch(v -> v.number().orElse(0) < 0));
      case UNDEFINED_IN_ANY_COMPARE ->
          name.equals("anycompare") && elementsOf(values).contains(Value.UNDEFINED);
      case UPPER_CASE_REGEX_OPTION -> isRegex && last.matches(".*[IMSXFG].*");
      case BARE_NAME_IN_CONTEXT ->
          (name.equals("countmatches") || name.equals("evalineachcontext"))
              && call.arguments().get(0) instanceof Expr.Reference bare
              && bare.scope() == Expr.Scope.NONE
              && first.isUndefined();
      case STRING_LIST_EXTREMES ->
          (name.equals("stringlistmax") && result.number().orElse(1) <= 0)
              || (name.equals("stringlistmin") && result.number().orElse(0) > Float.MAX_VALUE);
      case BACKTRACKING_REGEX ->
          isRegex && ((result.isError() && text.matches(".*([*+?}]\\+|\\\\[1-9]|\\(\\?<?[=!]).*"))
              || ((name.equals("replaceall") || last.contains("g")) && text.matches(".*([*?}]|\\\\b)[|?].*")));
    };
  }

  /** The values, with each list replaced by its elements. */
  private static List<Value> elementsOf(List<Value> values) {
    return values.stream()
        .flatMap(
            value ->
                (value instanceof Value.ListValue list
                        ? Evaluator.elements(list, Outcome.NOW)
                        : List.of(value))
                    .stream())
        .toList();
  }
}
