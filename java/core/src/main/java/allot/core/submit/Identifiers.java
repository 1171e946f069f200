package allot.core.submit;

import allot.core.config.Words;

/** The shapes of names in a submit description. */
final class Identifiers {
  private Identifiers() {}

  /** Where the letters, digits, underscores and dots that start at {@code from} end. */
  static int end(String text, int from) {
    int end = from;
    while (end < text.length()
        && (Words.isLetterOrDigit(text.charAt(end)) || text.charAt(end) == '.')) {
      end++;
    }
    return end;
  }

  static boolean isIdentifier(String name) {
    return !name.isEmpty()
        && !Decimals.isDigit(name.charAt(0))
        && Words.endOfWord(name, 0) == name.length();
  }
}
