package allot.classad;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.code_intelligence.jazzer.junit.FuzzTest;

/** Replays its inputs; with {@code JAZZER_FUZZ=1} it looks for more. */
class ClassAdFuzzTest {
  private static final ClassAd MY = Outcome.ad(ExpressionGenerator.MY);
  private static final ClassAd TARGET = Outcome.ad(ExpressionGenerator.TARGET);

  /** Any text is refused as syntax, or else evaluates, prints and parses back. */
  @FuzzTest(maxDuration = "1m")
  void anyText(byte[] bytes) throws SyntaxException {
    String text = new String(bytes, UTF_8);
    ClassAd ad;
    try {
      ad = text.startsWith("[") ? ClassAd.parse(text) : ClassAd.parseLong(text);
    } catch (SyntaxException refused) {
      return;
    }
    assertEquals(ad, ClassAd.parse(ad.toString()));
    assertEquals(ad.size(), ad.toLong().lines().count());
    ClassAd my = MY.overlay().putAll(ad).build();
    for (String name : ad.names()) {
      Value value = Evaluator.attribute(name, my, TARGET, Outcome.NOW);
      assertEquals(value.toString(), Evaluator.attribute(name, my, TARGET, Outcome.NOW).toString());
    }
  }
}
