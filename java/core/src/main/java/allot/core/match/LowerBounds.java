package allot.core.match;

import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Expr.Operator;
import allot.classad.Exprs;
import java.util.Optional;
import java.util.OptionalDouble;

/** Finds the least of a resource that a job's Requirements would accept. */
record LowerBounds(String resource, ClassAd job, ClassAd slot, Allowance steps) {
  /** Alternatives nested deeper than this size nothing. */
  private static final int MAX_DEPTH = 16;

  /**
   * A bound on one resource.
   *
   * @param exact whether no larger amount would do either
   */
  record Bound(long amount, boolean exact) {}

  Optional<Bound> in(Expr requirements) {
    return in(requirements, 0);
  }

  private Optional<Bound> in(Expr expr, int depth) {
    Optional<Bound> highest = Optional.empty();
    for (Expr clause : Exprs.conjuncts(expr)) {
      if (depth < MAX_DEPTH && Exprs.withoutParens(clause) instanceof Expr.Binary binary) {
        Optional<Bound> bound =
            binary.operator() == Operator.OR ? ofEither(binary, depth) : ofComparison(binary);
        if (bound.isPresent()
            && (highest.isEmpty() || bound.get().amount() > highest.get().amount())) {
          highest = bound;
        }
      }
    }
    return highest;
  }

  /** An alternative that holds already needs no larger slot; otherwise the cheaper one is met. */
  private Optional<Bound> ofEither(Expr.Binary either, int depth) {
    Optional<Bound> left = in(either.left(), depth + 1);
    Optional<Bound> right = in(either.right(), depth + 1);
    if (left.isPresent() && right.isPresent()) {
      return left.get().amount() <= right.get().amount() ? left : right;
    }
    if (left.isEmpty() && right.isEmpty()) {
      return left;
    }
    Expr unbounded = left.isEmpty() ? either.left() : either.right();
    if (steps.evaluate(unbounded, job, slot).isTrue()) {
      return Optional.empty();
    }
    return left.isPresent() ? left : right;
  }

  private Optional<Bound> ofComparison(Expr.Binary comparison) {
    Operator operator = comparison.operator();
    boolean onLeft = isResource(comparison.left());
    if (onLeft == isResource(comparison.right())) {
      return Optional.empty();
    }
    boolean exact = operator == Operator.EQUAL || operator == Operator.IS;
    boolean above = operator == (onLeft ? Operator.GREATER : Operator.LESS);
    boolean atLeast = operator == (onLeft ? Operator.GREATER_OR_EQUAL : Operator.LESS_OR_EQUAL);
    if (!exact && !above && !atLeast) {
      return Optional.empty();
    }
    OptionalDouble limit =
        steps.evaluate(onLeft ? comparison.right() : comparison.left(), job, slot).number();
    if (limit.isEmpty()) {
      return Optional.empty();
    }
    double least = above ? Math.floor(limit.getAsDouble()) + 1 : Math.ceil(limit.getAsDouble());
    return Optional.of(new Bound(Math.max(0, (long) least), exact));
  }

  private boolean isResource(Expr expr) {
    return Exprs.withoutParens(expr) instanceof Expr.Reference reference
        && reference.name().equalsIgnoreCase(resource)
        && (reference.scope() == Expr.Scope.TARGET
            || (reference.scope() == Expr.Scope.NONE && job.lookup(resource) == null));
  }
}
