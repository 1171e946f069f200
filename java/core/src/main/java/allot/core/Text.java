package allot.core;

/** Makes users' text safe to show in a log or on a terminal. */
public final class Text {
  private static final int QUOTED_CHARACTERS = 60;

  private Text() {}

  /**
   * The same text on one line, with every character that a terminal would obey or hide spelt as an
   * escape: controls, line separators, and invisible marks such as those that reverse direction.
   */
  public static String printable(String text) {
    int first = 0;
    while (first < text.length() && text.charAt(first) >= ' ' && text.charAt(first) <= '~') {
      first++;
    }
    if (first == text.length()) {
      return text;
    }
    StringBuilder shown = new StringBuilder(text.length() + 8).append(text, 0, first);
    for (int i = first; i < text.length(); ) {
      int c = text.codePointAt(i);
      i += Character.charCount(c);
      if (isHidden(c)) {
        appendEscape(shown, c);
      } else {
        shown.appendCodePoint(c);
      }
    }
    return shown.toString();
  }

  /** The text in quotes for a message: printable, and cut short if it is long. */
  public static String quoted(String text) {
    return text.length() <= QUOTED_CHARACTERS
        ? "'" + printable(text) + "'"
        : "'" + printable(text.substring(0, QUOTED_CHARACTERS)) + "...'";
  }

  private static boolean isHidden(int c) {
    return switch (Character.getType(c)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> false;
    };
  }

  private static void appendEscape(StringBuilder shown, int c) {
    switch (c) {
      case '\n' -> shown.append("\\n");
      case '\r' -> shown.append("\\r");
      case '\t' -> shown.append("\\t");
      default -> {
        // Such a surrogate stands for a byte of a file name that is not UTF-8.
        int code = c >= 0xdc80 && c <= 0xdcff ? c & 0xff : c;
        String hex = Integer.toHexString(code);
        int width = code <= 0xff ? 2 : code <= 0xffff ? 4 : 8;
        shown.append('\\').append(width == 2 ? 'x' : width == 4 ? 'u' : 'U');
        shown.append("0".repeat(width - hex.length())).append(hex);
      }
    }
  }
}
