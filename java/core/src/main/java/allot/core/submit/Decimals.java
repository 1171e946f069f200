package allot.core.submit;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** Unsigned decimal numbers, as they stand before a unit. */
final class Decimals {
  /** More digits than any long has, with as many again after the point. */
  private static final int MAX_LENGTH = 40;

  private Decimals() {}

  static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  /** Where the number that starts at {@code from} ends; {@code from} if there is none. */
  static int end(String text, int from) {
    int end = digitsEnd(text, from);
    if (end < text.length() && text.charAt(end) == '.') {
      int fractionEnd = digitsEnd(text, end + 1);
      return fractionEnd == from + 1 ? from : fractionEnd;
    }
    return end;
  }

  static int digitsEnd(String text, int from) {
    int end = from;
    while (end < text.length() && isDigit(text.charAt(end))) {
      end++;
    }
    return end;
  }

  static boolean isWhole(String text) {
    return !text.isEmpty() && digitsEnd(text, 0) == text.length();
  }

  /** {@code number * times / over}, rounded up; {@code Long.MAX_VALUE} if it is too large. */
  static long scale(String number, long times, long over) {
    if (number.length() <= 6 && times <= 1L << 40 && isWhole(number)) {
      return (Long.parseLong(number) * times + over - 1) / over;
    }
    if (number.length() > MAX_LENGTH) {
      return Long.MAX_VALUE;
    }
    return new BigDecimal(number)
        .multiply(BigDecimal.valueOf(times))
        .divide(BigDecimal.valueOf(over), 0, RoundingMode.CEILING)
        .min(BigDecimal.valueOf(Long.MAX_VALUE))
        .longValue();
  }
}
