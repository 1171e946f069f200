package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.util.Iterator;
import java.util.StringJoiner;

/**
 * A line divided at its first {@code =} or {@code :}.
 *
 * @param head the name, or a keyword and its options; the whole line if there is no operator
 */
record Statement(String head, char operator, Line value) {
  static final char NONE = ' ';

  /** A value in the {@code @=tag} form takes the following lines too. */
  static Statement parse(Line line, Iterator<Line> following) throws InputException {
    String text = line.text();
    int at = Words.indexOutsideParentheses(text, "=:");
    if (at < 0) {
      return new Statement(text, NONE, new Line("", line.place()));
    }
    String value = Words.trimStart(text.substring(at + 1));
    boolean block = text.startsWith("@=", at - 1);
    return new Statement(
        Words.trim(text.substring(0, block ? at - 1 : at)),
        text.charAt(at),
        new Line(block ? block("@" + value, line.place(), following) : value, line.place()));
  }

  /** Whether the text starts like an assignment or a directive, and not like a comparison. */
  static boolean looksLikeOne(String text) {
    return text.matches(
        "(?is)[+\\w.]++\\s*+@?=(?![=?!]).*|(if|elif|else|endif|use|include|queue)\\b.*");
  }

  private static String block(String end, Place place, Iterator<Line> following)
      throws InputException {
    StringJoiner value = new StringJoiner("\n");
    while (following.hasNext()) {
      String text = following.next().text();
      if (text.equals(end)) {
        return value.toString();
      }
      value.add(text);
    }
    throw place.error(
        "this value never ends; put " + Text.quoted(end) + " alone on a line after it");
  }

  InputException misunderstood() {
    String cure =
        switch (Words.upper(Words.first(head))) {
          case "USE" -> "a colon is missing: write use CATEGORY : TEMPLATE";
          case "INCLUDE" -> "a colon is missing: write include : FILE";
          default ->
              "write NAME = value, start a comment with #, or end the line above with \\ to"
                  + " continue it";
        };
    return value.place().error(Text.quoted(head) + " is not a setting; " + cure);
  }

  static InputException badName(String name, Place place) {
    if (name.isEmpty()) {
      return place.error("the name is missing; write NAME = value");
    }
    String appendedTo = name.endsWith("+") ? Words.trim(name.substring(0, name.length() - 1)) : "";
    if (Words.isName(appendedTo)) {
      return place.error(
          "+= does not append; write " + appendedTo + " = $(" + appendedTo + ") and the rest");
    }
    return place.error(
        Text.quoted(name) + " is not a name; use one word of letters, digits, _ and .");
  }
}
