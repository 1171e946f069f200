package allot.classad;

/**
 * Evaluations at one moment that share a number of steps. Each has its own {@link Limits}; this
 * bounds a decision that takes many. Once the steps are spent, everything gives error.
 */
public final class Allowance {
  private final long now;
  private long left;

  public Allowance(long steps, long nowSeconds) {
    this.left = steps;
    this.now = nowSeconds;
  }

  public boolean isSpent() {
    return left <= 0;
  }

  public Value evaluate(Expr expr, ClassAd my, ClassAd target) {
    if (isSpent()) {
      return Value.ERROR;
    }
    if (expr instanceof Expr.Literal literal) {
      return literal.value();
    }
    Evaluation evaluation = new Evaluation(now, now);
    try {
      return evaluation.evaluate(expr, Frame.matching(my, target));
    } catch (Aborted e) {
      return Value.ERROR;
    } finally {
      left -= Math.min(evaluation.stepsTaken(), Limits.STEPS);
    }
  }
}
