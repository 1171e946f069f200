package allot.core.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.InputException;
import allot.core.Place;
import allot.core.machine.Setups;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each limit of the manual, at its value and one beyond. */
class LimitsTest {
  private interface Reading {
    void ofSize(int size) throws InputException;
  }

  private static void holdsAt(int limit, String cause, Reading reading) {
    assertThatCode(() -> reading.ofSize(limit)).doesNotThrowAnyException();
    assertThatThrownBy(() -> reading.ofSize(limit + 1))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(cause);
  }

  private static void textHoldsAt(int limit, String cause, IntFunction<String> text) {
    holdsAt(limit, cause, size -> Setups.of(text.apply(size)).configuration().value("X"));
  }

  private static String each(int count, IntFunction<String> text) {
    return IntStream.rangeClosed(1, count).mapToObj(text).collect(Collectors.joining());
  }

  @Test
  void nesting() {
    textHoldsAt(64, "if is nested", n -> "if true\n".repeat(n) + "endif\n".repeat(n));
    textHoldsAt(
        64,
        "macros are nested",
        n -> "X = $(A1)\n" + each(n - 1, i -> "A" + i + " = $(A" + (i + 1) + ")\n"));
    textHoldsAt(64, "macros are nested", n -> "X = " + "$(A:".repeat(n) + ")".repeat(n));
    holdsAt(
        20,
        "includes are nested",
        n -> {
          Setups machine = new Setups();
          IntStream.rangeClosed(1, n)
              .forEach(i -> machine.file("/" + i, "include ifexist : /" + (i + 1)));
          machine.configuration("include : /1");
        });
  }

  @Test
  void sizes() {
    textHoldsAt(262_144, "longer than", n -> "X = " + "a".repeat(n));
    textHoldsAt(18, "longer than", n -> "X = a\n" + "X = $(X)$(X)\n".repeat(n));
    textHoldsAt(16, "longer than", n -> doubling(n, "abcd"));
    textHoldsAt(20_000, "macros are set", n -> each(n, i -> "M" + i + " = 1\n"));
    holdsAt(
        1000,
        "files and templates",
        n -> new Setups().file("/a", "").configuration("include : /a\n".repeat(n - 1)));
    holdsAt(2000, "too large", n -> Regexes.compile("a".repeat(n), Place.of("here")));
    assertThatThrownBy(() -> Regexes.compile("((a{999}){999}){999}", Place.of("here")))
        .hasMessageContaining("too large");
  }

  @Test
  void steps() {
    textHoldsAt(18, "steps", n -> doubling(n, ""));
    textHoldsAt(2044, "steps", n -> "X = " + "$INT(1)".repeat(n));
    assertThatThrownBy(() -> Setups.of("X = " + "$(".repeat(100_000)).configuration().value("X"))
        .hasMessageContaining("steps");
  }

  private static String doubling(int times, String seed) {
    return each(times, i -> "A%d = $(A%d)$(A%<d)\n".formatted(i, i - 1))
        + "A0 = "
        + seed
        + "\nX = $(A"
        + times
        + ")";
  }

  @Test
  void theMachine() {
    textHoldsAt(4096, "NUM_SLOTS", n -> "NUM_CPUS = 5000\nNUM_SLOTS = " + n);
    textHoldsAt(
        4096, "slots", n -> "NUM_CPUS = 5000\nNUM_SLOTS_TYPE_1 = 1\nNUM_SLOTS_TYPE_2 = " + (n - 1));
    textHoldsAt(100, "resources", n -> each(n, i -> "MACHINE_RESOURCE_R" + i + " = 1\n"));
    textHoldsAt(4096, "ids", n -> "MACHINE_RESOURCE_R =" + each(n, i -> " r" + i));
    textHoldsAt(2000, "names", n -> "STARTD_ATTRS =" + each(n, i -> " a" + i));
    textHoldsAt(64, "jobs", n -> each(n, i -> "use FEATURE : StartdCronOneShot(j" + i + ", /x)\n"));
    textHoldsAt(
        10,
        "policy together",
        n ->
            "BIG = \""
                + "a".repeat(100_000)
                + "\"\n"
                + each(n, i -> "A" + i + " = $(BIG)\nSTARTD_ATTRS = $(STARTD_ATTRS) A" + i + "\n"));
  }

  @Test
  void aPatternWhoseCaseCannotBeFoldedIsRefused() throws InputException {
    Place place = Place.of("here");
    for (String regex : new String[] {"(?i)[a-\\x{ffff}]", "(?si:\\x{01c80})", "(?i)ᲀ"}) {
      assertThatThrownBy(() -> Regexes.compile(regex, place)).hasMessageContaining("U+0FFF");
    }
    assertThat(Regexes.compile("(?i)[a-\\x{fff}]\\p{Cyrillic}\\PL[^a]", place).matches("Aя1ᲀ"))
        .isTrue();
    assertThat(Regexes.compile("[a-\\x{ffff}]", place).matches("ᲀ")).isTrue();
  }
}
