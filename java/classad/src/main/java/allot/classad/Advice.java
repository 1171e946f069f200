package allot.classad;

/** Words a syntax error so that it names the likely slip and its cure. */
final class Advice {
  private static final int LONGEST_QUOTATION = 40;

  private Advice() {}

  static String forCharacter(int c) {
    String shown =
        c > ' ' && c < 0x7f
            ? "'" + (char) c + "'"
            : "U+" + Ascii.upper(Integer.toHexString(0x1000000 | c)).substring(c > 0xffff ? 2 : 3);
    String cure =
        switch (c) {
          case '#' -> "a comment must have a line of its own";
          case '$' -> "a macro is written $(NAME), and only in a configuration or submit file";
          case 0x2018, 0x2019, 0x201c, 0x201d -> "replace the curly quote with a plain \"";
          case 0x2013, 0x2014, 0x2212 -> "replace the dash with a plain -";
          case 0xa0, 0x202f -> "replace the non-breaking space with a plain one";
          default -> "remove it, or put the text in double quotes";
        };
    return "unexpected character " + shown + "; " + cure;
  }

  /** For a token that stands where a value should begin. */
  static String forMissingValue(Lexer lexer) {
    if (lexer.kind == Lexer.Kind.END) {
      return "the expression ends where a value should be; complete it";
    }
    return "expected a value but found " + found(lexer) + "; add the value or remove this";
  }

  /** For a token that follows a complete value, where {@code wanted} or an operator should be. */
  static String forStrayToken(Lexer lexer, String wanted) {
    String cure =
        switch (Ascii.lower(lexer.spelling())) {
          case "" -> "add it";
          case "=" -> "compare with ==, <=, >= or =?=";
          case "and" -> "write && for 'and'";
          case "or" -> "write || for 'or'";
          case "," -> "write numbers without commas, and lists in { }";
          case ")", "]", "}" -> "check that the brackets pair up";
          case "k", "m", "g", "t", "kb", "mb", "gb", "tb", "kib", "mib", "gib", "tib" ->
              "a number in an expression takes no unit: memory is in MiB and disk in KiB";
          default -> "add an operator, or put text in double quotes";
        };
    return "expected " + wanted + " but found " + found(lexer) + "; " + cure;
  }

  static String found(Lexer lexer) {
    if (lexer.kind == Lexer.Kind.END) {
      return "the end";
    }
    String token = lexer.spelling();
    boolean cut = token.length() > LONGEST_QUOTATION;
    return "'" + Printer.visible(cut ? token.substring(0, LONGEST_QUOTATION) + "..." : token) + "'";
  }
}
