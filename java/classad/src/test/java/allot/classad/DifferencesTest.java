package allot.classad;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What allot does where it departs from HTCondor outside the corpus, or is told its surroundings.
 */
class DifferencesTest {
  private static final ClassAd MY = Outcome.ad(ExpressionGenerator.MY);
  private static final ClassAd TARGET = Outcome.ad(ExpressionGenerator.TARGET);

  private static String evaluate(String expr) {
    return Outcome.of(expr, Syntax.OLD, MY, TARGET).toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      textBlock =
          """
          quantize(9223372036854775807, 128) -> error
          replaceAll("^|a", "abc", "-") -> string -abc
          stringListMax("-1,-2") -> integer -1
          getYear(absTime(5000000000)) -> integer 2128
          countMatches(Need, Devices) + MY.Cpus -> integer 9
          size(substr("ö", 1)) -> integer 3
          LEFT.Cpus -> undefined
          true ? 1 : 2 3 -> parse-error
          G0..Cap -> parse-error
          formatTime(absTime(0, 3600), "%z %s") -> string +0100 0
          userHome("root") -> undefined
          userHome("root", "/tmp") -> string /tmp
          time() - CurrentTime + int(currentTime()) -> integer 1700000000
          """)
  void departs(String expr, String expected) {
    assertThat(evaluate(expr)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a(?=b)", "(?<!a)b", "(a)\\1", "a++", "a{2}+", "(?>a)"})
  void refusesBacktrackingAndSaysWhy(String pattern) throws SyntaxException {
    Expr expr = Expr.parse("!isError(regexp(\"" + pattern + "\", \"ab\"))");
    assertThat(Evaluator.evaluate(expr, MY, TARGET, 0)).isEqualTo(Value.ERROR);
    assertThat(Evaluator.limitHit(expr, MY, TARGET, 0).orElseThrow()).contains("backtracking");
  }

  @Test
  void calendarFunctionsUseTheGivenZone() {
    Evaluator.useTimeZone(ZoneId.of("America/Chicago"));
    try {
      assertThat(evaluate("formatTime(1600000000)")).isEqualTo("string Sun Sep 13 07:26:40 2020");
      assertThat(evaluate("string(absTime(\"2020-03-04\"))")).endsWith("2020-03-04T00:00:00-06:00");
      assertThat(evaluate("int(timeZoneOffset())")).isEqualTo("integer -21600");
      assertThat(evaluate("string(dayTime())")).isEqualTo("string 16:13:20");
    } finally {
      Evaluator.useTimeZone(ZoneOffset.UTC);
    }
  }

  @Test
  void randomCoversItsRangeAndRepeatsForASeed() throws SyntaxException {
    Expr expr = Expr.parse("random(3) * 10 + random(3)");
    Set<String> drawn = new HashSet<>();
    for (long seed = 0; seed < 200; seed++) {
      Value value = Evaluator.evaluate(expr, MY, TARGET, 0, seed);
      assertThat(Evaluator.evaluate(expr, MY, TARGET, 0, seed)).isEqualTo(value);
      drawn.add(value.toString());
    }
    assertThat(drawn).containsOnly("0", "1", "2", "10", "11", "12", "20", "21", "22");
  }
}
