package allot.classad;

/**
 * Rewrites a PCRE pattern for RE2, and measures it before RE2 can expand its counted repetitions.
 * What needs backtracking stops the evaluation. What is wrong is passed on, for RE2 to refuse.
 */
final class RegexTranslator {
  private static final String[] BACKTRACKING_GROUPS = {"?=", "?!", "?<=", "?<!", "?>"};

  /** RE2 recurses at each group and each choice, so these count for more than their text. */
  private static final int OPERATOR_WEIGHT = 4;

  private static final int OPTIONAL_COPY_WEIGHT = 8;

  private static final String BLANKS = " \\t";
  private static final String LINE_ENDS = "\\n\\x0b\\f\\r";

  private final String source;
  private final String endOfSubject;
  private final StringBuilder out = new StringBuilder();
  private boolean extended;
  private boolean multiline;
  private int position;
  private int afterFlags = -1;

  /** The size so far, what it was at each open parenthesis, and the size of the last atom. */
  private int size;

  private final int[] sizeAtOpening = new int[Limits.REGEX_NESTING];
  private int depth;
  private int atom;

  RegexTranslator(String pattern, String options, String endOfSubject) {
    this.source = Bytes.spread(pattern);
    this.endOfSubject = endOfSubject;
    String letters = Ascii.lower(options);
    extended = letters.contains("x");
    multiline = letters.contains("m");
    out.append(letters.contains("i") ? "(?i)" : "");
    out.append(letters.contains("s") ? "(?s)" : "").append(multiline ? "(?m)" : "");
    checkSize(source.length());
    while (position < source.length()) {
      int start = position;
      int repeated = next();
      size += position - start + repeated;
      checkSize(size);
    }
  }

  String text() {
    return out.toString();
  }

  int size() {
    return size;
  }

  /** Translates one piece, and returns what it adds to the size beyond its own length. */
  private int next() {
    int start = position;
    char c = source.charAt(position++);
    if (extended && (c == '#' || Ascii.isSpace(c))) {
      position = c == '#' ? after("\n") : position;
      return 0;
    }
    switch (c) {
      case '(' -> {
        open();
        return OPERATOR_WEIGHT;
      }
      case ')' -> {
        out.append(c);
        // After a bare (?i), a repetition applies to the atom before it.
        int group = depth == 0 ? 1 : size + 1 - sizeAtOpening[--depth];
        atom = position == afterFlags + 1 ? atom + group : group;
        return 0;
      }
      case '{' -> {
        return repetition();
      }
      case '*', '+', '?' -> {
        out.append(c);
        refuseIf(source.startsWith("+", position), "a possessive repetition");
        atom += 1 + OPERATOR_WEIGHT;
        return OPERATOR_WEIGHT;
      }
      case '|' -> {
        out.append(c);
        return OPERATOR_WEIGHT;
      }
      case '[' -> {
        int from = out.length();
        characterClass();
        splitRangesAtAscii(from);
      }
      case '\\' -> {
        int written = out.length();
        escape(false);
        if (out.length() == written) {
          return 0;
        }
      }
      case '$' -> out.append(multiline ? "$" : endOfSubject);
      default -> out.append(c);
    }
    atom = position - start;
    return 0;
  }

  private static void checkSize(int size) {
    if (size > Limits.REGEX_SIZE) {
      throw new Aborted(
          "a regular expression is over " + Limits.REGEX_SIZE + " in size, with its repetitions");
    }
  }

  private static void refuseIf(boolean found, String construct) {
    if (found) {
      throw new Aborted(
          "a regular expression has " + construct + ", which needs backtracking; rewrite it");
    }
  }

  private int after(String terminator) {
    int found = source.indexOf(terminator, position);
    return found < 0 ? source.length() : found + terminator.length();
  }

  private void open() {
    if (source.startsWith("?#", position) && source.indexOf(')', position) >= 0) {
      position = after(")");
      return;
    }
    if (depth == Limits.REGEX_NESTING) {
      throw new Aborted(
          "a regular expression is nested more than " + Limits.REGEX_NESTING + " deep");
    }
    sizeAtOpening[depth++] = size;
    out.append('(');
    if (source.startsWith("?", position)) {
      for (String opening : BACKTRACKING_GROUPS) {
        refuseIf(source.startsWith(opening, position), "a look-around or an atomic group");
      }
      int quote = source.startsWith("?'", position) ? source.indexOf('\'', position + 2) : -1;
      if (quote >= 0 && source.substring(position + 2, quote).matches("\\w+")) {
        out.append("?P<").append(source, position + 2, quote).append('>');
        position = quote + 1;
      } else {
        flags();
      }
    }
  }

  /** RE2 knows the flags in {@code (?im-s)}, but for x. */
  private void flags() {
    out.append(source.charAt(position++));
    boolean on = true;
    while (position < source.length() && "imsxU-".indexOf(source.charAt(position)) >= 0) {
      char flag = source.charAt(position++);
      on &= flag != '-';
      multiline = flag == 'm' ? on : multiline;
      extended = flag == 'x' ? on : extended;
      out.append(flag == 'x' ? "" : String.valueOf(flag));
    }
    afterFlags = position;
    if (out.charAt(out.length() - 1) == '-') {
      out.setLength(out.length() - 1);
    }
  }

