package allot.core.machine;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.SyntaxException;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Words;
import java.util.Optional;

/** A {@code Name = expression} line, as cron scripts and inventories print them. */
public final class AttributeLine {
  private AttributeLine() {}

  /** Empty for a blank line or a comment. */
  public static Optional<ClassAd.Attribute> parse(String printed) throws InputException {
    String line = Words.trim(printed);
    if (line.isEmpty() || line.startsWith("#")) {
      return Optional.empty();
    }
    int equals = line.indexOf('=');
    String name = equals < 0 ? "" : Words.trim(line.substring(0, equals));
    if (!ClassAd.isValidName(name)) {
      throw new InputException(Text.quoted(line) + " is not an attribute; print Name = value");
    }
    try {
      return Optional.of(new ClassAd.Attribute(name, Expr.parse(line.substring(equals + 1))));
    } catch (SyntaxException e) {
      throw new InputException(Text.quoted(line) + ": " + e.problem());
    }
  }
}
