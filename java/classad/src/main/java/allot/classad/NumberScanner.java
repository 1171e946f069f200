package allot.classad;

/** Reads the number at the start of a string, as C's strtod does. */
final class NumberScanner {
  /** More than any double needs, and few enough for conversion to stay cheap. */
  private static final int LONGEST_NUMBER = 400;

  private final String text;
  private int position;

  NumberScanner(String text, Evaluation evaluation) {
    evaluation.spend(8 + 2L * Math.min(text.length(), LONGEST_NUMBER));
    this.text = Ascii.lower(Ascii.trim(text));
  }

  /** A real, or error if the string does not start with a number. */
  Value real() {
    double sign = text.startsWith("-") ? -1 : 1;
    skipSign();
    if (text.startsWith("inf", position)) {
      return Value.of(sign * Double.POSITIVE_INFINITY);
    } else if (text.startsWith("nan", position)) {
      return Value.of(Double.NaN);
    }
    int start = position;
    if (text.startsWith("0x", position)) {
      position += 2;
      if (mantissa(16)) {
        return parsed(exponent("p") ? "" : "p0");
      }
      position = start;
    }
    if (!mantissa(10)) {
      return Value.ERROR;
    }
    exponent("e");
    return parsed("");
  }

  /** The same without its fraction. Plain digits are read exactly, not through a double. */
  Value integer() {
    if (!(real() instanceof Value.Real real)) {
      return Value.ERROR;
    }
    int end = position;
    position = 0;
    skipSign();
    boolean exact = digits(10) && position == end && Math.abs(real.value()) < 0x1p63;
    return Value.of(exact ? Long.parseLong(text, 0, end, 10) : Operators.truncate(real.value()));
  }

  private Value parsed(String suffix) {
    return position > LONGEST_NUMBER
        ? Value.ERROR
        : Value.of(Double.parseDouble(text.substring(0, position) + suffix));
  }

  private boolean mantissa(int radix) {
    boolean whole = digits(radix);
    boolean fraction = skip(".") && digits(radix);
    return whole || fraction;
  }

  private boolean exponent(String letter) {
    int start = position;
    if (skip(letter)) {
      skipSign();
      if (digits(10)) {
        return true;
      }
    }
    position = start;
    return false;
  }

  private void skipSign() {
    if (!skip("-")) {
      skip("+");
    }
  }

  private boolean skip(String wanted) {
    boolean found = text.startsWith(wanted, position);
    position += found ? 1 : 0;
    return found;
  }

  private boolean digits(int radix) {
    int start = position;
    while (position < text.length()
        && text.charAt(position) < 0x80
        && Character.digit(text.charAt(position), radix) >= 0) {
      position++;
    }
    return position > start;
  }
}
