package allot.classad;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.classad.Expr.Binary;
import allot.classad.Expr.Operator;
import allot.classad.Expr.Reference;
import allot.classad.Expr.Scope;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The library as its callers see it: ads, trees and messages. */
class ClassAdTest {
  private final ClassAd base = ClassAd.builder().put("Cpus", 8).put("Name", "slot1").build();

  @Test
  void anOverlayHidesWithoutChanging() {
    ClassAd child = base.overlay().put("CPUS", 2).put("Load", 0.5).build();
    assertThat(child.toLong()).isEqualTo("CPUS = 2\nName = \"slot1\"\nLoad = 0.5\n");
    assertThat(child.overlay().remove("name").build().names()).containsExactly("CPUS", "Load");
    assertThat(child.lookup("name")).isEqualTo(Expr.of(Value.of("slot1")));
    assertThat(base).hasToString("[ Cpus = 8; Name = \"slot1\" ]");
  }

  @Test
  void aBuiltAdIsSafeFromItsBuilder() {
    ClassAd.Builder builder = base.toBuilder();
    ClassAd built = builder.build();
    builder.put("Cpus", 1).remove("Name").putAll(Outcome.ad("[x = 1]"));
    assertThat(built).isEqualTo(base).isNotEqualTo(builder.build());
  }

  @Test
  void theLongFormIsReadAsPeopleSaveIt() throws SyntaxException {
    assertThat(ClassAd.parseLong("\ufeff# a slot\r\n\r\n\tcpus=8 \r\nName = \"slot1\""))
        .isEqualTo(base);
    assertThatThrownBy(() -> ClassAd.parseLong("a = 1\nb = 2 +\n"))
        .hasMessageStartingWith("line 2, column 8:");
  }

  @Test
  void listsAndInfinitiesSurviveTheText() throws SyntaxException {
    ClassAd ad =
        ClassAd.builder()
            .put("Ids", Value.of(List.of(Value.of("a"), Value.of(base))))
            .put("Far", Double.NEGATIVE_INFINITY)
            .put("Odd", Double.NaN)
            .build();
    assertThat(ClassAd.parse(ad.toString())).isEqualTo(ad);
    Value ids = Evaluator.attribute("ids", ad, ClassAd.EMPTY, 0);
    assertThat(Evaluator.elements((Value.ListValue) ids, 0))
        .containsExactly(Value.of("a"), Value.of(base));
  }

  @Test
  void aTreeBuiltByHandPrintsTheParenthesesThatItNeeds() throws SyntaxException {
    Expr either = Expr.parse("a || b");
    assertThat(new Binary(Operator.AND, either, either)).hasToString("(a || b) && (a || b)");
  }

  @Test
  void clausesAndNamesAreFoundInOrder() throws SyntaxException {
    Expr start = Expr.parse("(a && (my.B || c)) && size({TARGET.d}) > 0");
    assertThat(Exprs.conjuncts(start))
        .map(Expr::toString)
        .containsExactly("a", "my.B || c", "size({ TARGET.d }) > 0");
    assertThat(Exprs.references(start))
        .containsExactly(
            new Reference(Scope.NONE, "a"),
            new Reference(Scope.MY, "b"),
            new Reference(Scope.NONE, "c"),
            new Reference(Scope.TARGET, "d"));
  }

  @ParameterizedTest
  @CsvSource({
    "Cpus_2,true",
    "_x,true",
    "2x,false",
    "a-b,false",
    "ISNT,false",
    "é,false",
    "'',false"
  })
  void validNames(String name, boolean valid) {
    assertThat(ClassAd.isValidName(name)).isEqualTo(valid);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Cpus = 8             | 6  | compare with ==
          Memory > 2G          | 11 | takes no unit
          Memory > 1,024       | 11 | without commas
          a and b              | 3  | write &&
          (1 + 2               | 7  | expected ')'
          Owner == “ana”       | 10 | U+201C; replace the curly quote
          Cpus > 1 # big       | 10 | a line of its own
          $START && x          | 1  | $(NAME)
          Owner == "ana        | 10 | never ends
          08                   | 1  | leading zeros
          99999999999999999999 | 1  | 64 bits
          x ?: -y              | 6  | in ( )
          absTime("soon")      | 9  | not a time
          """)
  void aSyntaxErrorHasThePlaceAndTheCure(String text, int column, String cure) {
    assertThatThrownBy(() -> Expr.parse(text))
        .hasMessageStartingWith("column " + column + ":")
        .hasMessageContaining(cure);
  }
}
