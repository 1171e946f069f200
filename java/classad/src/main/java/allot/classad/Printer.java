package allot.classad;

import allot.classad.ClassAd.Attribute;
import allot.classad.Expr.Operator;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes expressions and values, spaced as HTCondor spaces them. */
final class Printer {
  static final String ESCAPE_LETTERS = "abfnrtv";
  static final String ESCAPED_CONTROLS = "\007\b\f\n\r\t\013";

  private static final int CONDITIONAL = 0;
  private static final int POSTFIX = 13;
  private static final int STEPS_PER_REAL = 50;

  enum Style {
    /** The old syntax. */
    OLD,
    /** The new syntax, losing nothing: neither the order of attributes nor a real's last bit. */
    EXACT,
    /** The new syntax as HTCondor shows a value. */
    DISPLAY,
    /** The same with lists and ads on indented lines, as {@code unparse()} gives it. */
    PRETTY
  }

  private final StringBuilder out = new StringBuilder();
  private final Style style;

  /** The evaluation that pays for the text, if there is one. */
  private final @Nullable Evaluation payer;

  private int indent;

  private Printer(Style style, @Nullable Evaluation payer) {
    this.style = style;
    this.payer = payer;
  }

  static String print(Expr expr, Style style, @Nullable Evaluation payer) {
    Printer printer = new Printer(style, payer);
    printer.expr(expr, CONDITIONAL);
    return printer.out.toString();
  }

  static String source(Expr expr, Syntax syntax) {
    return print(expr, syntax == Syntax.OLD ? Style.OLD : Style.EXACT, null);
  }

  static String display(Value value) {
    return print(Expr.of(value), Style.DISPLAY, null);
  }

  static String longForm(Collection<Attribute> attributes) {
    Printer printer = new Printer(Style.OLD, null);
    for (Attribute attribute : attributes) {
      printer.attribute(attribute);
      printer.out.append('\n');
    }
    return printer.out.toString();
  }

  /** The text with its control characters as escapes. */
  static String visible(String text) {
    Printer printer = new Printer(Style.OLD, null);
    printer.escaped(text, -1);
    return printer.out.toString();
  }

  private static int precedence(Expr expr) {
    if (expr instanceof Expr.Binary binary) {
      return binary.operator().precedence();
    } else if (expr instanceof Expr.Unary) {
      return Expr.UnaryOperator.PRECEDENCE;
    }
    return expr instanceof Expr.Conditional ? CONDITIONAL : POSTFIX;
  }

  /** Adds the parentheses that a tree built by hand needs where only {@code loosest} may stand. */
  private void expr(Expr expr, int loosest) {
    if (expr instanceof Expr.Literal literal) {
      value(literal.value());
      return;
    }
    if (payer != null) {
      payer.descend();
    }
    boolean wrap = precedence(expr) < loosest;
    out.append(wrap ? "(" : "");
    compound(expr);
    out.append(wrap ? ")" : "");
    if (payer != null) {
      payer.ascend();
    }
  }

  private void compound(Expr expr) {
    if (expr instanceof Expr.Reference reference) {
      if (reference.scope() != Expr.Scope.NONE) {
        out.append(reference.spelledScope).append('.');
      }
      name(reference.name());
    } else if (expr instanceof Expr.Binary binary) {
      chain(binary);
    } else if (expr instanceof Expr.Parens parens) {
      out.append('(');
      expr(parens.inner(), CONDITIONAL);
      out.append(')');
    } else if (expr instanceof Expr.Call call) {
      name(call.name());
      out.append('(');
      separated(call.arguments(), ",");
      out.append(')');
    } else if (expr instanceof Expr.Unary unary) {
      unary(unary);
    } else if (expr instanceof Expr.ListLiteral list) {
      String separator = open('{', list.elements().isEmpty());
      separated(list.elements(), "," + separator);
      close('}');
    } else if (expr instanceof Expr.Conditional choice) {
      conditional(choice);
    } else if (expr instanceof Expr.Subscript subscript) {
      expr(subscript.base(), POSTFIX);
      out.append('[');
      expr(subscript.index(), CONDITIONAL);
      out.append(']');
    } else if (expr instanceof Expr.Select select) {
      Expr base = select.base();
      if (base != null) {
        expr(base, POSTFIX);
      }
      out.append(needsSpaceAfter(base) ? " ." : ".");
      name(select.name());
    } else {
      ad(((Expr.AdLiteral) expr).ad());
    }
  }

