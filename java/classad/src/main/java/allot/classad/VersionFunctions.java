package allot.classad;

import static allot.classad.Value.ERROR;
import static allot.classad.Value.UNDEFINED;

import allot.classad.Value.Str;

/** Ordering strings in which runs of digits count as numbers, so that 1.9 comes before 1.10. */
final class VersionFunctions {
  private VersionFunctions() {}

  static Value compare(Arguments args) {
    Value[] texts = StringFunctions.texts(args, 2);
    if (texts[0] instanceof Str a && texts[1] instanceof Str b) {
      return Value.of(order(a, b));
    }
    return Arguments.has(texts, UNDEFINED) ? UNDEFINED : ERROR;
  }

  static Value test(Arguments args, Expr.Operator comparison) {
    return Operators.apply(comparison, compare(args), Value.of(0));
  }

  static Value inRange(Arguments args) {
    Value[] texts = StringFunctions.texts(args, 3);
    if (texts[0] instanceof Str version
        && texts[1] instanceof Str lowest
        && texts[2] instanceof Str highest) {
      return Value.of(order(lowest, version) <= 0 && order(version, highest) <= 0);
    }
    boolean unbounded = texts.length == 3 && (texts[1] == UNDEFINED || texts[2] == UNDEFINED);
    return unbounded ? UNDEFINED : ERROR;
  }

  /** A number with leading zeros is taken for a fraction: 001, 01, 010, 09, 0, 1, 9, 10. */
  private static int order(Str first, Str second) {
    String a = Bytes.spread(first.value());
    String b = Bytes.spread(second.value());
    int split = 0;
    while (split < a.length() && split < b.length() && a.charAt(split) == b.charAt(split)) {
      split++;
    }
    int start = split;
    while (start > 0 && Ascii.isDigit(a.charAt(start - 1))) {
      start--;
    }
    int digitsA = digits(a, start);
    int digitsB = digits(b, start);
    if (digitsA > 0 && digitsB > 0) {
      int zerosA = leadingZeros(a, start, digitsA);
      int zerosB = leadingZeros(b, start, digitsB);
      if (zerosA != zerosB) {
        return zerosB - zerosA;
      } else if (zerosA == 0 && digitsA != digitsB) {
        return digitsA - digitsB;
      }
    }
    return signedByte(a, split) - signedByte(b, split);
  }

  private static int digits(String text, int start) {
    int end = start;
    while (Ascii.isDigit(signedByte(text, end))) {
      end++;
    }
    return end - start;
  }

  private static int leadingZeros(String text, int start, int digits) {
    int zeros = 0;
    while (zeros < digits - 1 && text.charAt(start + zeros) == '0') {
      zeros++;
    }
    return zeros;
  }

  private static int signedByte(String text, int index) {
    return index < text.length() ? (byte) text.charAt(index) : 0;
  }
}
