package allot.classad;

import allot.classad.Expr.Operator;
import allot.classad.Expr.Scope;
import allot.classad.Expr.UnaryOperator;
import allot.classad.Lexer.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Recursive descent, with precedence climbing for the binary operators. */
final class Parser {
  private static final String AD_EXAMPLE = "write an ad as in [Cpus = 4; Big = true]";

  private final Lexer lexer;

  /** How many nodes are known to enclose the current token. This bounds the parser's own stack. */
  private int depth;

  /** How far the tree just parsed reaches below its root. This bounds whatever walks the tree. */
  private int height;

  private int mostNesting = Limits.NESTING;

  private Parser(String text, int from, int end, Syntax syntax) throws SyntaxException {
    lexer = new Lexer(text, from, end, syntax);
  }

  static Expr expression(String text, Syntax syntax) throws SyntaxException {
    checkLength(text, Limits.EXPRESSION_LENGTH, "expression");
    return new Parser(text, 0, text.length(), syntax).wholeExpression();
  }

  static Expr argumentOfEval(String text) throws SyntaxException {
    Parser parser = new Parser(text, 0, text.length(), Syntax.NEW);
    parser.mostNesting = Limits.EVAL_NESTING;
    return parser.wholeExpression();
  }

  static ClassAd ad(String text) throws SyntaxException {
    checkLength(text, Limits.AD_LENGTH, "ad");
    Parser parser = new Parser(text, afterByteOrderMark(text), text.length(), Syntax.NEW);
    Lexer lexer = parser.lexer;
    if (!lexer.take('[')) {
      throw lexer.error(
          lexer.start, "expected '[' but found " + Advice.found(lexer) + "; " + AD_EXAMPLE);
    }
    // The outermost brackets are not a level, so that an ad can hold any expression.
    parser.depth = -1;
    ClassAd ad = parser.attributes();
    if (lexer.kind != Kind.END) {
      throw lexer.error(lexer.start, Advice.found(lexer) + " follows the ad's end; remove it");
    }
    return ad;
  }

  static ClassAd longAd(String text) throws SyntaxException {
    checkLength(text, Limits.AD_LENGTH, "ad");
    ClassAd.Builder ad = ClassAd.builder();
    int from = afterByteOrderMark(text);
    while (from < text.length()) {
      int newline = text.indexOf('\n', from);
      int end = newline < 0 ? text.length() : newline;
      int next = end + 1;
      while (from < end && Ascii.isSpace(text.charAt(from))) {
        from++;
      }
      while (from < end && Ascii.isSpace(text.charAt(end - 1))) {
        end--;
      }
      if (from < end && text.charAt(from) != '#') {
        Parser parser = new Parser(text, from, end, Syntax.OLD);
        ad.assign(parser.assignedName(), parser.wholeExpression());
      }
      from = next;
    }
    return ad.build();
  }

  private static int afterByteOrderMark(String text) {
    return text.startsWith("\ufeff") ? 1 : 0;
  }

  private static void checkLength(String text, int limit, String what) throws SyntaxException {
    if (text.length() > limit) {
      throw new SyntaxException(
          1, 1, "the " + what + " is longer than " + limit + " characters; shorten it");
    }
  }

  private Expr wholeExpression() throws SyntaxException {
    Expr expr = conditional();
    if (lexer.kind != Kind.END) {
      throw lexer.error(lexer.start, Advice.forStrayToken(lexer, "an operator or the end"));
    }
    return expr;
  }

  private Expr conditional() throws SyntaxException {
    Expr condition = binary(1);
    if (!lexer.take('?')) {
      return condition;
    }
    int tallest = height;
    Expr whenTrue = lexer.at(':') ? null : nested();
    tallest = Math.max(tallest, height);
    expect(':');
    Expr whenFalse = nested();
    return above(Math.max(tallest, height), new Expr.Conditional(condition, whenTrue, whenFalse));
  }

  private Expr nested() throws SyntaxException {
    checkNesting(++depth);
    Expr expr = conditional();
    depth--;
    return expr;
  }

  private Expr binary(int loosest) throws SyntaxException {
    Expr left = unary();
    while (lexer.kind == Kind.OPERATOR && lexer.operator.precedence() >= loosest) {
      Operator operator = lexer.operator;
      int leftHeight = left instanceof Expr.Binary ? height - 1 : height;
      lexer.advance();
      if (operator == Operator.ELVIS && unaryOperator() != null) {
        throw lexer.error(lexer.start, "?: binds tighter than this; put what follows it in ( )");
      }
      checkNesting(++depth);
      Expr right = operator == Operator.ELVIS ? postfix() : binary(operator.precedence() + 1);
      depth--;
      left = above(Math.max(leftHeight, height), new Expr.Binary(operator, left, right));
    }
    return left;
  }

  private Expr unary() throws SyntaxException {
    UnaryOperator operator = unaryOperator();
    if (operator == null) {
      return postfix();
    }
    lexer.advance();
    checkNesting(++depth);
    Expr operand = binary(UnaryOperator.PRECEDENCE);
    depth--;
    return above(height, new Expr.Unary(operator, operand));
  }