  /** Whether an adjacent sign or point would be read as part of this number. */
  private boolean needsSpaceAfter(@Nullable Expr expr) {
    return isFaithful()
        && expr instanceof Expr.Literal number
        && number.value().number().isPresent();
  }

  private boolean isFaithful() {
    return style == Style.OLD || style == Style.EXACT;
  }

  private void unary(Expr.Unary unary) {
    out.append(' ').append(unary.operator().symbol());
    int operand = out.length();
    expr(unary.operand(), Expr.UnaryOperator.PRECEDENCE);
    boolean minus = unary.operator() == Expr.UnaryOperator.MINUS;
    if (minus && isFaithful() && Ascii.isDigit(out.charAt(operand))) {
      out.insert(operand, ' ');
    }
  }

  private void chain(Expr.Binary last) {
    List<Expr.Binary> links = new ArrayList<>();
    Expr.Binary first = last;
    links.add(first);
    while (first.left() instanceof Expr.Binary left && precedence(left) >= precedence(first)) {
      first = left;
      links.add(first);
    }
    expr(first.left(), precedence(first));
    for (int i = links.size() - 1; i >= 0; i--) {
      Operator operator = links.get(i).operator();
      boolean worded = style != Style.OLD && (operator == Operator.IS || operator == Operator.ISNT);
      out.append(' ').append(worded ? Ascii.lower(operator.name()) : operator.symbol()).append(' ');
      expr(links.get(i).right(), operator.precedence() + 1);
    }
  }

  private void conditional(Expr.Conditional choice) {
    expr(choice.condition(), CONDITIONAL + 1);
    Expr whenTrue = choice.whenTrue();
    if (whenTrue == null) {
      out.append(isFaithful() ? " ? : " : " ?: ");
    } else {
      out.append(" ? ");
      expr(whenTrue, CONDITIONAL);
      out.append(" : ");
    }
    expr(choice.whenFalse(), CONDITIONAL);
  }

  private void separated(List<Expr> elements, String separator) {
    for (int i = 0; i < elements.size(); i++) {
      out.append(i == 0 ? "" : separator);
      pay(separator.length());
      expr(elements.get(i), CONDITIONAL);
    }
  }

  private void ad(ClassAd ad) {
    List<Attribute> attributes = new ArrayList<>(ad.attributes());
    if (!isFaithful()) {
      pay(attributes.size() * 8 * Limits.CHARACTERS_PER_STEP);
      attributes.sort(Printer::shorterNameFirst);
    }
    String separator = "; " + open('[', attributes.isEmpty());
    for (int i = 0; i < attributes.size(); i++) {
      out.append(i == 0 ? "" : separator);
      pay(separator.length());
      attribute(attributes.get(i));
    }
    close(']');
  }

  private static int shorterNameFirst(Attribute a, Attribute b) {
    int longer = a.name().length() - b.name().length();
    return longer != 0 ? longer : Ascii.compare(a.name(), b.name(), true);
  }

  private void attribute(Attribute attribute) {
    name(attribute.name());
    out.append(" = ");
    expr(attribute.expr(), CONDITIONAL);
  }

  /** Opens a list or an ad, and returns what starts each further line of it. */
  private String open(char bracket, boolean empty) {
    if (style != Style.PRETTY) {
      out.append(bracket).append(' ');
      return "";
    }
    out.append(newLine(bracket == '{' ? 3 : 4)).append(bracket);
    String line = newLine(bracket == '{' ? 3 : 4);
    out.append(empty ? "" : line);
    return line;
  }

