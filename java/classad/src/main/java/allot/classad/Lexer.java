package allot.classad;

import allot.classad.Expr.Operator;

/** Cuts text into tokens. It stands on one token, which its fields describe. */
final class Lexer {
  enum Kind {
    LITERAL,
    NAME,
    OPERATOR,
    PUNCTUATION,
    END
  }

  private static final String PUNCTUATION = "()[]{},;.?:=!~";

  private final String text;
  private final int end;
  private final Syntax syntax;
  private int position;

  Kind kind = Kind.END;
  int start;
  Value literal = Value.UNDEFINED;
  String name = "";
  Operator operator = Operator.OR;

  Lexer(String text, int from, int end, Syntax syntax) throws SyntaxException {
    this.text = text;
    this.position = from;
    this.end = end;
    this.syntax = syntax;
    advance();
  }

  static boolean isKeyword(String word) {
    return switch (word.length()) {
      case 2 -> word.equalsIgnoreCase("is");
      case 4 -> word.equalsIgnoreCase("true") || word.equalsIgnoreCase("isnt");
      case 5 -> word.equalsIgnoreCase("false") || word.equalsIgnoreCase("error");
      case 9 -> word.equalsIgnoreCase("undefined");
      default -> false;
    };
  }

  boolean at(char punctuation) {
    return kind == Kind.PUNCTUATION && text.charAt(start) == punctuation;
  }

  boolean at(Operator wanted) {
    return kind == Kind.OPERATOR && operator == wanted;
  }

  boolean take(char punctuation) throws SyntaxException {
    boolean found = at(punctuation);
    if (found) {
      advance();
    }
    return found;
  }

  /** The token as it was written. */
  String spelling() {
    return text.substring(start, position);
  }

  void advance() throws SyntaxException {
    boolean afterOperand =
        kind == Kind.LITERAL || kind == Kind.NAME || at(')') || at(']') || at('}');
    skipBlanks();
    start = position;
    int c = peek(0);
    if (c < 0) {
      kind = Kind.END;
    } else if (Ascii.isNameStart(c)) {
      word();
    } else if (startsNumber(0) || (c == '-' && !afterOperand && startsNumber(1))) {
      number();
    } else if (c == '"') {
      literal = Value.of(quoted());
      kind = Kind.LITERAL;
    } else if (c == '\'') {
      name = quoted();
      kind = Kind.NAME;
    } else {
      symbol(c);
    }
  }

  private int peek(int ahead) {
    return position + ahead < end ? text.charAt(position + ahead) : -1;
  }

  private void skipBlanks() {
    while (true) {
      if (Ascii.isSpace(peek(0))) {
        position++;
      } else if (peek(0) == '/' && peek(1) == '/') {
        while (position < end && peek(0) != '\n') {
          position++;
        }
      } else if (peek(0) == '/' && peek(1) == '*') {
        int length = 2;
        while (peek(length) != '*' || peek(length + 1) != '/') {
          if (peek(length++) < 0) {
            return;
          }
        }
        position += length + 2;
      } else {
        return;
      }
    }
  }

  private void word() {
    while (Ascii.isNamePart(peek(0))) {
      position++;
    }
    name = spelling();
    kind = Kind.NAME;
    if (!isKeyword(name)) {
      return;
    }
    kind = Kind.LITERAL;
    switch (Ascii.lower(name)) {
      case "true" -> literal = Value.of(true);
      case "false" -> literal = Value.of(false);
      case "undefined" -> literal = Value.UNDEFINED;
      case "error" -> literal = Value.ERROR;
      default -> operator(name.length() == 2 ? Operator.IS : Operator.ISNT, 0);
    }
  }

  private boolean startsNumber(int ahead) {
    return Ascii.isDigit(peek(ahead)) || (peek(ahead) == '.' && Ascii.isDigit(peek(ahead + 1)));
  }

  private void number() throws SyntaxException {
    boolean negative = peek(0) == '-';
    position += negative ? 1 : 0;
    boolean leadingZero = peek(0) == '0' && Ascii.isDigit(peek(1));
    skipDigits();
    int wholeEnd = position;
    if (peek(0) == '.') {
      position++;
      if (!skipDigits()) {
        throw error(start, "a digit must follow the decimal point; write it as in 5.0");
      }
    }
    if (peek(0) == 'e' || peek(0) == 'E') {
      position += peek(1) == '+' || peek(1) == '-' ? 2 : 1;
      if (!skipDigits()) {
        throw error(start, "the exponent has no digits; write it as in 1e6");
      }
    }
    kind = Kind.LITERAL;
    if (position > wholeEnd) {
      literal = Value.of(Double.parseDouble(spelling()));
    } else if (leadingZero && (!negative || spelling().contains("8") || spelling().contains("9"))) {
      // HTCondor reads a negative one as decimal, provided that it could have been octal.
      throw error(start, "an integer cannot begin with 0; remove the leading zeros");
    } else {
      try {
        literal = Value.of(Long.parseLong(text, start, position, 10));
      } catch (NumberFormatException e) {
        throw error(start, "the integer does not fit in 64 bits; write it as a real, as in 1e19");
      }
    }
  }

