package allot.core;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TextTest {
  @Test
  void lettersOfAnyScriptAreKept() {
    String text = "a\\b caf\u00e9 \u4e16\u754c \ud83d\ude00";

    assertThat(Text.printable(text)).isEqualTo(text);
  }

  @Test
  void whatATerminalWouldObeyIsSpeltOut() {
    assertThat(Text.printable("a\nb\r\t\033[2J\u009b\u202e\ud800\udb40\udc01"))
        .isEqualTo("a\\nb\\r\\t\\x1b[2J\\x9b\\u202e\\ud800\\U000e0001");
  }

  @Test
  void aLongQuotationIsCut() {
    assertThat(Text.quoted("x".repeat(60))).isEqualTo("'" + "x".repeat(60) + "'");
    assertThat(Text.quoted("x".repeat(61))).isEqualTo("'" + "x".repeat(60) + "...'");
  }
}
