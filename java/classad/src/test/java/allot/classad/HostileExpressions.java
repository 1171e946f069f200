package allot.classad;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Ads whose attribute {@code a0} would take for ever, or all the memory or stack, if it could. */
final class HostileExpressions {
  /** Each is near the limit on size, in a shape along which RE2 recurses. */
  private static final String[] DEEPEST_PATTERNS = {
    "a?".repeat(680),
    "()".repeat(680),
    "^|".repeat(680),
    "a{0,450}",
    "(a??){0,150}",
    "\\\\b{2}".repeat(500)
  };

  private HostileExpressions() {}

  static Map<String, String> byName() {
    Map<String, String> ads = new LinkedHashMap<>();
    ads.put("mutual recursion", "[a0 = b; b = a0]");
    ads.put("recursion that branches", "[a0 = isError(a0) || isError(a0)]");
    ads.put("recursion through eval", "[a0 = eval(\"a0\")]");
    ads.put("recursion through lists", "[a0 = sum({max({a0})})]");
    ads.put("recursion through contexts", "[a0 = countMatches(a0 > 0, {[], []})]");
    ads.put("recursion through the largest frames", "[a0 = formatTime(a0)]");
    ads.put("a list that holds itself", "[l = {l}; a0 = l.x]");
    ads.put(
        "recursion, then deep parsing",
        deepThen("eval(\"" + nest("size(", "1", ")", Limits.EVAL_NESTING) + "\")"));
    ads.put("recursion, then deep printing", deepThen("string(" + nest("{", "1", "}", 250) + ")"));
    ads.put(
        "recursion, then a deep regex", deepThen("regexp(\"" + "a?".repeat(600) + "\", \"b\")"));
    for (String pattern : DEEPEST_PATTERNS) {
      String use = "regexps(" + quote(pattern) + ", \"\", \"\\\\0\") + a0";
      ads.put("a long regex: " + pattern.substring(0, 4), chain(20, "debug(#)", use));
    }

    ads.put("doubling strings", ladder("strcat(#, #)", "\"xx\""));
    ads.put("doubling by join", ladder("join(#, 1, 2, 3)", "\"xx\""));
    ads.put("doubling by replacement", ladder("replaceAll(\".\", #, \"\\\\0\\\\0\")", "\"xx\""));
    ads.put("doubling by quoting", ladder("listToArgs({#})", "\"'\""));
    ads.put("doubling by escaping", ladder("string(splitUserName(#))", "\"\\\\\""));
    ads.put("doubling lists", ladder("evalInEachContext((#), {[], []})", "1"));
    ads.put("shared values", ladder("[x = 1].x + {#, #}.x", "[x = 1]"));
    ads.put("exponential sharing", ladder("# + #", "1"));
    String words = quote(joined(20_000, i -> "w" + i, ","));
    String names = joined(5000, i -> "n" + i + " = 1.5", ";");
    Map<String, String> costly = new LinkedHashMap<>();
    costly.put("comparing", quote("x".repeat(100_000)) + " == " + quote("X".repeat(100_000)));
    costly.put("measuring", "size(" + quote("é".repeat(100_000)) + ")");
    costly.put("splitting", "size(split(" + quote("a,".repeat(10_000)) + "))");
    costly.put("separators", "stringListSize(" + words + ", " + quote("é".repeat(50_000)) + ")");
    costly.put("subsets", "stringListISubsetMatch(" + words + ", " + words + ")");
    costly.put("reading reals", "real(\"2.2250738585072011" + "1".repeat(300) + "e-308\")");
    costly.put("summing text", "stringListSum(" + quote("1e-300,".repeat(1000)) + ")");
    costly.put("printing reals", "size(string(4.9e-324))");
    costly.put("printing ads", "size(string([" + names + "]))");
    costly.put("parsing", "eval(\"1e-320+1e-320+1e-320\")");
    costly.put("failing to parse", "isError(eval(\"(\"))");
    costly.put("compiling", "regexp(\"(a{40}){40}\", \"\") + regexp(\"(b{40}){40}\", \"\")");
    costly.put(
        "compiling classes", "regexp(" + quote("[^a]\\\\W".repeat(300)) + ", \"\\n\", \"i\")");
    costly.put(
        "compiling choices",
        "regexp(" + quote(joined(60, i -> "a".repeat(i) + "b", "|")) + ", \"\\n\")");
    costly.put("failing to compile", "isError(regexp(\"(\", \"\"))");
    costly.put("matching", "regexp(\"(a*){200}b\", " + quote("a".repeat(100_000)) + ")");
    costly.put(
        "capturing", "size(regexps(" + quote("(a*)".repeat(300)) + ", \"aaaaaaaa\", \"\\\\1\"))");
    costly.put(
        "rescanning", "size(replaceAll(\"a(.*z)?\", " + quote("a".repeat(50_000)) + ", \"\"))");
    costly.put("many matches", "size(replaceAll(\"a\", " + quote("a".repeat(1000)) + ", \"\"))");
    costly.put("formatting times", "size(formatTime(0, " + quote("%c%Z".repeat(100)) + "))");
    costly.put("reading times", "int(absTime(\"2020-01-01T00:00:00Z\"))");
    costly.put(
        "environments",
        "size(mergeEnvironment(" + quote(joined(1000, i -> "v" + i + "=1", " ")) + "))");
    costly.put("long names", "isUndefined(MY[" + quote("N".repeat(100_000)) + "])");
    costly.forEach((name, expr) -> ads.put("repeatedly " + name, ladder("# + #", expr)));
    return ads;
  }

  /** Sixty attributes, each of which puts the next in place of {@code #}. */
  private static String ladder(String rung, String last) {
    return chain(60, rung, last);
  }

  private static String deepThen(String last) {
    return "[a0 = b0 + a0; "
        + chain(Limits.DEPTH / 2 - 10, "debug(#)", last)
            .replaceAll("\\ba(\\d+)", "b$1")
            .substring(1);
  }

  static String chain(int length, String link, String last) {
    String links = joined(length, i -> "a" + i + " = " + link.replace("#", "a" + (i + 1)), "; ");
    return "[" + links + "; a" + length + " = " + last + "]";
  }

  static String nest(String open, String inner, String close, int levels) {
    return open.repeat(levels) + inner + close.repeat(levels);
  }

  static String joined(int count, IntFunction<String> item, String separator) {
    return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(separator));
  }

  private static String quote(String text) {
    return '"' + text + '"';
  }
}
