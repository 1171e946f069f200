package allot.core.submit;

/** The shapes of names in a submit description. */
final class Identifiers {
  private Identifiers() {}

  static boolean isWordCharacter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || Decimals.isDigit(c);
  }

  /** Where the letters, digits, underscores and dots that start at {@code from} end. */
  static int end(String text, int from) {
    int end = from;
    while (end < text.length() && (isWordCharacter(text.charAt(end)) || text.charAt(end) == '.')) {
      end++;
    }
    return end;
  }

  static boolean isIdentifier(String name) {
    return !name.isEmpty()
        && !Decimals.isDigit(name.charAt(0))
        && end(name, 0) == name.length()
        && name.indexOf('.') < 0;
  }
}