  private @Nullable UnaryOperator unaryOperator() {
    if (lexer.at(Operator.SUBTRACT)) {
      return UnaryOperator.MINUS;
    } else if (lexer.at(Operator.ADD)) {
      return UnaryOperator.PLUS;
    } else if (lexer.at('!')) {
      return UnaryOperator.NOT;
    }
    return lexer.at('~') ? UnaryOperator.COMPLEMENT : null;
  }

  private Expr postfix() throws SyntaxException {
    Expr base = primary();
    while (true) {
      if (lexer.take('.')) {
        base = select(base, name());
      } else if (lexer.take('[')) {
        int baseHeight = height;
        Expr index = nested();
        expect(']');
        base = above(Math.max(baseHeight, height), new Expr.Subscript(base, index));
      } else {
        return base;
      }
    }
  }

  private Expr select(Expr base, String name) throws SyntaxException {
    if (base instanceof Expr.Reference prefix && prefix.scope() == Scope.NONE) {
      if (prefix.key.equals("my")) {
        return new Expr.Reference(Scope.MY, prefix.name(), name);
      } else if (prefix.key.equals("target")) {
        return new Expr.Reference(Scope.TARGET, prefix.name(), name);
      }
    }
    return above(height, new Expr.Select(base, name));
  }

  private Expr primary() throws SyntaxException {
    height = 0;
    if (lexer.kind == Kind.LITERAL) {
      Expr literal = new Expr.Literal(lexer.literal);
      lexer.advance();
      return literal;
    } else if (lexer.kind == Kind.NAME) {
      String name = name();
      if (!lexer.take('(')) {
        return new Expr.Reference(Scope.NONE, name);
      }
      int start = lexer.start;
      Expr.Call call = new Expr.Call(name, sequence(')'));
      if (call.key.endsWith("time") && TimeText.isMisspelt(call)) {
        throw lexer.error(start, "this is not a time; " + TimeText.EXAMPLES);
      }
      return above(height, call);
    } else if (lexer.take('(')) {
      Expr inner = nested();
      expect(')');
      return above(height, new Expr.Parens(inner));
    } else if (lexer.take('{')) {
      Expr list = new Expr.ListLiteral(sequence('}'));
      return above(height, list);
    } else if (lexer.take('[')) {
      Expr ad = new Expr.AdLiteral(attributes());
      return above(height, ad);
    } else if (lexer.take('.')) {
      return new Expr.Select(null, name());
    }
    throw lexer.error(lexer.start, Advice.forMissingValue(lexer));
  }

  /** Leaves the height of the tallest element. */
  private List<Expr> sequence(char closer) throws SyntaxException {
    List<Expr> elements = new ArrayList<>();
    int tallest = 0;
    if (!lexer.at(closer)) {
      do {
        elements.add(nested());
        tallest = Math.max(tallest, height);
      } while (lexer.take(',') || (closer == ')' && lexer.take(';')));
    }
    expect(closer);
    height = tallest;
    return elements;
  }

  /** Leaves the height of the tallest attribute. */
  private ClassAd attributes() throws SyntaxException {
    ClassAd.Builder ad = ClassAd.builder();
    int tallest = 0;
    while (!lexer.take(']')) {
      ad.assign(assignedName(), nested());
      tallest = Math.max(tallest, height);
      if (!lexer.at(';') && !lexer.at(']')) {
        throw lexer.error(
            lexer.start,
            "expected ';' or ']' but found " + Advice.found(lexer) + "; " + AD_EXAMPLE);
      }
      while (lexer.at(';')) {
        lexer.advance();
      }
    }
    height = tallest;
    return ad.build();
  }

  private String assignedName() throws SyntaxException {
    if (lexer.kind == Kind.NAME && lexer.name.isEmpty()) {
      throw lexer.error(lexer.start, "the name is empty; give the attribute one");
    }
    String name = name();
    if (!lexer.take('=')) {
      throw lexer.error(
          lexer.start, "expected '=' but found " + Advice.found(lexer) + "; write Name = value");
    }
    return name;
  }

  private String name() throws SyntaxException {
    if (lexer.kind != Kind.NAME) {
      throw lexer.error(
          lexer.start,
          "expected a name but found "
              + Advice.found(lexer)
              + "; a name is a letter or _, then letters, digits and _");
    }
    String name = lexer.name;
    lexer.advance();
    return name;
  }

  private void expect(char punctuation) throws SyntaxException {
    if (!lexer.take(punctuation)) {
      throw lexer.error(lexer.start, Advice.forStrayToken(lexer, "'" + punctuation + "'"));
    }
  }

  private Expr above(int tallestChild, Expr node) throws SyntaxException {
    height = tallestChild + 1;
    checkNesting(height);
    return node;
  }

  private void checkNesting(int levels) throws SyntaxException {
    if (levels > mostNesting) {
      throw lexer.error(
          lexer.start,
          "the expression is nested more than " + mostNesting + " levels deep; flatten it");
    }
  }
}
