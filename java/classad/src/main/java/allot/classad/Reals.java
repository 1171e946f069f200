package allot.classad;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** Writes finite reals as C's printf does. */
final class Reals {
  private static final int DIGITS = 16;

  private Reals() {}

  /** {@code %.15E}, as in the new syntax. */
  static String scientific(double value) {
    return value == 0 ? Double.toString(value) : scientific(rounded(value, DIGITS), DIGITS);
  }

  /** The same, with one more digit where the value would not otherwise be read back. */
  static String exact(double value) {
    String text = scientific(value);
    return Double.parseDouble(text) == value
        ? text
        : scientific(rounded(value, DIGITS + 1), DIGITS + 1);
  }

  /** {@code %.16G}, with a point that keeps it a real, as in the old syntax. */
  static String general(double value) {
    if (value == 0 || (Math.abs(value) < 1e7 && value == Math.rint(value))) {
      return Double.toString(value);
    }
    BigDecimal number = rounded(value, DIGITS).stripTrailingZeros();
    int exponent = exponent(number);
    if (exponent < -4 || exponent >= DIGITS) {
      return scientific(number, number.precision());
    }
    return number.toPlainString() + (number.scale() > 0 ? "" : ".0");
  }

  private static BigDecimal rounded(double value, int digits) {
    return new BigDecimal(value).round(new MathContext(digits, RoundingMode.HALF_EVEN));
  }

  private static int exponent(BigDecimal number) {
    return number.precision() - number.scale() - 1;
  }

  private static String scientific(BigDecimal number, int digits) {
    StringBuilder text = new StringBuilder(number.unscaledValue().abs().toString());
    text.append("0".repeat(digits - text.length()));
    if (digits > 1) {
      text.insert(1, '.');
    }
    int exponent = exponent(number);
    text.append(exponent < 0 ? "E-" : "E+").append(Math.abs(exponent) < 10 ? "0" : "");
    return (number.signum() < 0 ? "-" : "") + text.append(Math.abs(exponent));
  }
}
