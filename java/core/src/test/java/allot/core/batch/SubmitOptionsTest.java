package allot.core.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.InputException;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubmitOptionsTest {
  @Test
  void arrays() throws InputException {
    assertThat(Indices.parse("0-90:10%3", OptionalInt.empty()))
        .isEqualTo(new Indices(0, 10, 10, 3));
    assertThat(Indices.parse("7", OptionalInt.empty()))
        .isEqualTo(new Indices(7, 1, 1, Indices.UNLIMITED));
    assertThat(Indices.parse("%4", OptionalInt.of(9))).isEqualTo(new Indices(1, 1, 9, 4));
  }

  @ParameterizedTest
  @CsvSource({
    "9-1, write 1-9",
    "1-9:0, at least 1",
    "1-9%0, at least 1",
    "1..9, write FIRST-LAST",
    "%4, write FIRST-LAST"
  })
  void badArrays(String text, String cure) {
    assertThatThrownBy(() -> Indices.parse(text, OptionalInt.empty()))
        .hasMessageContaining("--array")
        .hasMessageContaining(cure);
  }

  @Test
  void dependenciesAddUp() throws InputException {
    SubmitOptions options = new SubmitOptions(List.of("after=12,3-4", "after= 7\n8 "));
    assertThat(BatchTable.format(options.jobs("after"))).isEqualTo("3-4 7 8 12");
    assertThatThrownBy(() -> new SubmitOptions(List.of("after="))).hasMessageContaining("empty");
  }

  @Test
  void itemsKeepAllButTheirLineEndings() throws InputException {
    assertThat(ItemList.read("a b\r\n\r\n \"q\" $(x) \n  \n#c\rlast", "f"))
        .containsExactly("a b", " \"q\" $(x) ", "#c", "last");
  }

  @Test
  void aBlankAtTheEndOfAnItemIsPointedOut() {
    assertThat(ItemList.warningAbout(List.of("a b", " c"))).isEmpty();
    assertThat(ItemList.warningAbout(List.of("a", "b "))).get().asString().contains("'b '");
  }

  @Test
  void anItemIsNotPastedIntoAShellsScriptAsCode() throws InputException {
    List<String> script = List.of("/bin/bash", "-ec", "gzip {}");
    ItemList.requireStaysText(script, List.of("data/a-1.txt"));
    ItemList.requireStaysText(List.of("sh", "-c", "gzip \"$1\"", "sh", "{}"), List.of("$(x)"));
    assertThatThrownBy(() -> ItemList.requireStaysText(script, List.of("a", "$(x)")))
        .hasMessageContaining("$ALLOT_ITEM");
  }

  @Test
  void namesOfLogs() {
    Map<String, String> values = Map.of("j", "12", "a", "3", "%", "%", "x", "$1%j");
    assertThat(LogName.expand("%x-%j-%3a-%%j-%z", values)).isEqualTo("$1%j-12-003-%j-%z");
    assertThat(LogName.differsByJob("%A-%%a")).isFalse();
    assertThat(LogName.differsByJob("%4a")).isTrue();
  }
}
