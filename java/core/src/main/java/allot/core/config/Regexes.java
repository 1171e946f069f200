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

  private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[msU]*i");

  /** RE2 never finishes folding the case of U+1C80 and its neighbours, alone or within a range. */
  private static final Pattern WIDE_CHARACTER =
      Pattern.compile("[^\\x00-\\x{fff}]|\\\\x\\{0*[1-9a-fA-F][0-9a-fA-F]{3}");

  private Regexes() {}

  public static Pattern compile(String regex, Place place) throws InputException {
    if (unrolledLength(regex) > MOST_CHARACTERS) {
      throw place.error(
          "the regular expression " + Text.quoted(regex) + " is too large; use * or + for {n}");
    }
    if (IGNORES_CASE.matcher(regex).find() && WIDE_CHARACTER.matcher(regex).find()) {
      throw place.error(
          "the regular expression "
              + Text.quoted(regex)
              + " ignores case and has a character above U+0FFF; remove (?i) and list both cases");
    }
    try {
      return Pattern.compile(regex);
    } catch (PatternSyntaxException e) {
      throw place.error(
          "%s is not a regular expression (%s); write one with no look-around or back-references"
              .formatted(Text.quoted(regex), Text.printable(e.getDescription())));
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
