package allot.core.submit;

import static allot.core.submit.Requests.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.Place;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
  private static final Place HERE = Place.of("here");

  @ParameterizedTest
  @CsvSource({
    "0, 0",
    "90, 90",
    "90s, 90",
    "15m, 900",
    "2H, 7200",
    "1d, 86400",
    "1.5h, 5400",
    "0.1, 1",
    "1h30m, 5400",
    "2 hours 5 min, 7500",
    "1:30:00, 5400",
    "100:00:59, 360059",
    "2-12:00:00, 216000",
    "36500d, 3153600000"
  })
  void timesAreRead(String text, long seconds) throws InputException {
    assertThat(Durations.parseSeconds(text, HERE)).isEqualTo(seconds);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "h",
        "-5",
        "1:30",
        "1-2:30",
        "1:60:00",
        "1:2:3:4",
        "1h30",
        "30m1h",
        "1,5h",
        "5ms",
        "1e3",
        "36500d1s",
        "18446744073709551617",
        "9999999999999999999:00:00"
      })
  void otherTimesAreRefused(String text) {
    refusal(() -> Durations.parseSeconds(text, HERE)).startsWith("here: '" + text + "' is ");
  }

  @ParameterizedTest
  @CsvSource({"512, 512", "1k, 1", "1025 KiB, 2", ".5G, 512", "2gib, 2048", "1024P, 1099511627776"})
  void sizesAreRead(String text, long mib) throws InputException {
    assertThat(Sizes.parseMib(text, HERE)).isEqualTo(mib);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ".",
        "G",
        "-1",
        "8X",
        "1,024",
        "1 024",
        "1.2.3",
        "1e3",
        "2 G B",
        "1099511627777",
        "18446744073709551617"
      })
  void otherSizesAreRefused(String text) {
    refusal(() -> Sizes.parseMib(text, HERE)).startsWith("here: '" + text + "' is ");
  }

  @ParameterizedTest
  @CsvSource({"0, 0 MiB", "256, 256 MiB", "1536, 1.5 GiB", "1025, 1025 MiB", "2097152, 2 TiB"})
  void sizesAreShownInTheLargestExactUnit(long mib, String text) {
    assertThat(Sizes.formatMib(mib)).isEqualTo(text);
  }

  @Property(seed = "1", tries = 300)
  void whatIsShownReadsBack(@ForAll @LongRange(max = Durations.MAX_SECONDS) long amount)
      throws InputException {
    assertThat(Durations.parseSeconds(Durations.format(amount), HERE)).isEqualTo(amount);
    assertThat(Sizes.parseMib(Sizes.formatMib(amount * 128), HERE)).isEqualTo(amount * 128);
  }
}
