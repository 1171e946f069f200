package allot.classad;

import java.util.List;

/** The arguments of one call. Each is evaluated when the function asks for it. */
final class Arguments {
  private final List<Expr> exprs;
  final Frame frame;
  final Evaluation evaluation;

  Arguments(List<Expr> exprs, Frame frame, Evaluation evaluation) {
    this.exprs = exprs;
    this.frame = frame;
    this.evaluation = evaluation;
  }

  int count() {
    return exprs.size();
  }

  boolean countIn(int fewest, int most) {
    return count() >= fewest && count() <= most;
  }

  Expr expr(int index) {
    return exprs.get(index);
  }

  /** Evaluates an argument, and pays for a pass over it if it is a string. */
  Value get(int index) {
    return paid(evaluation.evaluate(exprs.get(index), frame));
  }

  /** The same for an argument that may be left out. */
  Value get(int index, Value absent) {
    return index < count() ? get(index) : absent;
  }

  /** The same for an element of a list. */
  Value element(Value.ListValue list, int index) {
    return paid(evaluation.evaluate(list.elements().get(index), list.frame));
  }

  /** The value of the only argument; error if there is not exactly one. */
  Value only() {
    return count() == 1 ? get(0) : Value.ERROR;
  }

  /** Every argument's value, from the left. */
  Value[] all() {
    Value[] values = new Value[count()];
    for (int i = 0; i < values.length; i++) {
      values[i] = get(i);
    }
    return values;
  }

  static boolean has(Value[] values, Value wanted) {
    for (Value value : values) {
      if (value == wanted) {
        return true;
      }
    }
    return false;
  }

  /** The result for arguments that will not do: undefined spreads, unless there is an error. */
  static Value exceptional(Value... values) {
    return has(values, Value.UNDEFINED) && !has(values, Value.ERROR)
        ? Value.UNDEFINED
        : Value.ERROR;
  }

  private Value paid(Value value) {
    if (value instanceof Value.Str string) {
      evaluation.spendOnText(string.value().length());
    }
    return value;
  }
}
