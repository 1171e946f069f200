package allot.cli.view;

import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.Expr;
import allot.classad.SyntaxException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdTextTest {
  private static final List<AdView> AD =
      List.of(Ads.of("Name=\"slot1@n\"; load=0.97; L={1,\"a\"}; E=Cpus+1; Cpus=22; Zero=0.0"));

  private static List<String> values(List<AdView> ads, String style, String... texts)
      throws SyntaxException {
    List<Expr> exprs = new ArrayList<>();
    for (String text : texts) {
      exprs.add(Expr.parse(text));
    }
    return AdText.values(ads, exprs, style);
  }

  /** The expected lines are what condor_status 25.7.2 printed for the same values. */
  @Test
  void printsValuesAsCondorStatusDoes() throws SyntaxException {
    assertThat(values(AD, "", "Name", "Load", "Zero", "L", "E", "Nope", "true"))
        .containsExactly("slot1@n 0.97 0.0 { 1,\"a\" } 23 undefined true");
    assertThat(values(AD, "lt", "Name", "Cpus")).containsExactly("Name = slot1@n\tCpus = 22");
    assertThat(values(AD, "V,", "Name", "Cpus")).containsExactly("\"slot1@n\", 22");
  }

  @Test
  void theLongFormIsSortedAndUnevaluated() {
    assertThat(AdText.longForm(AD))
        .containsExactly(
            "Cpus = 22",
            "E = Cpus + 1",
            "L = { 1,\"a\" }",
            "load = 0.97",
            "Name = \"slot1@n\"",
            "Zero = 0.0",
            "");
  }

  @Test
  void aUsersTextStaysOnItsLine() throws SyntaxException {
    List<AdView> hostile = List.of(Ads.of("Cmd=\"a\\nOwner = \\033\u202e\""));

    assertThat(values(hostile, "", "Cmd")).containsExactly("a\\nOwner = \\x1b\\u202e");
    assertThat(AdText.longForm(hostile)).hasSize(2).allMatch(line -> line.matches("[ -~]*"));
  }
}
