package allot.core.submit;

import allot.classad.Expr;
import allot.classad.SyntaxException;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Words;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One {@code name = value} of a submit description, and the ways in which a value can be read.
 *
 * @param name as it was typed
 */
public record Command(String name, String value, Place place) {

  /** A mistake in this command. */
  public InputException error(String causeAndCure) {
    return place.error(Text.printable(name) + ": " + causeAndCure);
  }

  int length() {
    return name.length() + value.length();
  }

  public String warning(String text) {
    return place + ": " + Text.printable(name) + " " + text;
  }

  /**
   * The value without a comment after a number. Elsewhere a {@code #} stays, and is refused:
   * cutting there could drop the continued lines of an expression.
   */
  String uncommented() {
    int hash = value.indexOf('#');
    String number = hash < 0 ? "" : Words.trim(value.substring(0, hash));
    return Sizes.tryParse(number, 1, 1).isPresent() ? number : value;
  }

  /** The value without the double quotes, if any, that enclose it. */
  String unquoted() {
    boolean enclosed = value.length() > 1 && value.startsWith("\"") && value.endsWith("\"");
    return enclosed ? value.substring(1, value.length() - 1) : value;
  }

  Expr expression() throws InputException {
    String text = uncommented();
    // The language would turn an integer that overflows into some other number.
    if (Decimals.isWhole(text) && Decimals.scale(text, 1, 1) == Long.MAX_VALUE) {
      throw error(Text.quoted(text) + " is too large");
    }
    try {
      return Expr.parse(text);
    } catch (SyntaxException e) {
      throw error("cannot read " + Text.quoted(text) + ": " + diagnosis(text, e));
    }
  }

  /** A number with an optional unit, counted in {@code unit} bytes; otherwise an expression. */
  Expr size(long unit) throws InputException {
    String text = uncommented();
    boolean signed = text.startsWith("-") || text.startsWith("+");
    String magnitude = signed ? text.substring(1) : text;
    OptionalLong amount = Sizes.tryParse(magnitude, unit, unit);
    if (amount.isEmpty()) {
      return expression();
    }
    if (text.startsWith("-")) {
      throw error(Text.quoted(text) + " is negative; write a size like 512M or 2G");
    }
    return Expr.of(Value.of(Sizes.parse(magnitude, unit, unit, place)));
  }

  /** The value as a yes or no, if it is one. */
  Optional<Boolean> truth() {
    return switch (value.toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "1" -> Optional.of(true);
      case "false", "f", "no", "0" -> Optional.of(false);
      default -> Optional.empty();
    };
  }

  boolean isTrue() throws InputException {
    return truth().orElseThrow(() -> error(Text.quoted(value) + " must be true or false"));
  }

  /** Common mistakes in numbers get better advice than the parser can give. */
  private static String diagnosis(String text, SyntaxException failure) {
    int numberEnd = Decimals.end(text, 0);
    String rest = Words.trim(text.substring(numberEnd));
    if (numberEnd > 0 && !rest.isEmpty()) {
      char next = rest.charAt(0);
      if (next == ',') {
        return "write the number with no comma, like 1024 or 1.5";
      }
      if (Decimals.isDigit(next)) {
        return "write the number with no spaces, like 1024";
      }
      if (Character.isLetter(next)) {
        return "only a size in request_memory, request_disk or gpus_minimum_memory has a unit:"
            + " K, M, G or T, with nothing after it";
      }
    }
    return Text.printable("column " + failure.column() + ": " + failure.problem());
  }
}
