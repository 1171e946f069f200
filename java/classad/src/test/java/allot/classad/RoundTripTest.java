package allot.classad;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.StringLength;

/** What is printed parses back to what it was. */
class RoundTripTest {
  @Property(seed = "1", tries = 3000)
  void parsePrintParse(@ForAll long seed) throws SyntaxException {
    String text = new ExpressionGenerator(seed).next();
    Assume.that(
        !Outcome.of(text, Syntax.OLD, ClassAd.EMPTY, ClassAd.EMPTY).equals(Outcome.PARSE_ERROR));
    Expr expr = Expr.parse(text);
    assertThat(Expr.parse(expr.unparse(Syntax.NEW), Syntax.NEW)).isEqualTo(expr);
    String old = expr.unparse(Syntax.OLD);
    assertThat(Expr.parse(old)).hasToString(old);
  }

  @Property(seed = "2", tries = 500)
  void anAdKeepsAnyNameStringAndNumber(
      @ForAll @StringLength(min = 1, max = 8) String name,
      @ForAll @CharRange(from = 0, to = 0xa0) @StringLength(max = 40) String controls,
      @ForAll String text,
      @ForAll long bits)
      throws SyntaxException {
    ClassAd ad =
        ClassAd.builder()
            .put(name, controls + text)
            .put("Integer", bits)
            .put("Real", Double.longBitsToDouble(Long.reverse(bits)))
            .build();
    assertThat(ClassAd.parse(ad.toString())).isEqualTo(ad);
  }

  @Property(seed = "3", tries = 500)
  void noStringForgesALineOrAnAttribute(
      @ForAll @CharRange(from = 0, to = 0xa0) @StringLength(max = 40) String text)
      throws SyntaxException {
    String lines =
        ClassAd.builder().put("Args", text + "\\\"\nOwner = \"root" + text).build().toLong();
    assertThat(lines).matches("[^\\p{Cc}]*\n");
    assertThat(ClassAd.parseLong(lines).names()).containsExactly("Args");
  }
}