  private int repetition() {
    int start = position;
    int fewest = count();
    boolean range = source.startsWith(",", position);
    position += range ? 1 : 0;
    int most = count();
    if (!source.startsWith("}", position) || (fewest < 0 && most < 0)) {
      position = start;
      out.append("\\{");
      atom = 1;
      return 0;
    }
    position++;
    out.append('{').append(Math.max(fewest, 0)).append(range ? "," : "");
    out.append(most < 0 ? "" : String.valueOf(most)).append('}');
    refuseIf(source.startsWith("+", position), "a possessive repetition");
    int added = atom * Math.max(0, Math.max(fewest, most) - 1);
    added += OPTIONAL_COPY_WEIGHT * Math.max(0, most - Math.max(fewest, 0));
    atom += added;
    return added;
  }

  /** The number at this position, or -1. */
  private int count() {
    int count = -1;
    while (position < source.length() && Ascii.isDigit(source.charAt(position))) {
      count = Math.min(Math.max(count, 0) * 10 + source.charAt(position++) - '0', 0xffff);
    }
    return count;
  }

  private void characterClass() {
    out.append('[');
    if (source.startsWith("^", position)) {
      out.append(source.charAt(position++));
    }
    // Counted in the output, as RE2 will see it: \E writes nothing.
    int first = out.length();
    while (position < source.length()) {
      char c = source.charAt(position++);
      if (c == '\\') {
        escape(true);
      } else if (c == '[' && isPosixClass()) {
        int end = after(":]");
        out.append(source, position - 1, end);
        position = end;
      } else {
        out.append(c == '[' || c == '^' ? "\\" : "").append(c);
        if (c == ']' && out.length() - 1 > first) {
          return;
        }
      }
    }
  }

  /**
   * A range from ASCII to a high byte would span most of Unicode, and RE2 never finishes folding
   * the case of some letters there. It becomes two ranges, one on each side of the gap.
   */
  private void splitRangesAtAscii(int bracket) {
    int first = bracket + (out.indexOf("[^", bracket) == bracket ? 2 : 1);
    for (int i = first; i + 1 < out.length(); i++) {
      if (out.charAt(i) == '\\') {
        i++;
      } else if (out.charAt(i) == '-'
          && i > first
          && out.charAt(i - 1) < 0x80
          && out.charAt(i + 1) >= 0x80) {
        out.insert(i + 1, "\\x7f" + Bytes.character(0x80) + "-");
      }
    }
  }

  private boolean isPosixClass() {
    int end = source.startsWith(":", position) ? source.indexOf(']', position) : -1;
    return end > position + 1 && source.charAt(end - 1) == ':';
  }

  private void escape(boolean inClass) {
    if (position == source.length()) {
      out.append('\\');
      return;
    }
    char c = source.charAt(position++);
    refuseIf(!inClass && "123456789gk".indexOf(c) >= 0, "a back-reference");
    switch (c) {
      case 'Q' -> literalRun();
      case 'b' -> out.append(inClass ? "\\x08" : "\\b");
      case 'c' -> control();
      case 'h' -> out.append(inClass ? BLANKS : "[" + BLANKS + "]");
      case 'v' -> out.append(inClass ? LINE_ENDS : "[" + LINE_ENDS + "]");
      case 'H' -> out.append(inClass ? "\\H" : "[^" + BLANKS + "]");
      case 'V' -> out.append(inClass ? "\\V" : "[^" + LINE_ENDS + "]");
      case 'N' -> out.append(inClass ? "\\N" : "[^\\n]");
      case 'R' -> out.append(inClass ? "\\R" : "(?:\\r\\n|[" + LINE_ENDS + "])");
      case 'Z' -> out.append(inClass ? "\\Z" : endOfSubject);
      case 'e' -> out.append("\\x1b");
      case 'E' -> {}
      case 'p', 'P' -> property(c, inClass);
      case 'x' -> hexadecimal();
      default -> out.append(c < 0x80 ? "\\" : "").append(c);
    }
  }

  /** {@code \cA} is control-A. */
  private void control() {
    char c = position < source.length() ? source.charAt(position++) : 0;
    int code = c >= 'a' && c <= 'z' ? c - 'a' + 1 : c ^ 0x40;
    out.append("\\x{").append(c < ' ' || c > '~' ? "" : Integer.toHexString(code)).append('}');
  }

  private void literalRun() {
    while (position < source.length() && !source.startsWith("\\E", position)) {
      char c = source.charAt(position++);
      out.append(c < 0x80 && !Ascii.isNamePart(c) ? "\\" : "").append(c);
    }
  }

  /** Subjects are bytes, so a Unicode property means its ASCII part. RE2's tables are costly. */
  private void property(char letter, boolean inClass) {
    int end =
        source.startsWith("{", position) ? after("}") : Math.min(position + 1, source.length());
    String name =
        switch (source.substring(position, end)) {
          case "L", "{L}" -> "alpha";
          case "{Lu}" -> "upper";
          case "{Ll}" -> "lower";
          case "N", "{N}", "{Nd}" -> "digit";
          default -> "unknown";
        };
    position = end;
    String posix = (letter == 'P' ? "[:^" : "[:") + name + ":]";
    out.append(inClass ? posix : "[" + posix + "]");
  }

  /** One byte. A wider code is refused, as PCRE refuses it outside UTF mode. */
  private void hexadecimal() {
    boolean braced = source.startsWith("{", position);
    position += braced ? 1 : 0;
    int value = 0;
    int digits = 0;
    for (; digits < 2 && position < source.length(); digits++) {
      int digit = Character.digit(source.charAt(position), 16);
      if (digit < 0) {
        break;
      }
      value = 16 * value + digit;
      position++;
    }
    boolean closed = braced && source.startsWith("}", position);
    position += closed ? 1 : 0;
    if (digits == 0 || braced != closed) {
      out.append("\\x{}");
    } else if (value < 0x80) {
      out.append("\\x{").append(Integer.toHexString(value)).append('}');
    } else {
      out.append(Bytes.character(value));
    }
  }
}
