package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The small pieces of the configuration language: spaces, names, lists and command lines. */
public final class Words {
  private Words() {}

  /** Includes the invisible characters that come along when text is pasted from a web page. */
  public static boolean isSpace(char c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\ufeff' || c == '\u200b';
  }

  public static String trim(String text) {
    int end = text.length();
    while (end > 0 && isSpace(text.charAt(end - 1))) {
      end--;
    }
    return trimStart(text.substring(0, end));
  }

  public static String trimStart(String text) {
    int start = 0;
    while (start < text.length() && isSpace(text.charAt(start))) {
      start++;
    }
    return text.substring(start);
  }

  /** Everything before the first space. */
  public static String first(String text) {
    int end = 0;
    while (end < text.length() && !isSpace(text.charAt(end))) {
      end++;
    }
    return text.substring(0, end);
  }

  /** Everything after the first word. */
  public static String rest(String text) {
    return trim(text.substring(first(text).length()));
  }

  public static String upper(String text) {
    return text.toUpperCase(Locale.ROOT);
  }

  public static boolean startsWithIgnoreCase(String text, String prefix) {
    return text.regionMatches(true, 0, prefix, 0, prefix.length());
  }

  public static boolean isLetterOrDigit(char c) {
    return c == '_' || (c < 128 && Character.isLetterOrDigit(c));
  }

  /** Where the letters, digits and underscores that start at {@code from} end. */
  public static int endOfWord(String text, int from) {
    int end = from;
    while (end < text.length() && isLetterOrDigit(text.charAt(end))) {
      end++;
    }
    return end;
  }

  /** The index of the first of these characters that is outside parentheses, or -1. */
  public static int indexOutsideParentheses(String text, String characters) {
    int depth = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      depth += c == '(' ? 1 : c == ')' ? -1 : 0;
      if (depth <= 0 && characters.indexOf(c) >= 0) {
        return i;
      }
    }
    return -1;
  }

  /** Whether a macro may have this name. */
  public static boolean isName(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (!isLetterOrDigit(c) && c != '.' && c != '/') {
        return false;
      }
    }
    return !text.isEmpty();
  }

  /** Whether the name fits a pattern in which {@code *} stands for anything. Ignores case. */
  public static boolean matches(String pattern, String name) {
    int inPattern = 0;
    int inName = 0;
    int star = -1;
    int resume = 0;
    while (inName < name.length()) {
      if (inPattern < pattern.length() && pattern.charAt(inPattern) == '*') {
        star = inPattern++;
        resume = inName;
      } else if (pattern.regionMatches(true, inPattern, name, inName, 1)) {
        inPattern++;
        inName++;
      } else if (star >= 0) {
        inPattern = star + 1;
        inName = ++resume;
      } else {
        return false;
      }
    }
    return pattern.substring(inPattern).replace("*", "").isEmpty();
  }

  /** The items of a list that commas or spaces divide. */
  public static List<String> list(String text) {
    return split(text.replace(',', ' '));
  }

  /** The words that spaces divide. */
  public static List<String> split(String text) {
    List<String> words = new ArrayList<>();
    int start = 0;
    for (int i = 0; i <= text.length(); i++) {
      if (i == text.length() || isSpace(text.charAt(i))) {
        if (i > start) {
          words.add(text.substring(start, i));
        }
        start = i + 1;
      }
    }
    return words;
  }

  /** Divides at a separator, except inside brackets or double quotes. The parts are trimmed. */
  public static List<String> splitOutsideBrackets(String text, char separator) {
    List<String> parts = new ArrayList<>();
    int depth = 0;
    int start = 0;
    boolean quoted = false;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (quoted) {
        quoted = c != '"' || text.charAt(i - 1) == '\\';
      } else if (c == '"') {
        quoted = true;
      } else if (c == '(' || c == '{' || c == '[') {
        depth++;
      } else if (c == ')' || c == '}' || c == ']') {
        depth--;
      } else if (c == separator && depth <= 0) {
        parts.add(trim(text.substring(start, i)));
        start = i + 1;
      }
    }
    parts.add(trim(text.substring(start)));
    return parts;
  }

  /** The index of the parenthesis that closes the one at {@code open}, or -1. */
  static int closing(String text, int open) {
    int depth = 0;
    for (int i = open; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '(') {
        depth++;
      } else if (c == ')' && --depth == 0) {
        return i;
      }
    }
    return -1;
  }

  /**
   * A command's words. Spaces divide them; if the whole is in double quotes, single quotes group
   * them, and a doubled quote of either kind stands for itself.
   */
  public static List<String> arguments(String text, Place place) throws InputException {
    String line = trim(text);
    if (!line.startsWith("\"")) {
      return split(line);
    }
    if (line.length() < 2 || !line.endsWith("\"")) {
      throw place.error(
          "the opening \" has no partner at the end; quote the whole: \"one 'two words'\"");
    }
    String inner = line.substring(1, line.length() - 1).replace("\"\"", "\"");
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    boolean started = false;
    boolean quoted = false;
    for (int i = 0; i < inner.length(); i++) {
      char c = inner.charAt(i);
      if (quoted && inner.startsWith("''", i)) {
        word.append(inner.charAt(i++));
      } else if (c == '\'') {
        quoted = !quoted;
        started = true;
      } else if (quoted || !isSpace(c)) {
        word.append(c);
        started = true;
      } else if (started) {
        words.add(word.toString());
        word.setLength(0);
        started = false;
      }
    }
    if (quoted) {
      throw place.error("a ' is not closed; close it, or write '' for the character");
    }
    if (started) {
      words.add(word.toString());
    }
    return words;
  }
}
