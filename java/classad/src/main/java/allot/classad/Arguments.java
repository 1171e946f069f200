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

  private Value paid(Value value) {
    if (value instanceof Value.Str string) {
      evaluation.spendOnText(string.value().length());
    }
    return value;
  }
}
