package allot.classad;

import static allot.classad.Value.ERROR;
import static allot.classad.Value.UNDEFINED;

import allot.classad.Expr.Operator;
import allot.classad.Value.ListValue;
import org.jspecify.annotations.Nullable;

/** Searching and measuring lists. */
final class ListFunctions {
  private ListFunctions() {}

  static Value member(Arguments args, Operator equality) {
    if (args.count() != 2) {
      return ERROR;
    }
    Value sought = args.get(0);
    Value among = args.get(1);
    boolean strict = equality == Operator.EQUAL;
    if (among == UNDEFINED || (strict && sought == UNDEFINED)) {
      return UNDEFINED;
    }
    boolean compound = sought instanceof ListValue || sought instanceof Value.AdValue;
    if (!(among instanceof ListValue list) || compound || (strict && sought == ERROR)) {
      return ERROR;
    }
    for (int i = 0; i < list.elements().size(); i++) {
      if (Operators.apply(equality, args.element(list, i), sought).isTrue()) {
        return Value.of(true);
      }
    }
    return Value.of(false);
  }

  /** {@code anyCompare} or {@code allCompare}. A comparison that is undefined does not hold. */
  static Value compare(Arguments args, boolean any) {
    Value symbol = args.count() == 3 ? args.get(0) : ERROR;
    Operator operator = comparison(symbol.string().orElse(""));
    if (operator == null) {
      return Arguments.exceptional(symbol);
    }
    Value among = args.get(1);
    if (!(among instanceof ListValue list)) {
      return Arguments.exceptional(among);
    }
    Value bound = args.get(2);
    for (int i = 0; i < list.elements().size(); i++) {
      Value holds = Operators.apply(operator, args.element(list, i), bound);
      if (holds == ERROR) {
        return ERROR;
      } else if (holds.isTrue() == any) {
        return Value.of(any);
      }
    }
    return Value.of(!any);
  }

  private static @Nullable Operator comparison(String symbol) {
    return switch (symbol) {
      case "<" -> Operator.LESS;
      case "<=" -> Operator.LESS_OR_EQUAL;
      case "==" -> Operator.EQUAL;
      case "!=" -> Operator.NOT_EQUAL;
      case ">=" -> Operator.GREATER_OR_EQUAL;
      case ">" -> Operator.GREATER;
      case "is" -> Operator.IS;
      case "isnt" -> Operator.ISNT;
      default -> null;
    };
  }

  static Value size(Arguments args) {
    Value value = args.only();
    if (value instanceof ListValue list) {
      return Value.of(list.elements().size());
    } else if (value instanceof Value.AdValue ad) {
      int size = ad.ad().size();
      args.evaluation.spend(size);
      return Value.of(size);
    }
    return value instanceof Value.Str string
        ? Value.of(Bytes.spread(string.value()).length())
        : Arguments.exceptional(value);
  }
}
