package allot.classad;

import static allot.classad.Arguments.exceptional;
import static allot.classad.Value.ERROR;
import static allot.classad.Value.UNDEFINED;

import allot.classad.Expr.Operator;
import allot.classad.Value.AbsoluteTime;
import allot.classad.Value.Bool;
import allot.classad.Value.Int;
import allot.classad.Value.Real;
import allot.classad.Value.RelativeTime;
import allot.classad.Value.Str;

/** What the operators do to values. Those that may skip an operand are in {@link Evaluation}. */
final class Operators {
  private Operators() {}

  /** A value as a condition: one of the four constants true, false, undefined and error. */
  static Value truth(Value value) {
    if (value instanceof Bool bool) {
      return Value.of(bool.value());
    } else if (value instanceof Int || value instanceof Real) {
      return Value.of(value.isTrue());
    }
    return value == UNDEFINED ? UNDEFINED : ERROR;
  }

  /** Whether arithmetic takes it: a boolean counts as 0 or 1. */
  static boolean isNumeric(Value value) {
    return value instanceof Int || value instanceof Real || value instanceof Bool;
  }

  static long toLong(Value numeric) {
    if (numeric instanceof Int integer) {
      return integer.value();
    }
    return numeric instanceof Real real ? truncate(real.value()) : numeric.isTrue() ? 1 : 0;
  }

  /** As on x86, a real that no integer can hold becomes the most negative one. */
  static long truncate(double value) {
    return value < 0x1p63 ? (long) value : Long.MIN_VALUE;
  }

  static double toDouble(Value numeric) {
    return numeric instanceof Real real ? real.value() : (double) toLong(numeric);
  }

  static Value apply(Expr.UnaryOperator operator, Value operand) {
    if (operator == Expr.UnaryOperator.NOT) {
      return truth(operand) instanceof Bool bool ? Value.of(!bool.value()) : truth(operand);
    }
    int sign = operator == Expr.UnaryOperator.MINUS ? -1 : 1;
    if (operator == Expr.UnaryOperator.COMPLEMENT) {
      if (operand instanceof Int integer) {
        return Value.of(~integer.value());
      }
    } else if (operand instanceof Int integer) {
      return Value.of(sign * integer.value());
    } else if (operand instanceof Real real) {
      return Value.of(sign * real.value());
    } else if (operand instanceof RelativeTime time) {
      return new RelativeTime(sign * time.seconds());
    }
    return exceptional(operand, operand);
  }

  static Value apply(Operator operator, Value left, Value right) {
    if (left instanceof Int a && right instanceof Int b) {
      return integers(operator, a.value(), b.value());
    } else if (operator == Operator.IS || operator == Operator.ISNT) {
      return identity(operator == Operator.IS, left, right);
    } else if (left instanceof Str a && right instanceof Str b) {
      return ordering(operator, Ascii.compare(a.value(), b.value(), true));
    } else if (!isNumeric(left) || !isNumeric(right)) {
      return left instanceof Exceptional || right instanceof Exceptional
          ? exceptional(left, right)
          : times(operator, left, right);
    } else if (left instanceof Real || right instanceof Real) {
      return reals(operator, toDouble(left), toDouble(right));
    }
    return switch (operator) {
      case BIT_AND, BIT_OR, BIT_XOR, SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED -> ERROR;
      default -> integers(operator, toLong(left), toLong(right));
    };
  }

  private static Value identity(boolean wanted, Value left, Value right) {
    boolean same;
    if (left.getClass() != right.getClass()) {
      same = false;
    } else if (left instanceof Str a && right instanceof Str b) {
      same = a.value().equals(b.value());
    } else if (left instanceof Exceptional) {
      same = left == right;
    } else if (isNumeric(left)) {
      same = toDouble(left) == toDouble(right);
    } else if (left instanceof Value.ListValue a && right instanceof Value.ListValue b) {
      // To HTCondor a list that a function made is of another type than one that was written.
      return (a.frame == Frame.NOWHERE) == (b.frame == Frame.NOWHERE) ? ERROR : Value.of(!wanted);
    } else if (left instanceof Value.AdValue) {
      return ERROR;
    } else {
      same = left.equals(right);
    }
    return Value.of(same == wanted);
  }

