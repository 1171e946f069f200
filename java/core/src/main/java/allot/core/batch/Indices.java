package allot.core.batch;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The indices of an array.
 *
 * @param atOnce how many of its jobs may run together
 */
public record Indices(long first, long step, long count, long atOnce) {
  public static final long UNLIMITED = Long.MAX_VALUE;
  private static final Pattern FORM =
      Pattern.compile("(?:([0-9]{1,15})(?:-([0-9]{1,15})(?::([0-9]{1,15}))?)?)?(?:%([0-9]{1,9}))?");

  /**
   * Reads {@code FIRST-LAST[:STEP][%AT_ONCE]}.
   *
   * @param lines of the {@code --each} file, if there is one: then the range may be left out
   */
  static Indices parse(String text, OptionalInt lines) throws InputException {
    Place place = Place.of("--array " + Text.quoted(text));
    Matcher form = FORM.matcher(text.strip());
    if (!form.matches() || (form.group(1) == null && lines.isEmpty())) {
      throw place.error("write FIRST-LAST, as in 1-100; 0-90:10 has a step, and 1-100%8 a limit");
    }
    long first = number(form.group(1), 1);
    long last = number(form.group(2), form.group(1) == null ? lines.getAsInt() : first);
    long step = number(form.group(3), 1);
    long atOnce = number(form.group(4), UNLIMITED);
    if (last < first) {
      throw place.error("the range runs backwards; write " + last + "-" + first);
    }
    if (step == 0 || atOnce == 0) {
      throw place.error("the number after " + (step == 0 ? ":" : "%") + " must be at least 1");
    }
    if (lines.isPresent() && (first < 1 || last > lines.getAsInt())) {
      throw place.error("with --each it counts items, of which there are 1-" + lines.getAsInt());
    }
    return new Indices(first, step, (last - first) / step + 1, atOnce);
  }

  private static long number(@Nullable String digits, long otherwise) {
    return digits == null ? otherwise : Long.parseLong(digits);
  }

  public long at(long position) {
    return first + position * step;
  }
}
