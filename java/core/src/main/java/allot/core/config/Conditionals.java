package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Follows {@code if}, {@code elif}, {@code else} and {@code endif} through one file. */
public final class Conditionals {
  /** The HTCondor release whose language this is, and that {@code if version} compares with. */
  public static final String VERSION = "25.7.2";

  private static final class Block {
    final Place start;
    boolean active;

    /** Whether no later branch may run. */
    boolean decided;

    boolean inElse;

    Block(Place start, boolean decided) {
      this.start = start;
      this.decided = decided;
    }
  }

  private final Expander expander;
  private final Macros macros;
  private final Deque<Block> blocks = new ArrayDeque<>();

  public Conditionals(Expander expander, Macros macros) {
    this.expander = expander;
    this.macros = macros;
  }

  /** Whether lines count here, rather than lying in a branch that was not taken. */
  public boolean active() {
    return blocks.isEmpty() || blocks.getFirst().active;
  }

  /** Acts on the line, and says so, if it is one of the four keywords. */
  public boolean consume(Line line) throws InputException {
    String keyword = Words.upper(Words.first(line.text()));
    String condition = Words.rest(line.text());
    Place place = line.place();
    if (keyword.equals("ELSE") && Words.first(condition).equalsIgnoreCase("if")) {
      keyword = "ELIF";
      condition = Words.rest(condition);
    }
    switch (keyword) {
      case "IF" -> {
        if (blocks.size() == ConfigLimits.IF_DEPTH) {
          throw place.error("if is nested more than " + ConfigLimits.IF_DEPTH + " deep; use elif");
        }
        blocks.push(new Block(place, !active()));
        branch(blocks.getFirst(), condition, place);
      }
      case "ELIF" -> branch(beforeElse("elif", place), condition, place);
      case "ELSE" -> {
        branch(beforeElse("else", place), "true", place);
        blocks.getFirst().inElse = true;
      }
      case "ENDIF" -> {
        innermost("endif", place);
        blocks.pop();
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  /** Call at the end of the file. */
  public void finish() throws InputException {
    if (!blocks.isEmpty()) {
      throw blocks.getFirst().start.error("this if has no endif; add one");
    }
  }

  private Block innermost(String keyword, Place place) throws InputException {
    if (blocks.isEmpty()) {
      throw place.error("this " + keyword + " has no if; remove it or add the if");
    }
    return blocks.getFirst();
  }

  private Block beforeElse(String keyword, Place place) throws InputException {
    Block block = innermost(keyword, place);
    if (block.inElse) {
      throw place.error(
          "this " + keyword + " follows an else; end the earlier if with endif first");
    }
    return block;
  }

  private void branch(Block block, String condition, Place place) throws InputException {
    if (!block.decided && condition.isEmpty()) {
      throw place.error("the condition is missing; write if $(NAME), say");
    }
    block.active = !block.decided && holds(Words.trim(expander.expand(condition, place)), place);
    block.decided |= block.active;
  }

  private boolean holds(String condition, Place place) throws InputException {
    boolean negated = condition.startsWith("!");
    String test = negated ? Words.trim(condition.substring(1)) : condition;
    Boolean result =
        switch (Words.upper(Words.first(test))) {
          case "" -> false;
          case "DEFINED" -> isDefined(Words.rest(test));
          case "VERSION" -> versionHolds(Words.rest(test));
          default -> truth(test);
        };
    if (result == null) {
      String cure =
          test.contains("#")
              ? "put the comment on a line of its own"
              : "if takes true, false, a number, defined NAME or version >= X.Y. For anything more,"
                  + " put the expression in a macro and write if $INT(NAME)";
      throw place.error(Text.quoted(condition) + " is not a condition; " + cure);
    }
    return result != negated;
  }

  /** The truth of a word such as {@code yes} or of a number, or null if the text is neither. */
  static @Nullable Boolean truth(String text) {
    return switch (Words.upper(text)) {
      case "TRUE", "T", "YES" -> true;
      case "FALSE", "F", "NO" -> false;
      default -> {
        try {
          yield text.length() > 100 ? null : Boolean.valueOf(new BigDecimal(text).signum() != 0);
        } catch (NumberFormatException notANumber) {
          yield null;
        }
      }
    };
  }

  private @Nullable Boolean isDefined(String name) throws InputException {
    if (Words.first(name).equalsIgnoreCase("use")) {
      List<String> parts = Words.splitOutsideBrackets(Words.rest(name), ':');
      return Templates.exists(parts.get(0), parts.size() > 1 ? parts.get(1) : "");
    }
    if (!Words.rest(name).isEmpty()) {
      return null;
    }
    Line macro = macros.find(name);
    // `defined $(X)` arrives here as X's value, and a number or a truth value counts as defined.
    return macro == null ? name.length() > 0 && isLiteral(name) : !macro.text().isEmpty();
  }

  private static boolean isLiteral(String text) {
    return truth(text) != null && (text.length() > 1 || Character.isDigit(text.charAt(0)));
  }

  /** Compares as many parts as were given, so that 25.7.2 is equal to 25.7. */
  private static @Nullable Boolean versionHolds(String comparison) {
    Matcher test =
        Pattern.compile("(==?|!=|[<>]=?)\\s*(\\d{1,6})\\.(\\d{1,6})(?:\\.(\\d{1,6}))?")
            .matcher(comparison);
    if (!test.matches()) {
      return null;
    }
    List<String> ours = Words.splitOutsideBrackets(VERSION, '.');
    int order = 0;
    for (int i = 0; i < ours.size() && order == 0 && test.group(i + 2) != null; i++) {
      order = Integer.parseInt(ours.get(i)) - Integer.parseInt(test.group(i + 2));
    }
    return switch (test.group(1)) {
      case "<" -> order < 0;
      case "<=" -> order <= 0;
      case ">" -> order > 0;
      case ">=" -> order >= 0;
      case "!=" -> order != 0;
      default -> order == 0;
    };
  }
}
