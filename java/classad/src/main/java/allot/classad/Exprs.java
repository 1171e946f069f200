package allot.classad;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Questions about the shape of an expression. None recurses, so a chain may be of any length. */
public final class Exprs {
  private Exprs() {}

  /** The terms that {@code &&} joins, left to right, without their enclosing parentheses. */
  public static List<Expr> conjuncts(Expr expr) {
    List<Expr> terms = new ArrayList<>();
    Deque<Expr> pending = new ArrayDeque<>();
    pending.push(expr);
    while (!pending.isEmpty()) {
      Expr next = withoutParens(pending.pop());
      if (next instanceof Expr.Binary and && and.operator() == Expr.Operator.AND) {
        pending.push(and.right());
        pending.push(and.left());
      } else {
        terms.add(next);
      }
    }
    return terms;
  }

  /** Every use of a name, left to right, repeats included. */
  public static List<Expr.Reference> references(Expr expr) {
    List<Expr.Reference> found = new ArrayList<>();
    Deque<Expr> pending = new ArrayDeque<>();
    pending.push(expr);
    while (!pending.isEmpty()) {
      Expr next = pending.pop();
      if (next instanceof Expr.Reference reference) {
        found.add(reference);
      }
      List<Expr> children = children(next);
      for (int i = children.size() - 1; i >= 0; i--) {
        pending.push(children.get(i));
      }
    }
    return found;
  }

  public static Expr withoutParens(Expr expr) {
    Expr inner = expr;
    while (inner instanceof Expr.Parens parens) {
      inner = parens.inner();
    }
    return inner;
  }

  /** The expressions directly inside this one, left to right. */
  public static List<Expr> children(Expr expr) {
    if (expr instanceof Expr.Literal || expr instanceof Expr.Reference) {
      return List.of();
    } else if (expr instanceof Expr.Binary binary) {
      return List.of(binary.left(), binary.right());
    } else if (expr instanceof Expr.Parens parens) {
      return List.of(parens.inner());
    } else if (expr instanceof Expr.Call call) {
      return call.arguments();
    } else if (expr instanceof Expr.Unary unary) {
      return List.of(unary.operand());
    } else if (expr instanceof Expr.ListLiteral list) {
      return list.elements();
    } else if (expr instanceof Expr.Conditional choice) {
      Expr whenTrue = choice.whenTrue();
      return whenTrue == null
          ? List.of(choice.condition(), choice.whenFalse())
          : List.of(choice.condition(), whenTrue, choice.whenFalse());
    } else if (expr instanceof Expr.Subscript subscript) {
      return List.of(subscript.base(), subscript.index());
    } else if (expr instanceof Expr.Select select) {
      Expr base = select.base();
      return base == null ? List.of() : List.of(base);
    }
    List<Expr> values = new ArrayList<>();
    for (ClassAd.Attribute attribute : ((Expr.AdLiteral) expr).ad().attributes()) {
      values.add(attribute.expr());
    }
    return values;
  }
}
