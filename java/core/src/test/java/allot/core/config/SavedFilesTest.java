package allot.core.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import allot.core.InputException;
import allot.core.machine.Setup;
import allot.core.machine.Setups;
import java.nio.charset.Charset;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as people save and type them give the clean file's result, or name the cause. */
class SavedFilesTest {
  private static final String CLEAN =
      """
      # Größe
      NUM_CPUS = 8
      MEMORY = 16384
      MACHINE_RESOURCE_Tape = 2
      MACHINE_RESOURCE_Port = a, b
      SLOT_TYPE_1 = cpus=2, memory=1024
      NUM_SLOTS_TYPE_1 = 2
      START = Owner == "zoë" && \\
         RequestCpus < 4
      KILLING_TIMEOUT = 120
      """;

  static Stream<Named<byte[]>> sameMeaning() {
    String marked = "\ufeff" + CLEAN;
    return Stream.concat(
        Stream.of("UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE", "UTF-8")
            .map(
                charset ->
                    named(charset + " with a mark", marked.getBytes(Charset.forName(charset)))),
        Stream.of(
            named(
                "Latin-1 in comments",
                CLEAN
                    .replace("= 8", "= 8 # zwölf")
                    .replace("ë", "\u00c3\u00ab")
                    .getBytes(ISO_8859_1)),
            changed("CRLF", "\n", "\r\n"),
            changed("CR", "\n", "\r"),
            changed("tabs", " ", "\t"),
            changed("non-breaking spaces", " ", "\u00a0"),
            changed("trailing spaces", "\n", "  \n"),
            changed("joined files", "MEMORY", "\ufeffMEMORY"),
            changed("no final newline", "120\n", "120"),
            changed("DOS's end mark", "120\n", "120\n\u001a"),
            changed("lower case", "NUM_", "num_"),
            changed("curly quotes", "\"zoë\"", "\u201czoë\u201d"),
            changed("a comment after a count", "= 2\n", "= 2 # two of them\n"),
            changed("a comment hard by a number", "= 8", "= 8#all"),
            changed("a comment after a list", "a, b", "a, b  # serial"),
            changed("a comment after an expression", "< 4", "< 4 # small"),
            changed("a size", "16384", "16 GiB"),
            changed("a size in a type", "cpus=2, memory=1024", "cpus = 2 memory = 1 G"),
            changed("a time", "120", "2m")));
  }

  private static Named<byte[]> changed(String name, String from, String to) {
    assertThat(CLEAN).contains(from);
    return named(name, CLEAN.replace(from, to).getBytes(UTF_8));
  }

  @ParameterizedTest
  @MethodSource
  void sameMeaning(byte[] file) throws InputException {
    Setup clean = Setups.of(CLEAN);
    Setup saved = Setups.of(Decoder.decode(file, "test.conf"));
    assertThat(saved.layout()).isEqualTo(clean.layout());
    assertThat(saved.settings()).isEqualTo(clean.settings());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "MEMORY = 1,024",
        "MEMORY = 16.384",
        "MEMORY = 16 384",
        "MEMORY = 1,024M",
        "NUM_CPUS = 1,5",
        "MACHINE_RESOURCE_Mbit = 1,024",
        "MACHINE_RESOURCE_Mbit = 1 000",
        "JOB_DEFAULT_REQUESTMEMORY = 1,024",
        "SLOT_TYPE_1 = cpus=1, memory=1,024",
        "SLOT_TYPE_1 = memory=1,000",
        "SLOT_TYPE_1 = memory=1 000",
        "SLOT_TYPE_1 = memory=2.048",
        "START = RequestMemory > 1,024"
      })
  void groupedDigitsAreNeverCutShort(String line) {
    assertThatThrownBy(() -> Setups.of("NUM_SLOTS_TYPE_1 = 1\n" + line))
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith("test.conf, line 2: ");
  }

  @Test
  void aCommentDoesNotSwallowWhatIsAppendedLater() throws InputException {
    Setup setup = Setups.of("START = RequestCpus > 1 # big\nSTART = $(START) && false");
    assertThat(setup.layout().slots().get(0).policy().start())
        .hasToString("RequestCpus > 1 && false");
    assertThat(setup.warnings()).singleElement().asString().startsWith("test.conf, line 1: ");
  }

  @Test
  void whatHtcondorCanParseIsNotRepaired() throws InputException {
    Setup setup = Setups.of("WHY = fix #3 for $USER\nNote = \"$(WHY)\"\nSTARTD_ATTRS = Note");
    assertThat(setup.layout().slots().get(0).policy().attributes().lookup("Note"))
        .hasToString("\"fix #3 for $USER\"");
    assertThat(setup.warnings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"EXECUTE = /köln", "Note = \"no #ö comment\"", "include : köln"})
  void bytesThatAreNotTextAreRefusedWithTheirLine(String line) {
    assertThatThrownBy(() -> Decoder.decode(("# ö\r\n" + line).getBytes(ISO_8859_1), "f"))
        .hasMessageStartingWith("f, line 2: ")
        .hasMessageContaining("not UTF-8");
  }

  @Test
  void aBinaryFileIsCalledOne() {
    assertThatThrownBy(() -> Decoder.decode("A = 1\nB\0".getBytes(UTF_8), "f"))
        .hasMessageStartingWith("f, line 2: this holds a NUL");
  }
}