  private void close(char bracket) {
    if (style != Style.PRETTY) {
      out.append(' ').append(bracket);
      return;
    }
    out.append(newLine(bracket == '}' ? -3 : -4)).append(bracket);
    indent -= bracket == '}' ? 3 : 4;
  }

  private String newLine(int furtherIndent) {
    indent += furtherIndent;
    pay(indent);
    return "\n" + " ".repeat(indent);
  }

  private void name(String name) {
    if (ClassAd.isValidName(name) && (isFaithful() || !name.equalsIgnoreCase("parent"))) {
      pay(name.length());
      out.append(name);
    } else {
      quoted(name, '\'');
    }
  }

  private void value(Value value) {
    pay(Limits.CHARACTERS_PER_STEP);
    if (value instanceof Value.Str string) {
      quoted(string.value(), '"');
    } else if (value instanceof Value.Int integer) {
      out.append(integer.value());
    } else if (value instanceof Value.Real real) {
      // The exact decimal form grows with the exponent.
      int exponent = real.value() == 0 ? 0 : Math.abs(Math.getExponent(real.value()));
      pay((STEPS_PER_REAL + exponent / 2) * Limits.CHARACTERS_PER_STEP);
      out.append(real(real.value()));
    } else if (value instanceof Value.Bool || value instanceof Exceptional) {
      out.append(value);
    } else if (value instanceof Value.AbsoluteTime time) {
      pay(STEPS_PER_REAL * Limits.CHARACTERS_PER_STEP);
      out.append("absTime(\"").append(TimeText.format(time)).append("\")");
    } else if (value instanceof Value.RelativeTime time) {
      pay(STEPS_PER_REAL * Limits.CHARACTERS_PER_STEP);
      out.append("relTime(\"").append(TimeText.format(time)).append("\")");
    } else {
      expr(Expr.of(value), CONDITIONAL);
    }
  }

  private String real(double value) {
    if (Double.isNaN(value)) {
      return "real(\"NaN\")";
    } else if (Double.isInfinite(value) && style == Style.EXACT) {
      // A constant that overflows reads back as a constant, where a call would not.
      return value > 0 ? "1E+999" : "-1E+999";
    } else if (Double.isInfinite(value)) {
      return value > 0 ? "real(\"INF\")" : "real(\"-INF\")";
    } else if (style == Style.OLD) {
      return Reals.general(value);
    }
    return style == Style.EXACT ? Reals.exact(value) : Reals.scientific(value);
  }

  private void quoted(String text, char quote) {
    pay(text.length());
    out.append(quote);
    escaped(text, quote);
    out.append(quote);
  }

  private void escaped(String text, int quote) {
    int plainFrom = 0;
    for (int i = 0; i < text.length(); i = Math.max(i + 1, plainFrom)) {
      char c = text.charAt(i);
      if (c == quote || (c == '\\' && style != Style.OLD)) {
        out.append(text, plainFrom, i).append('\\');
        plainFrom = i;
      } else if (c < ' '
          || (c >= 0x7f && (!isFaithful() || c <= 0x9f || c == 0x2028 || c == 0x2029))) {
        out.append(text, plainFrom, i);
        plainFrom = text.offsetByCodePoints(i, 1);
        escape(text.substring(i, plainFrom));
      }
    }
    if (plainFrom == 0) {
      out.append(text);
    } else {
      out.append(text, plainFrom, text.length());
    }
  }

  private void escape(String character) {
    pay(4 * Limits.CHARACTERS_PER_STEP);
    int index = ESCAPED_CONTROLS.indexOf(character);
    if (index >= 0) {
      out.append('\\').append(ESCAPE_LETTERS.charAt(index));
      return;
    }
    for (byte b : character.getBytes(StandardCharsets.UTF_8)) {
      out.append('\\').append((b >> 6) & 3).append((b >> 3) & 7).append(b & 7);
    }
  }

  private void pay(int characters) {
    if (payer != null) {
      payer.spendOnText(characters);
    }
  }
}
