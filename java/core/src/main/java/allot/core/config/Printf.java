package allot.core.config;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A C format with one conversion. Java's own formatter has no integer precision, rounds halves up,
 * and keeps the zeros that {@code %g} drops.
 *
 * @param precision negative if none was given
 */
record Printf(
    String before, String flags, int width, int precision, char conversion, String after) {
  private static final Pattern FORMAT =
      Pattern.compile("([^%]*)%([-+ #0]{0,5})(\\d{0,3})(?:\\.(\\d{0,3}))?l{0,2}([a-zA-Z])([^%]*)");

  static @Nullable Printf parse(String format) {
    // No value holds a NUL, so one can stand for %% while the conversion is found.
    Matcher parts = FORMAT.matcher(format.replace("%%", "\0"));
    if (!parts.matches()) {
      return null;
    }
    return new Printf(
        parts.group(1).replace('\0', '%'),
        parts.group(2),
        Integer.parseInt("0" + parts.group(3)),
        parts.group(4) == null ? -1 : Integer.parseInt("0" + parts.group(4)),
        parts.group(5).charAt(0),
        parts.group(6).replace('\0', '%'));
  }

  String of(String value) {
    return padded(
        "", precision < 0 ? value : value.substring(0, Math.min(precision, value.length())));
  }

  String of(long value) {
    boolean signed = conversion == 'd' || conversion == 'i';
    int radix = conversion == 'o' ? 8 : conversion == 'x' || conversion == 'X' ? 16 : 10;
    String digits = Long.toUnsignedString(signed && value < 0 ? -value : value, radix);
    digits = "0".repeat(Math.max(0, precision - digits.length())) + digits;
    String mark = !flags.contains("#") || radix == 10 ? "" : radix == 8 ? "0" : "0" + conversion;
    return padded(
        signed ? sign(value < 0) : mark, conversion == 'X' ? Words.upper(digits) : digits);
  }

  String of(double value) {
    int places = precision < 0 ? 6 : precision;
    BigDecimal size = new BigDecimal(Math.abs(value));
    String digits =
        switch (conversion) {
          case 'f' -> size.setScale(places, RoundingMode.HALF_EVEN).toPlainString();
          case 'e', 'E' -> scientific(rounded(size, places + 1), places, conversion == 'E');
          default -> general(Math.abs(value), Math.max(1, places), conversion == 'G');
        };
    return padded(sign(value < 0), digits);
  }

  /** C's {@code %g}. */
  static String general(double value, int digits, boolean upperCase) {
    BigDecimal number = rounded(new BigDecimal(value), digits).stripTrailingZeros();
    int exponent = exponent(number);
    return exponent < -4 || exponent >= digits
        ? scientific(number, number.precision() - 1, upperCase)
        : number.toPlainString();
  }

  private static BigDecimal rounded(BigDecimal number, int digits) {
    return number.round(new MathContext(digits, RoundingMode.HALF_EVEN));
  }

  private static int exponent(BigDecimal number) {
    return number.precision() - number.scale() - 1;
  }

  private static String scientific(BigDecimal number, int places, boolean upperCase) {
    int exponent = exponent(number);
    BigDecimal mantissa = number.movePointLeft(exponent).setScale(places, RoundingMode.HALF_EVEN);
    return mantissa.toPlainString()
        + (upperCase ? "E" : "e")
        + String.format(Locale.ROOT, "%+03d", exponent);
  }

  private String sign(boolean negative) {
    return negative ? "-" : flags.contains("+") ? "+" : flags.contains(" ") ? " " : "";
  }

  private String padded(String sign, String digits) {
    int gap = Math.max(0, width - sign.length() - digits.length());
    if (flags.contains("-")) {
      return before + sign + digits + " ".repeat(gap) + after;
    }
    return before
        + (flags.contains("0") ? sign + "0".repeat(gap) : " ".repeat(gap) + sign)
        + digits
        + after;
  }
}
