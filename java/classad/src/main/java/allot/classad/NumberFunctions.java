package allot.classad;

import static allot.classad.Operators.isNumeric;
import static allot.classad.Operators.toDouble;
import static allot.classad.Operators.truncate;
import static allot.classad.Value.ERROR;
import static allot.classad.Value.UNDEFINED;

import allot.classad.Expr.Operator;
import allot.classad.Value.Int;
import allot.classad.Value.Real;

/** Conversions to numbers, rounding and arithmetic. */
final class NumberFunctions {
  private NumberFunctions() {}

  static Value toInteger(Value value, Evaluation evaluation) {
    if (value instanceof Int) {
      return value;
    }
    if (value instanceof Value.Str string) {
      return new NumberScanner(string.value(), evaluation).integer();
    }
    Value converted = toReal(value, evaluation);
    return converted instanceof Real real ? Value.of(truncate(real.value())) : converted;
  }

  static Value toReal(Value value, Evaluation evaluation) {
    if (isNumeric(value)) {
      return Value.of(toDouble(value));
    } else if (value instanceof Value.Str string) {
      return new NumberScanner(string.value(), evaluation).real();
    } else if (value instanceof Value.AbsoluteTime time) {
      return Value.of((double) time.seconds());
    } else if (value instanceof Value.RelativeTime time) {
      return Value.of((double) truncate(time.seconds()));
    }
    return value == UNDEFINED ? UNDEFINED : ERROR;
  }

  static Value toBoolean(Value value) {
    if (value instanceof Value.Str string) {
      return switch (Ascii.lower(string.value())) {
        case "true" -> Value.of(true);
        case "false" -> Value.of(false);
        default -> UNDEFINED;
      };
    }
    return Operators.truth(
        value instanceof Value.RelativeTime time ? Value.of(time.seconds()) : value);
  }

  static Value round(String name, Arguments args) {
    Value value = args.only();
    if (value instanceof Int) {
      return value;
    } else if (!(toReal(value, args.evaluation) instanceof Real real)) {
      return ERROR;
    } else if (name.equals("round")) {
      return Value.of(truncate(Math.rint(real.value())));
    } else {
      return Value.of(
          truncate(name.equals("floor") ? Math.floor(real.value()) : Math.ceil(real.value())));
    }
  }

  static Value pow(Arguments args) {
    if (args.count() != 2) {
      return ERROR;
    }
    Value base = args.get(0);
    Value exponent = args.get(1);
    if (!(toReal(base, args.evaluation) instanceof Real x)
        || !(toReal(exponent, args.evaluation) instanceof Real y)) {
      return ERROR;
    }
    args.evaluation.spend(4);
    // C's pow is 1 in these two cases, where Java's is NaN.
    boolean one = x.value() == 1 || (x.value() == -1 && Double.isInfinite(y.value()));
    double power = one ? 1 : Math.pow(x.value(), y.value());
    return base instanceof Int && exponent instanceof Int && y.value() >= 0
        ? Value.of(truncate(power))
        : Value.of(power);
  }

  static Value quantize(Arguments args) {
    if (args.count() != 2) {
      return ERROR;
    }
    Value amount = args.get(0);
    Value step = args.get(1);
    if (!(toReal(amount, args.evaluation) instanceof Real wanted)) {
      return ERROR;
    }
    if (step instanceof Value.ListValue sizes) {
      step = Value.of(0);
      for (int i = 0; i < sizes.elements().size(); i++) {
        step = args.element(sizes, i);
        if (!(toReal(step, args.evaluation) instanceof Real size)) {
          return ERROR;
        } else if (size.value() >= wanted.value()) {
          return step;
        }
      }
    }
    if (!(toReal(step, args.evaluation) instanceof Real unit)) {
      return ERROR;
    } else if (Math.abs(unit.value()) <= 1e-8) {
      return amount;
    } else if (amount instanceof Int a && step instanceof Int b) {
      long multiple = Math.abs(b.value());
      long shortfall = Math.floorMod(-a.value(), multiple);
      // A request that wrapped round to a negative amount would fit anywhere.
      return a.value() > Long.MAX_VALUE - shortfall ? ERROR : Value.of(a.value() + shortfall);
    } else {
      return Value.of(Math.ceil(wanted.value() / unit.value()) * unit.value());
    }
  }

  static Value random(Arguments args) {
    Value bound = args.count() == 0 ? Value.of(1.0) : args.only();
    if (bound.number().isEmpty()) {
      return ERROR;
    } else if (toDouble(bound) <= 0) {
      throw new Aborted("random() needs a bound above 0");
    }
    double drawn = args.evaluation.random() * toDouble(bound);
    return bound instanceof Int ? Value.of((long) drawn) : Value.of(drawn);
  }

  /** {@code min}, {@code max}, {@code sum} or {@code avg}, which skip undefined elements. */
  static Value aggregate(String name, Arguments args) {
    Value argument = args.only();
    if (!(argument instanceof Value.ListValue list)) {
      return argument == UNDEFINED ? UNDEFINED : ERROR;
    }
    boolean extreme = name.equals("min") || name.equals("max");
    Value result = extreme ? UNDEFINED : Value.of(0);
    int count = 0;
    for (int i = 0; i < list.elements().size(); i++) {
      Value element = args.element(list, i);
      if (element == UNDEFINED) {
        continue;
      } else if (!isNumeric(element)) {
        return ERROR;
      }
      count++;
      if (count == 1) {
        result = element;
      } else if (extreme) {
        result = extreme(name.equals("min"), result, element);
      } else {
        result = Operators.apply(Operator.ADD, result, element);
      }
    }
    return name.equals("avg") && count > 0
        ? Operators.apply(Operator.DIVIDE, result, Value.of((double) count))
        : result;
  }

  private static Value extreme(boolean least, Value best, Value next) {
    boolean better = Operators.apply(least ? Operator.LESS : Operator.GREATER, next, best).isTrue();
    Value winner = better ? next : best;
    return best instanceof Real || next instanceof Real
        ? Value.of(toDouble(winner))
        : Value.of(Operators.toLong(winner));
  }
}