  private boolean skipDigits() {
    int first = position;
    while (Ascii.isDigit(peek(0))) {
      position++;
    }
    return position > first;
  }

  private String quoted() throws SyntaxException {
    int quote = peek(0);
    StringBuilder content = new StringBuilder();
    do {
      position++;
      while (peek(0) != quote) {
        if (position >= end) {
          throw error(start, "the quotation never ends; close it with " + (char) quote);
        } else if (peek(0) != '\\') {
          content.append(text.charAt(position++));
        } else if (syntax == Syntax.NEW) {
          escape(content);
        } else {
          // A quote that ends the line closes the string even so, as in "C:\".
          boolean escapes = peek(1) == quote && peek(2) >= 0 && peek(2) != '\n' && peek(2) != '\r';
          content.append(escapes ? (char) quote : '\\');
          position += escapes ? 2 : 1;
        }
      }
      position++;
    } while (syntax == Syntax.NEW && quote == '"' && skipToAdjacentString());
    return content.toString();
  }

  private boolean skipToAdjacentString() {
    int blanks = 0;
    while (Ascii.isSpace(peek(blanks))) {
      blanks++;
    }
    boolean found = peek(blanks) == '"';
    position += found ? blanks : 0;
    return found;
  }

  private void escape(StringBuilder content) throws SyntaxException {
    if (atOctalEscape()) {
      StringBuilder bytes = new StringBuilder();
      while (atOctalEscape()) {
        bytes.append(Bytes.character(octalEscape()));
      }
      content.append(Bytes.gather(bytes.toString()));
    } else if (peek(1) < 0) {
      position++;
    } else {
      char c = text.charAt(position + 1);
      int index = Printer.ESCAPE_LETTERS.indexOf(c);
      content.append(index < 0 ? c : Printer.ESCAPED_CONTROLS.charAt(index));
      position += 2;
    }
  }

  private boolean atOctalEscape() {
    return peek(0) == '\\' && peek(1) >= '0' && peek(1) <= '7';
  }

  private int octalEscape() throws SyntaxException {
    int backslash = position++;
    int most = peek(0) <= '3' ? 3 : 2;
    int value = 0;
    int digits = 0;
    for (; digits < most && peek(0) >= '0' && peek(0) <= '7'; digits++) {
      value = value * 8 + text.charAt(position++) - '0';
    }
    if (value == 0 && digits < 3) {
      throw error(backslash, "\\0 would be a NUL character; write \\\\0 for a backslash and a 0");
    }
    return value;
  }

  private void symbol(int c) throws SyntaxException {
    int next = peek(1);
    if (c == '=' && (next == '?' || next == '!') && peek(2) == '=') {
      operator(next == '?' ? Operator.IS : Operator.ISNT, 3);
    } else if (c == '>' && next == '>' && peek(2) == '>') {
      operator(Operator.SHIFT_RIGHT_UNSIGNED, 3);
    } else if (next == '=' && (c == '=' || c == '!')) {
      operator(c == '=' ? Operator.EQUAL : Operator.NOT_EQUAL, 2);
    } else if (next == '=' && (c == '<' || c == '>')) {
      operator(c == '<' ? Operator.LESS_OR_EQUAL : Operator.GREATER_OR_EQUAL, 2);
    } else if (next == c && (c == '<' || c == '>')) {
      operator(c == '<' ? Operator.SHIFT_LEFT : Operator.SHIFT_RIGHT, 2);
    } else if (next == c && (c == '&' || c == '|')) {
      operator(c == '&' ? Operator.AND : Operator.OR, 2);
    } else if (c == '?' && next == ':') {
      operator(Operator.ELVIS, 2);
    } else if (c == '/' && next == '*') {
      throw error(start, "the comment never ends; close it with */");
    } else if (PUNCTUATION.indexOf(c) >= 0) {
      kind = Kind.PUNCTUATION;
      position++;
    } else {
      operator(singleOperator(c), 1);
    }
  }

  private Operator singleOperator(int c) throws SyntaxException {
    return switch (c) {
      case '<' -> Operator.LESS;
      case '>' -> Operator.GREATER;
      case '&' -> Operator.BIT_AND;
      case '|' -> Operator.BIT_OR;
      case '^' -> Operator.BIT_XOR;
      case '+' -> Operator.ADD;
      case '-' -> Operator.SUBTRACT;
      case '*' -> Operator.MULTIPLY;
      case '/' -> Operator.DIVIDE;
      case '%' -> Operator.MODULO;
      default -> throw error(start, Advice.forCharacter(text.codePointAt(start)));
    };
  }

  private void operator(Operator found, int length) {
    kind = Kind.OPERATOR;
    operator = found;
    position += length;
  }

  SyntaxException error(int offset, String problem) {
    int line = 1;
    int lineStart = 0;
    for (int i = 0; i < offset; i++) {
      if (text.charAt(i) == '\n') {
        line++;
        lineStart = i + 1;
      }
    }
    return new SyntaxException(line, text.codePointCount(lineStart, offset) + 1, problem);
  }
}
