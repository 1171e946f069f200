package allot.linux.host;

import allot.core.Text;
import allot.core.machine.Host.Bound;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The bounds found so far, and the values that were meant as bounds but could not be read. */
final class Findings {
  /** A long has 19 digits; 18 can be read with no check for overflow. */
  private static final int MAX_DIGITS = 18;

  private final List<Bound> bounds = new ArrayList<>();
  private final List<String> skipped = new ArrayList<>();

  /** The value of a bare integer, with no sign, unit or separator. */
  static OptionalLong wholeNumber(String text) {
    boolean digits = !text.isEmpty() && text.chars().allMatch(c -> c >= '0' && c <= '9');
    return digits && text.length() <= MAX_DIGITS
        ? OptionalLong.of(Long.parseLong(text))
        : OptionalLong.empty();
  }

  /** A positive number. Engines write zero, or nothing, for "no limit"; all else is noted. */
  OptionalLong positive(@Nullable String text, String source, String unit) {
    if (text == null || text.isBlank()) {
      return OptionalLong.empty();
    }
    OptionalLong number = wholeNumber(text.strip());
    if (number.isEmpty()) {
      skip(source, Text.quoted(text) + " is not a bare whole number of " + unit);
    }
    return number.orElse(0) > 0 ? number : OptionalLong.empty();
  }

  void add(String resource, long amount, String source) {
    add(new Bound(resource, amount, source));
  }

  void add(Bound bound) {
    bounds.add(bound);
  }

  void skip(String source, String cause) {
    skipped.add(source + " is ignored: " + cause);
  }

  List<Bound> bounds() {
    return List.copyOf(bounds);
  }

  List<String> skipped() {
    return List.copyOf(skipped);
  }
}
