package allot.core.config;

import allot.core.Place;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value as its author meant it. HTCondor takes {@code $START}, a trailing comment and a curly
 * quote literally, and so does {@code allot config}; but where allot needs a number, a list or an
 * expression, they could only be slips.
 */
public record RepairedValue(String text, List<Slip> slips) {
  private static final int MOST_SLIPS = 8;

  private static final String CURLY_QUOTE = "a curly quote is read as \"; type a straight one";
  private static final String TRAILING_COMMENT =
      "the text from # on is read as a comment, which HTCondor would not do; put it on a line of"
          + " its own";
  private static final String BARE_NAME =
      "%1$s is read as $(%2$s); write it that way, since HTCondor does not expand %1$s";

  /**
   * One thing that was put right.
   *
   * @param macro the name in {@code $NAME}, where that was the slip
   */
  public record Slip(Place place, String warning, @Nullable String macro) {}

  static RepairedValue of(String value, Place place) {
    StringBuilder out = new StringBuilder(value.length());
    RepairedValue found = new RepairedValue(value, List.of());
    boolean quoted = false;
    boolean curly = false;
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      char previous = i == 0 ? ' ' : value.charAt(i - 1);
      int nameEnd = quoted || c != '$' || previous == '$' ? -1 : endOfBareName(value, i);
      if ("\u201c\u201d\u201e".indexOf(c) >= 0 && (!quoted || curly)) {
        found = found.with(new Slip(place, CURLY_QUOTE, null));
        out.append('"');
        quoted = !quoted;
        curly = quoted;
      } else if (quoted || c == '"') {
        out.append(c);
        quoted = !quoted || c != '"' || previous == '\\';
        curly &= quoted;
      } else if (c == '#' && startsAComment(value, i)) {
        found = found.with(new Slip(place, TRAILING_COMMENT, null));
        int lineEnd = value.indexOf('\n', i);
        i = (lineEnd < 0 ? value.length() : lineEnd) - 1;
      } else if (nameEnd > 0) {
        String typed = value.substring(i, nameEnd);
        String name =
            typed.startsWith("${") ? typed.substring(2, typed.length() - 1) : typed.substring(1);
        found = found.with(new Slip(place, BARE_NAME.formatted(typed, name), name));
        out.append("$(").append(name).append(')');
        i = nameEnd - 1;
      } else {
        out.append(c > 127 && Words.isSpace(c) ? ' ' : c);
      }
    }
    return value.contentEquals(out)
        ? found
        : new RepairedValue(Words.trim(out.toString()), found.slips);
  }

  /** After a space or a number, but not inside a word such as {@code gpu0#1}. */
  private static boolean startsAComment(String value, int hash) {
    int start = hash;
    while (start > 0 && Character.isDigit(value.charAt(start - 1))) {
      start--;
    }
    return start == 0 || Words.isSpace(value.charAt(start - 1));
  }

  /** Where a shell's {@code $NAME} or <code>${NAME}</code> ends, or -1 if none starts here. */
  private static int endOfBareName(String value, int dollar) {
    boolean braced = value.startsWith("${", dollar);
    int start = dollar + (braced ? 2 : 1);
    int end = Words.endOfWord(value, start);
    if (end == start || Character.isDigit(value.charAt(start))) {
      return -1;
    }
    if (braced) {
      return value.startsWith("}", end) ? end + 1 : -1;
    }
    return value.startsWith("(", end) ? -1 : end;
  }

  RepairedValue with(Slip slip) {
    if (slips.size() == MOST_SLIPS || slips.contains(slip)) {
      return this;
    }
    List<Slip> more = new ArrayList<>(slips);
    more.add(slip);
    return new RepairedValue(text, List.copyOf(more));
  }
}
