package allot.classad;

import static allot.classad.HostileExpressions.chain;
import static allot.classad.HostileExpressions.joined;
import static allot.classad.HostileExpressions.nest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Both sides of every limit. */
class LimitsTest {
  /** Well under the default of 1 MiB, which leaves room for the caller. */
  private static final long STACK_BYTES = 768 * 1024;

  private static <T> T onSmallStack(Callable<T> work) throws Exception {
    FutureTask<T> task = new FutureTask<>(work);
    new Thread(null, task, "small stack", STACK_BYTES).start();
    return task.get();
  }

  /** The value of {@code a0}, or why it was stopped. */
  private static String run(String ad) throws Exception {
    ClassAd my = ClassAd.parse(ad);
    return onSmallStack(
        () ->
            Evaluator.limitHit(my.lookup("a0"), my, ClassAd.EMPTY, 0)
                .orElseGet(() -> Evaluator.attribute("a0", my, ClassAd.EMPTY, 0).toString()));
  }

  private static String evaluate(String expr) throws Exception {
    return run("[a0 = " + expr + "]");
  }

  @Test
  void expressionLength() throws SyntaxException {
    String longest = "1" + " ".repeat(Limits.EXPRESSION_LENGTH - 1);
    assertThat(Expr.parse(longest)).hasToString("1");
    assertThatThrownBy(() -> Expr.parse(longest + " ")).hasMessageContaining("longer than 262144");
  }

  @Test
  void adLength() throws SyntaxException {
    String blanks = " ".repeat(Limits.AD_LENGTH - 5);
    assertThat(ClassAd.parse("[a=1]" + blanks).size()).isOne();
    assertThat(ClassAd.parseLong("a = 1" + blanks).size()).isOne();
    assertThatThrownBy(() -> ClassAd.parse("[a=1] " + blanks)).hasMessageContaining("longer than");
    assertThatThrownBy(() -> ClassAd.parseLong("a = 1 " + blanks)).hasMessageContaining("longer");
  }

  @ParameterizedTest
  @CsvSource({"(,)", "{,}", "[a=,]", "size(,)", "!,''", "x?1:,''", "'',.a", "'',[0]", "x[,]"})
  void nesting(String open, String close) throws Exception {
    String deepest = nest(open, "x", close, Limits.NESTING);
    onSmallStack(
        () -> {
          Expr expr = Expr.parse(deepest);
          ClassAd holder = ClassAd.builder().put("a", expr).build();
          assertThat(ClassAd.parse(holder.toString())).isEqualTo(holder).hasSameHashCodeAs(holder);
          assertThat(Evaluator.limitHit(expr, ClassAd.EMPTY, ClassAd.EMPTY, 0)).isEmpty();
          return assertThatThrownBy(() -> Expr.parse(open + deepest + close))
              .hasMessageContaining("nested more than 256");
        });
  }

  @Test
  void nestingCountsWhatIsBuiltOnTopOfParentheses() {
    String text = nest("(", "x", ")" + ".a".repeat(100), 100);
    assertThatThrownBy(() -> Expr.parse(text)).hasMessageContaining("nested more than");
  }

  @Test
  void nestingInsideEval() throws Exception {
    String deepest = nest("(", "7", ")", Limits.EVAL_NESTING);
    assertThat(evaluate("eval(\"" + deepest + "\")")).isEqualTo("7");
    assertThat(evaluate("eval(\"(" + deepest + ")\")")).isEqualTo("error");
  }

  @Test
  void aLongChainIsOneLevel() throws Exception {
    String text = joined(5000, i -> "TARGET.Owner == \"user" + i + "\"", " || ");
    ClassAd job = ClassAd.builder().put("Owner", "user4999").build();
    onSmallStack(
        () -> {
          Expr expr = Expr.parse(text);
          assertThat(expr).hasToString(text).isEqualTo(Expr.parse(text));
          assertThat(expr).hasSameHashCodeAs(Expr.parse(text));
          assertThat(Exprs.references(expr)).hasSize(5000);
          assertThat(Exprs.conjuncts(Expr.parse(text.replace("||", "&&")))).hasSize(5000);
          return assertThat(Evaluator.evaluate(expr, ClassAd.EMPTY, job, 0).isTrue()).isTrue();
        });
  }

