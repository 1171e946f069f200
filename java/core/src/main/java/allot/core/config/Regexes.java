package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;

/** Compiles the regular expressions that a configuration gives. */
public final class Regexes {
  /** With each counted repeat written out, since the compiler does write them out. */
  public static final int MOST_CHARACTERS = 2000;

  private Regexes() {}

  public static Pattern compile(String regex, Place place) throws InputException {
    if (unrolledLength(regex) > MOST_CHARACTERS) {
      throw new InputException(
          place,
          "the regular expression " + Text.quoted(regex) + " is too large; use * or + for {n}");
    }
    try {
      return Pattern.compile(regex);
    } catch (PatternSyntaxException e) {
      throw new InputException(
          place,
          Text.quoted(regex)
              + " is not a regular expression ("
              + Text.printable(e.getDescription())
              + "); write one with no look-around or back-references");
    }
  }

  /** An upper bound: a repeated group is taken to hold everything before it. */
  private static long unrolledLength(String regex) {
    long length = 0;
    for (int i = 0; i < regex.length() && length <= MOST_CHARACTERS; i++) {
      int close = regex.charAt(i) == '{' ? regex.indexOf('}', i) : -1;
      long count = 1;
      for (String bound : Words.list(close < 0 ? "" : regex.substring(i + 1, close))) {
        count = Math.max(count, bound.matches("\\d{1,9}") ? Long.parseLong(bound) : 1);
      }
      length = i > 0 && regex.charAt(i - 1) == ')' ? length * count + 1 : length + count;
    }
    return length;
  }
}
