package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Words;
import java.util.OptionalLong;

/** Amounts of memory and disk as people type and read them. Every unit is a power of 1024. */
public final class Sizes {
  public static final long KIB = 1L << 10;
  public static final long MIB = 1L << 20;

  /** One EiB: the bytes of several such sizes, added up, still fit a long. */
  public static final long MAX_BYTES = 1L << 60;

  private static final String PREFIXES = "MGTPE";

  private Sizes() {}

  /** The MiB in a SIZE such as 512M, 1.5G or 2GiB, rounded up. A bare number is MiB. */
  public static long parseMib(String text, Place place) throws InputException {
    return parse(text, MIB, MIB, place);
  }

  /**
   * A size in the given unit, rounded up.
   *
   * @param bareUnit the bytes that a number with no unit counts
   */
  static long parse(String text, long bareUnit, long resultUnit, Place place)
      throws InputException {
    String size = Words.trim(text);
    OptionalLong amount = tryParse(size, bareUnit, resultUnit);
    if (amount.isEmpty()) {
      String cause = size.startsWith("-") ? " is negative" : " is not a size";
      String cure =
          size.indexOf(',') >= 0
              ? "; write it with no comma, like 1024M or 1.5G"
              : "; write one like 512M, 1.5G or 2GiB (the units are K, M, G and T)";
      throw place.error(Text.quoted(size) + cause + cure);
    }
    if (amount.getAsLong() > MAX_BYTES / resultUnit) {
      throw place.error(Text.quoted(size) + " is too large; the most is 1024P");
    }
    return amount.getAsLong();
  }

  /** Empty if the text is no size, and {@code Long.MAX_VALUE} if it overflows. */
  static OptionalLong tryParse(String size, long bareUnit, long resultUnit) {
    int end = Decimals.end(size, 0);
    long unit = end == size.length() ? bareUnit : unitBytes(Words.trim(size.substring(end)));
    return end == 0 || unit == 0
        ? OptionalLong.empty()
        : OptionalLong.of(Decimals.scale(size.substring(0, end), unit, resultUnit));
  }

  private static long unitBytes(String unit) {
    if (unit.equalsIgnoreCase("B")) {
      return 1;
    }
    int power = unit.isEmpty() ? 0 : "KMGTP".indexOf(Character.toUpperCase(unit.charAt(0))) + 1;
    if (power == 0) {
      return 0;
    }
    String rest = unit.substring(1);
    boolean known =
        rest.isEmpty()
            || rest.equalsIgnoreCase("B")
            || rest.equalsIgnoreCase("i")
            || rest.equalsIgnoreCase("iB");
    return known ? 1L << (10 * power) : 0;
  }

  /**
   * Such as "256 MiB" or "1.5 GiB". Messages compare sizes, so two that differ must not look alike:
   * a larger unit is used only where two decimals show the amount exactly.
   */
  public static String formatMib(long mib) {
    long whole = mib;
    int unit = 0;
    while (whole >= 1024 && whole % 256 == 0 && unit < PREFIXES.length() - 1) {
      int quarters = (int) (whole % 1024 / 256);
      whole /= 1024;
      unit++;
      if (quarters > 0) {
        String decimals = quarters == 2 ? ".5" : "." + 25 * quarters;
        return whole + decimals + " " + PREFIXES.charAt(unit) + "iB";
      }
    }
    return whole + " " + PREFIXES.charAt(unit) + "iB";
  }
}
