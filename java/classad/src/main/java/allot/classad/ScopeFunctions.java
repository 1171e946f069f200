package allot.classad;

import static allot.classad.Value.ERROR;
import static allot.classad.Value.UNDEFINED;

import allot.classad.Expr.Reference;
import allot.classad.Expr.Scope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Functions on expressions themselves, and on where they are evaluated. */
final class ScopeFunctions {
  /** What it costs to make and throw away a syntax error. */
  private static final int STEPS_PER_SYNTAX_ERROR = 2000;

  private ScopeFunctions() {}

  static Value eval(Arguments args) {
    if (!(StringFunctions.toText(args.only(), args.evaluation) instanceof Value.Str text)) {
      return ERROR;
    }
    args.evaluation.spend(8 + 2L * text.value().length());
    try {
      return args.evaluation.evaluate(Expr.parse(text.value(), Syntax.NEW), args.frame);
    } catch (SyntaxException e) {
      args.evaluation.spend(STEPS_PER_SYNTAX_ERROR);
      return ERROR;
    }
  }

  static Value unparse(Arguments args) {
    if (args.count() != 1 || !isName(args.expr(0))) {
      return ERROR;
    }
    Expr expr = ownAttribute(args);
    return args.evaluation.string(
        expr == null ? "" : Printer.print(expr, Printer.Style.PRETTY, args.evaluation));
  }

  private static boolean isName(Expr expr) {
    return expr instanceof Reference || expr instanceof Expr.Select;
  }

  private static @Nullable Expr ownAttribute(Arguments args) {
    return args.expr(0) instanceof Reference name && name.scope() == Scope.NONE
        ? args.evaluation.find(name.key, args.frame)
        : null;
  }

  /** The names that an attribute needs from elsewhere; with a pattern, whether any matches it. */
  static Value unresolved(Arguments args) {
    if (!args.countIn(1, 2) || !isName(args.expr(0))) {
      return ERROR;
    }
    Expr expr = ownAttribute(args);
    if (expr == null) {
      return UNDEFINED;
    }
    List<String> names = externalNames(expr, args);
    if (args.count() == 1) {
      return args.evaluation.string(String.join(",", names));
    }
    return args.get(1) instanceof Value.Str pattern
        ? RegexFunctions.matchesAny(pattern.value(), "i", names, args.evaluation)
        : ERROR;
  }

  private static List<String> externalNames(Expr root, Arguments args) {
    Map<String, String> external = new TreeMap<>();
    Set<String> followed = new HashSet<>();
    Deque<Expr> pending = new ArrayDeque<>(List.of(root));
    while (!pending.isEmpty()) {
      Expr next = pending.pop();
      args.evaluation.spend(4);
      if (next instanceof Reference name) {
        Expr own = args.evaluation.find(name.key, args.frame);
        if (own == null || name.scope() == Scope.TARGET) {
          external.putIfAbsent(name.key, name.name());
        } else if (followed.add(name.key)) {
          pending.push(own);
        }
      }
      List<Expr> children = Exprs.children(next);
      args.evaluation.spend(children.size());
      pending.addAll(children);
    }
    return new ArrayList<>(external.values());
  }

  /** {@code evalInEachContext}, or {@code countMatches}, which counts the results that are true. */
  static Value inEachContext(Arguments args, boolean count) {
    if (args.count() != 2) {
      return ERROR;
    }
    Expr expr = dereference(args);
    Value contexts = args.get(1);
    if (!(contexts instanceof Value.ListValue list)) {
      return contexts == UNDEFINED && count ? Value.of(0) : Arguments.exceptional(contexts);
    }
    List<Value> results = new ArrayList<>();
    int matches = 0;
    for (int i = 0; i < list.elements().size(); i++) {
      Value context = args.element(list, i);
      Value result = Arguments.exceptional(context);
      if (context instanceof Value.AdValue ad) {
        Frame other = args.evaluation.outermost(ad.frame).fallback;
        result = args.evaluation.evaluate(expr, new Frame(ad.ad(), ad.frame.parent, other));
      }
      matches += result.isTrue() ? 1 : 0;
      results.add(result);
    }
    return count ? Value.of(matches) : args.evaluation.list(results);
  }

  /** A name that the caller can see stands for its expression, as {@code RequireGPUs} does. */
  private static Expr dereference(Arguments args) {
    if (!(args.expr(0) instanceof Reference name)) {
      return args.expr(0);
    }
    Expr found = null;
    if (name.scope() != Scope.TARGET) {
      for (Frame frame = args.frame; frame != null && found == null; frame = frame.parent) {
        found = args.evaluation.find(name.key, frame);
      }
    }
    Frame other = args.evaluation.outermost(args.frame).fallback;
    if (found == null && name.scope() != Scope.MY && other != null) {
      found = args.evaluation.find(name.key, other);
    }
    if (found != null) {
      return found;
    }
    return name.scope() == Scope.NONE ? name : Expr.of(UNDEFINED);
  }
}
