package allot.classad;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

/**
 * Compares allot with HTCondor's evaluator on generated expressions. It needs HTCondor, so it is
 * run by hand, as docs/reference/classads.md describes.
 *
 * <p>A disagreement is traced to the innermost subexpressions on which the two disagree, and each
 * of those must be a listed {@link Difference}.
 */
class DifferentialCheck {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int MOST_SHOWN = 2000;

  private final ClassAd my = Outcome.ad(ExpressionGenerator.MY);
  private final ClassAd target = Outcome.ad(ExpressionGenerator.TARGET);
  private final Map<String, Outcome> htcondor = new HashMap<>();
  private final Set<String> unlisted = new TreeSet<>();

  @Test
  void differsFromHtcondorOnlyAsListed() throws Exception {
    int count = Integer.getInteger("count", 100_000);
    ExpressionGenerator generator = new ExpressionGenerator(Long.getLong("seed", 1));
    Set<String> expressions = new LinkedHashSet<>();
    while (expressions.size() < count) {
      expressions.add(generator.next());
    }
    ask(expressions);
    Set<String> parts = new LinkedHashSet<>();
    expressions.stream().filter(this::differs).forEach(text -> collectParts(text, parts));
    ask(parts);

    Map<String, Integer> tally = new TreeMap<>();
    for (String text : expressions) {
      String verdict =
          differs(text) ? "differs: " + cause(text) : "same: " + htcondor.get(text).type();
      tally.merge(verdict, 1, Integer::sum);
    }
    tally.forEach((verdict, times) -> System.out.printf("%7d %s%n", times, verdict));
    unlisted.stream().limit(MOST_SHOWN).forEach(System.out::println);
    Assertions.assertEquals(0, unlisted.size(), "unlisted differences");
  }

  private boolean differs(String text) {
    return !Outcome.of(text, Syntax.OLD, my, target).equals(htcondor.get(text));
  }

  private static List<String> parts(String text) {
    try {
      return Exprs.children(Expr.parse(text)).stream().map(Expr::toString).toList();
    } catch (SyntaxException e) {
      return List.of();
    }
  }

  private static void collectParts(String text, Set<String> found) {
    for (String part : parts(text)) {
      found.add(part);
      collectParts(part, found);
    }
  }

  /** The cause of a disagreement inside this expression, or else on it; empty if there is none. */
  private String cause(String text) {
    String inner = "";
    for (String part : parts(text)) {
      String found = cause(part);
      inner = found.isEmpty() ? inner : found;
    }
    if (!inner.isEmpty() || !differs(text)) {
      return inner;
    } else if (htcondor.get(text).type().equals("crash")) {
      return "HTCondor crashes or hangs";
    }
    try {
      Expr expr = Expr.parse(text);
      return Difference.explaining(expr, my, target)
          .map(Difference::name)
          .orElseGet(() -> report(text));
    } catch (SyntaxException e) {
      return Difference.explaining(text, e).map(Difference::name).orElseGet(() -> report(text));
    }
  }

  private String report(String text) {
    Outcome ours = Outcome.of(text, Syntax.OLD, my, target);
    unlisted.add(text + "\tallot: " + ours + "\tHTCondor: " + htcondor.get(text));
    return "UNLISTED";
  }

  private void ask(Collection<String> expressions) throws IOException, InterruptedException {
    String python =
        Objects.requireNonNull(
            System.getProperty("python"), "give -Dpython=PATH, a Python that has HTCondor");
    List<String> questions = new ArrayList<>();
    for (String text : expressions) {
      questions.add(
          JSON.writeValueAsString(
              Map.of(
                  "expr",
                  text,
                  "my",
                  ExpressionGenerator.MY,
                  "target",
                  ExpressionGenerator.TARGET)));
    }
    Path input = Files.write(Files.createTempFile("questions", ".jsonl"), questions);
    try {
      ProcessBuilder builder = new ProcessBuilder(python, "src/test/python/htcondor_oracle.py");
      builder.environment().putAll(Map.of("TZ", "UTC", "PYTHONUTF8", "1"));
      Process oracle =
          builder
              .redirectInput(input.toFile())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      List<String> answers = oracle.inputReader().lines().toList();
      Assertions.assertEquals(0, oracle.waitFor(), "the oracle's exit status");
      Assertions.assertEquals(expressions.size(), answers.size(), "answers");
      int next = 0;
      for (String text : expressions) {
        JsonNode answer = JSON.readTree(answers.get(next++));
        String type = answer.get("type").asText().replace("aborted", "error");
        htcondor.put(text, new Outcome(type, answer.get("text").asText()));
      }
    } finally {
      Files.delete(input);
    }
  }
}