  @Test
  void depth() throws Exception {
    assertThat(run(chain(Limits.DEPTH, "#", "7"))).isEqualTo("7");
    assertThat(run(chain(Limits.DEPTH + 1, "#", "7"))).contains("over 600 deep");
  }

  @Test
  void steps() throws Exception {
    // Each term costs a step, and so does each operator.
    String longest = "-(1" + "+1".repeat(Limits.STEPS / 2 - 2) + ")";
    assertThat(evaluate("(" + longest + ")")).isEqualTo("-49999");
    assertThat(evaluate("((" + longest + "))")).contains("more than 100000 steps");
  }

  @Test
  void stringLength() throws Exception {
    String longest = '"' + "x".repeat(Limits.STRING_LENGTH) + '"';
    assertThat(evaluate("isString(strcat(" + longest + "))")).isEqualTo("true");
    assertThat(evaluate("strcat(" + longest + ", 1)")).contains("string of more than 131072");
  }

  @Test
  void listSize() throws Exception {
    String items = "a,".repeat(Limits.LIST_SIZE);
    assertThat(evaluate("size(split(\"" + items + "\"))")).isEqualTo("10000");
    assertThat(evaluate("size(split(\"" + items + "a\"))")).contains("list of more than 10000");
  }

  @Test
  void regexSize() throws Exception {
    String largest = "a".repeat(Limits.REGEX_SIZE);
    assertThat(evaluate("regexp(\"" + largest + "\", \"b\")")).isEqualTo("false");
    assertThat(evaluate("regexp(\"" + largest + "a\", \"b\")")).contains("over 4096");
    assertThat(evaluate("regexp(\"(a{50}){50}\", \"b\")")).isEqualTo("false");
    assertThat(evaluate("regexp(\"((a{999}){999}){999}\", \"b\")")).contains("over 4096");
    assertThat(evaluate("regexp(\"(a{999})(?i){999}\", \"b\")")).contains("over 4096");
    assertThat(evaluate("regexp(\"(a{999})(?#){999}\", \"b\")")).contains("over 4096");
    assertThat(evaluate("regexp(\"(a{999})\\\\E{999}\", \"b\")")).contains("over 4096");
  }

  @Test
  void regexNesting() throws Exception {
    String deepest = nest("(", "a", ")", Limits.REGEX_NESTING);
    assertThat(evaluate("regexp(\"" + deepest + "\", \"a\")")).isEqualTo("true");
    assertThat(evaluate("regexp(\"(" + deepest + ")\", \"a\")")).contains("nested more than 50");
  }

  @ParameterizedTest
  @CsvSource({"[a-ÿ]+", "[!-\\\\xff]+", "[-a-zà-ÿ\\\\x80-\\\\xbf]+"})
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aRangeBeyondAsciiCanIgnoreCase(String range) throws Exception {
    assertThat(evaluate("regexp(\"^" + range + "$\", \"GRÖ\", \"i\")")).isEqualTo("true");
  }

  @Test
  void aSitesListOfUsersFits() throws Exception {
    String users = joined(3000, i -> "user" + i, ", ");
    assertThat(evaluate("stringListIMember(\"USER2999\", \"" + users + "\")")).isEqualTo("true");
    String pattern = "^(" + joined(300, i -> "user" + i, "|") + ")@";
    assertThat(evaluate("regexp(\"" + pattern + "\", \"user299@example.org\")")).isEqualTo("true");
  }

  @TestFactory
  Stream<DynamicTest> hostileExpressionsAreStoppedEarly() {
    return HostileExpressions.byName().entrySet().stream()
        .map(ad -> dynamicTest(ad.getKey(), () -> checkStopped(ClassAd.parse(ad.getValue()))));
  }

  private static void checkStopped(ClassAd ad) throws Exception {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long allocated =
        onSmallStack(
            () -> {
              assertThat(Evaluator.limitHit(ad.lookup("a0"), ad, ClassAd.EMPTY, 0)).isPresent();
              long before = threads.getCurrentThreadAllocatedBytes();
              assertThat(Evaluator.attribute("a0", ad, ClassAd.EMPTY, 0)).isEqualTo(Value.ERROR);
              return threads.getCurrentThreadAllocatedBytes() - before;
            });
    assertThat(allocated).as("bytes allocated").isLessThan(16 << 20);
  }
}
