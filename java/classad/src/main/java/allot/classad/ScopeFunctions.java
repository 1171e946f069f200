package allot.classad;

import static allot.classad.Value.ERROR;
import static allot.classad.Value.UNDEFINED;

import allot.classad.Expr.Reference;
import allot.classad.Expr.Scope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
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
      return args.evaluation.evaluate(Parser.argumentOfEval(text.value()), args.frame);
    } catch (SyntaxException e) {
      args.evaluation.spend(STEPS_PER_SYNTAX_ERROR);
      return ERROR;
    }
  }

  static Value unparse(Arguments args) {
    if (args.count() != 1 || !isName(args.expr(0))) {
      return ERROR;
    }
    Expr expr =
        args.expr(0) instanceof Reference name && name.scope() == Scope.NONE
            ? args.evaluation.find(name.key, args.frame)
            : null;
    return args.evaluation.string(
        expr == null ? "" : Printer.print(expr, Printer.Style.PRETTY, args.evaluation));
  }

  private static boolean isName(Expr expr) {
    return expr instanceof Reference || expr instanceof Expr.Select;
  }

  /** An attribute's expression, and the ad that holds it. */
  private record Definition(Expr expr, Frame frame) {}

  private static @Nullable Definition define(Reference name, Frame start, Evaluation evaluation) {
    if (name.scope() != Scope.TARGET) {
      for (Frame frame = start; frame != null; frame = frame.parent) {
        Expr expr = evaluation.find(name.key, frame);
        if (expr != null) {
          return new Definition(expr, frame);
        }
      }
    }
    Frame other = name.scope() == Scope.MY ? null : evaluation.outermost(start).fallback;
    Expr expr = other == null ? null : evaluation.find(name.key, other);
    return other == null || expr == null ? null : new Definition(expr, other);
  }

  /** The names that an attribute needs from elsewhere; with a pattern, whether any matches it. */
  static Value unresolved(Arguments args) {
    if (!args.countIn(1, 2) || !isName(args.expr(0))) {
      return ERROR;
    }
    Definition root =
        args.expr(0) instanceof Reference name ? define(name, args.frame, args.evaluation) : null;
    if (root == null) {
      return UNDEFINED;
    }
    List<String> names = externalNames(root, args.evaluation);
    if (args.count() == 1) {
      return args.evaluation.string(String.join(",", names));
    }
    if (!(args.evaluation.evaluate(args.expr(1), root.frame()) instanceof Value.Str pattern)) {
      throw new Aborted("the pattern given to unresolved() is not a string");
    }
    Regex regex = Regex.compile(pattern.value(), "i", args.evaluation);
    return regex == null
        ? ERROR
        : Value.of(names.stream().anyMatch(name -> regex.coversPartOf(name, args.evaluation)));
  }

  /** A name with no scope that only the other ad defines counts as external too. */
  private static List<String> externalNames(Definition root, Evaluation evaluation) {
    Map<String, String> external = new TreeMap<>();
    Set<Expr> followed = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Definition> pending = new ArrayDeque<>(List.of(root));
    while (!pending.isEmpty()) {
      Definition next = pending.pop();
      Expr base = next.expr();
      Deque<String> path = new ArrayDeque<>();
      while (base instanceof Expr.Select select && select.base() != null) {
        evaluation.spend(4 + select.name().length() / Limits.CHARACTERS_PER_STEP);
        path.push(select.name());
        base = select.base();
      }
      if (base instanceof Reference name) {
        evaluation.spend(8);
        Definition found = define(name, next.frame(), evaluation);
        if (found == null
            || (name.scope() == Scope.NONE && found.frame() == next.frame().fallback)) {
          path.push(name.name());
          String dotted = String.join(".", path);
          external.putIfAbsent(Ascii.lower(dotted), dotted);
        } else if (followed.add(found.expr())) {
          pending.push(found);
        }
      }
      for (Expr child : Exprs.children(base)) {
        evaluation.spend(4);
        pending.add(new Definition(child, next.frame()));
      }
    }
    external.remove("currenttime");
    return new ArrayList<>(external.values());
  }

  /**
   * {@code evalInEachContext}, or {@code countMatches}, which counts the results that are true. A
   * name that the caller can see, such as {@code RequireGPUs}, stands for its expression, and the
   * list is then evaluated in the ad that defines it.
   */
  static Value inEachContext(Arguments args, boolean count) {
    if (args.count() != 2) {
      return ERROR;
    }
    Definition test = new Definition(args.expr(0), args.frame);
    if (args.expr(0) instanceof Reference name) {
      Definition found = define(name, args.frame, args.evaluation);
      if (found != null) {
        test = found;
      } else if (name.scope() != Scope.NONE) {
        return count ? Value.of(0) : UNDEFINED;
      }
    }
    Value contexts = args.evaluation.evaluate(args.expr(1), test.frame());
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
        result = args.evaluation.evaluate(test.expr(), new Frame(ad.ad(), ad.frame.parent, other));
      }
      matches += result.isTrue() ? 1 : 0;
      results.add(result);
    }
    return count ? Value.of(matches) : args.evaluation.list(results);
  }
}
