package allot.classad;

/** Character classes and letter case as C has them: nothing outside ASCII is a letter. */
final class Ascii {
  private Ascii() {}

  static boolean isDigit(int c) {
    return c >= '0' && c <= '9';
  }

  static boolean isSpace(int c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
  }

  static boolean isNameStart(int c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
  }

  static boolean isNamePart(int c) {
    return isNameStart(c) || isDigit(c);
  }

  static String lower(String text) {
    return flipCase(text, 'A', 'Z');
  }

  static String upper(String text) {
    return flipCase(text, 'a', 'z');
  }

  private static String flipCase(String text, char first, char last) {
    char[] characters = text.toCharArray();
    for (int i = 0; i < characters.length; i++) {
      if (characters[i] >= first && characters[i] <= last) {
        characters[i] = (char) (characters[i] ^ 0x20);
      }
    }
    return new String(characters);
  }

  /** Orders strings as their UTF-8 bytes would be ordered. */
  static int compare(String a, String b, boolean ignoreCase) {
    int common = Math.min(a.length(), b.length());
    for (int i = 0; i < common; i++) {
      char x = a.charAt(i);
      char y = b.charAt(i);
      if (x != y) {
        int difference = rank(x, ignoreCase) - rank(y, ignoreCase);
        if (difference != 0) {
          return difference;
        }
      }
    }
    return a.length() - b.length();
  }

  private static int rank(char c, boolean ignoreCase) {
    if (ignoreCase && c >= 'A' && c <= 'Z') {
      return c + 0x20;
    }
    return Character.isSurrogate(c) ? c + 0x10000 : c;
  }

  static String trim(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isSpace(text.charAt(start))) {
      start++;
    }
    while (start < end && isSpace(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }
}
