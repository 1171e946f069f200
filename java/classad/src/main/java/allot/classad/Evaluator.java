package allot.classad;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Evaluates expressions. It never throws: an evaluation that passes one of the {@link Limits} gives
 * error. Pass {@link ClassAd#EMPTY} where there is no target.
 */
public final class Evaluator {
  private static volatile ZoneId localZone = ZoneOffset.UTC;

  private Evaluator() {}

  /** Says what local time is, for the calendar functions. A program calls it once, at its start. */
  public static void useTimeZone(ZoneId zone) {
    localZone = zone;
  }

  static ZoneId localZone() {
    return localZone;
  }

  /** The value at a time, which {@code time()} gives and from which {@code random()} draws. */
  public static Value evaluate(Expr expr, ClassAd my, ClassAd target, long nowSeconds) {
    return evaluate(expr, my, target, nowSeconds, nowSeconds);
  }

  /** The same, with a seed of its own for {@code random()}. */
  public static Value evaluate(Expr expr, ClassAd my, ClassAd target, long nowSeconds, long seed) {
    if (expr instanceof Expr.Literal literal) {
      return literal.value();
    }
    try {
      return new Evaluation(nowSeconds, seed).evaluate(expr, Frame.matching(my, target));
    } catch (Aborted e) {
      return Value.ERROR;
    }
  }

  /** The value of an attribute of {@code my}; undefined if it has none of that name. */
  public static Value attribute(String name, ClassAd my, ClassAd target, long nowSeconds) {
    Expr expr = my.lookup(name);
    return expr == null ? Value.UNDEFINED : evaluate(expr, my, target, nowSeconds);
  }

  /** The values of a list's elements, within the limits of one evaluation; the rest are errors. */
  public static List<Value> elements(Value.ListValue list, long nowSeconds) {
    Evaluation evaluation = new Evaluation(nowSeconds, nowSeconds);
    List<Value> values = new ArrayList<>();
    try {
      for (Expr element : list.elements()) {
        values.add(evaluation.evaluate(element, list.frame));
      }
    } catch (Aborted e) {
      while (values.size() < list.elements().size()) {
        values.add(Value.ERROR);
      }
    }
    return values;
  }

  /** The limit or the refusal that stops this evaluation, in words, if one does. */
  public static Optional<String> limitHit(Expr expr, ClassAd my, ClassAd target, long nowSeconds) {
    try {
      new Evaluation(nowSeconds, nowSeconds).evaluate(expr, Frame.matching(my, target));
      return Optional.empty();
    } catch (Aborted e) {
      return Optional.ofNullable(e.getMessage());
    }
  }
}
