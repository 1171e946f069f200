package allot.core.match;

import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Exprs;
import allot.classad.Value;
import allot.core.Text;
import allot.core.job.Privacy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** One of the tests that a policy expression joins with {@code &&}, and what it came to. */
public record Clause(Expr expr, Value value, ClassAd my, ClassAd target, Allowance steps) {
  private static final int MAX_CLAUSES = 1000;

  private static final int MAX_ATTRIBUTES = 12;
  private static final int MAX_TEXT = 300;

  /** An attribute behind a clause, as the clause spells it. */
  public record Attribute(Expr.Reference reference, Value value) {
    @Override
    public String toString() {
      // Every user can read why a job waits.
      if (Privacy.isPrivate(reference.name()) && !value.isUndefined()) {
        return reference + " is not shown";
      }
      return value.isUndefined()
          ? reference + " is undefined"
          : reference + " = " + brief(value.toString());
    }
  }

  public static List<Clause> allOf(Expr policy, ClassAd my, ClassAd target, Allowance steps) {
    List<Expr> conjuncts = Exprs.conjuncts(policy);
    List<Clause> clauses = new ArrayList<>();
    for (Expr expr : conjuncts.subList(0, Math.min(conjuncts.size(), MAX_CLAUSES))) {
      clauses.add(new Clause(expr, steps.evaluate(expr, my, target), my, target, steps));
    }
    return clauses;
  }

  public static Optional<Clause> firstFailing(
      Expr policy, ClassAd my, ClassAd target, Allowance steps) {
    for (Expr expr : Exprs.conjuncts(policy)) {
      Value value = steps.evaluate(expr, my, target);
      if (!value.isTrue()) {
        return Optional.of(new Clause(expr, value, my, target, steps));
      }
    }
    return Optional.empty();
  }

  /** Of a true expression that joins alternatives with {@code ||}, the first one that is true. */
  public static Clause whyTrue(Expr policy, ClassAd my, ClassAd target, Allowance steps) {
    Expr expr = policy;
    for (int taken = 0; taken < MAX_CLAUSES; taken++) {
      if (expr instanceof Expr.Parens parens) {
        expr = parens.inner();
      } else if (expr instanceof Expr.Binary either && either.operator() == Expr.Operator.OR) {
        boolean left = steps.evaluate(either.left(), my, target).isTrue();
        expr = left ? either.left() : either.right();
      } else {
        break;
      }
    }
    return new Clause(expr, steps.evaluate(expr, my, target), my, target, steps);
  }

  /** The attributes that the clause names, then those that its own side's definitions name. */
  public List<Attribute> attributes() {
    List<Attribute> attributes = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    Deque<Expr.Reference> pending = new ArrayDeque<>(Exprs.references(expr));
    while (!pending.isEmpty() && attributes.size() < MAX_ATTRIBUTES) {
      Expr.Reference reference = pending.remove();
      if (seen.add(reference.toString().toLowerCase(Locale.ROOT))) {
        attributes.add(new Attribute(reference, steps.evaluate(reference, my, target)));
        Expr definition = my.lookup(reference.name());
        if (definition != null && reference.scope() != Expr.Scope.TARGET) {
          pending.addAll(Exprs.references(definition));
        }
      }
    }
    return attributes;
  }

  public String text() {
    return brief(expr.toString());
  }

  public String result() {
    return brief(value.toString());
  }

  /** Such as {@code RequestCpus >= 8 is false (RequestCpus = 4)}. */
  public String describe() {
    List<String> behind = attributes().stream().map(Attribute::toString).toList();
    if (expr instanceof Expr.Literal) {
      return "it is " + text();
    }
    String verdict = text() + " is " + result();
    return behind.isEmpty() ? verdict : verdict + " (" + String.join(", ", behind) + ")";
  }

  public static String brief(String text) {
    return Text.printable(text.length() <= MAX_TEXT ? text : text.substring(0, MAX_TEXT) + "...");
  }
}