  private static Value integers(Operator operator, long a, long b) {
    return switch (operator) {
      case ADD -> Value.of(a + b);
      case SUBTRACT -> Value.of(a - b);
      case MULTIPLY -> Value.of(a * b);
      case DIVIDE -> b == 0 ? ERROR : Value.of(a == Long.MIN_VALUE && b == -1 ? ~a : a / b);
      case MODULO -> b == 0 ? ERROR : Value.of(a % b);
      case BIT_AND -> Value.of(a & b);
      case BIT_OR -> Value.of(a | b);
      case BIT_XOR -> Value.of(a ^ b);
      case SHIFT_LEFT -> Value.of(a << b);
      case SHIFT_RIGHT -> Value.of(a >= 0 ? a >> b : a >> Math.max(0, Math.min(b, 63)));
      // HTCondor clears the sign with one shift, and then shifts by the rest.
      case SHIFT_RIGHT_UNSIGNED -> Value.of(a >= 0 ? a >> b : (a >>> 1) >> (b - 1));
      default -> ordering(operator, Long.compare(a, b));
    };
  }

  private static Value reals(Operator operator, double a, double b) {
    return switch (operator) {
      case ADD -> real(a + b);
      case SUBTRACT -> real(a - b);
      case MULTIPLY -> real(a * b);
      case DIVIDE -> real(a / b);
      case EQUAL -> Value.of(a == b);
      case NOT_EQUAL -> Value.of(a != b);
      case LESS -> Value.of(a < b);
      case LESS_OR_EQUAL -> Value.of(a <= b);
      case GREATER -> Value.of(a > b);
      case GREATER_OR_EQUAL -> Value.of(a >= b);
      default -> ERROR;
    };
  }

  /** HTCondor takes positive infinity for an overflow, and lets negative infinity and NaN by. */
  private static Value real(double result) {
    return result == Double.POSITIVE_INFINITY ? ERROR : Value.of(result);
  }

  private static Value ordering(Operator operator, int order) {
    return switch (operator) {
      case EQUAL, IS -> Value.of(order == 0);
      case NOT_EQUAL, ISNT -> Value.of(order != 0);
      case LESS -> Value.of(order < 0);
      case LESS_OR_EQUAL -> Value.of(order <= 0);
      case GREATER -> Value.of(order > 0);
      case GREATER_OR_EQUAL -> Value.of(order >= 0);
      default -> ERROR;
    };
  }

  private static Value times(Operator operator, Value left, Value right) {
    boolean additive = operator == Operator.ADD || operator == Operator.SUBTRACT;
    int sign = operator == Operator.SUBTRACT ? -1 : 1;
    if (left instanceof AbsoluteTime a && right instanceof AbsoluteTime b) {
      return operator == Operator.SUBTRACT
          ? new RelativeTime((double) (a.seconds() - b.seconds()))
          : ordering(operator, Long.compare(a.seconds(), b.seconds()));
    } else if (left instanceof AbsoluteTime a && right instanceof RelativeTime b && additive) {
      return new AbsoluteTime(a.seconds() + sign * (long) b.seconds(), a.offset());
    } else if (left instanceof RelativeTime a && right instanceof RelativeTime b) {
      return additive
          ? new RelativeTime(a.seconds() + sign * b.seconds())
          : ordering(operator, Double.compare(a.seconds() + 0.0, b.seconds() + 0.0));
    } else if (left instanceof RelativeTime && right instanceof AbsoluteTime) {
      return operator == Operator.ADD ? times(operator, right, left) : ERROR;
    } else if (left instanceof RelativeTime a && right.number().isPresent()) {
      if (operator == Operator.MULTIPLY) {
        return new RelativeTime(a.seconds() * toDouble(right));
      }
      return operator == Operator.DIVIDE ? new RelativeTime(a.seconds() / toDouble(right)) : ERROR;
    }
    return right instanceof RelativeTime
            && operator == Operator.MULTIPLY
            && left.number().isPresent()
        ? times(operator, right, left)
        : ERROR;
  }
}
