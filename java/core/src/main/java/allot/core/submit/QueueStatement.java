package allot.core.submit;

import static java.util.Objects.requireNonNullElse;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * {@code queue [COUNT] [[VARIABLE...] in|from|matching [SLICE] ITEMS]}, with its macros expanded.
 *
 * @param count jobs for each item
 * @param text the items, or the file or command that gives them
 * @param inline whether the text stood in parentheses
 * @param table how to read the rows, after {@code from table}
 */
record QueueStatement(
    int count,
    List<String> variables,
    Source source,
    Slice slice,
    String text,
    boolean inline,
    @Nullable QueueTable table,
    Place place) {

  enum Source {
    NONE,
    IN,
    FROM,
    MATCHING,
    MATCHING_FILES,
    MATCHING_DIRS
  }

  /** Gives the lines of a list that goes on after the statement's own line. */
  interface ListReader {
    String linesUpToParenthesis() throws InputException;
  }

  /** The variables of a statement that names none. */
  static final List<String> ITEM = List.of("Item");

  private static final String SEPARATORS = ", \t";

  /** The word must have something after it, or it is the name of a file or a command. */
  private static final Pattern TABLE =
      Pattern.compile(
          "(?is)(\\[[^\\]]*+])?\\s*+table(?:\\(([^()]*+)\\)|(?=[\\s(\\[]))\\s*+([^|].*)");

  static QueueStatement parse(String arguments, Place place, ListReader list)
      throws InputException {
    int start = 0;
    while (start < arguments.length()) {
      int end = Identifiers.end(arguments, start);
      Source source = source(arguments.substring(start, end));
      if (source != Source.NONE) {
        return withItems(
            arguments.substring(0, start), source, arguments.substring(end).strip(), place, list);
      }
      if (arguments.charAt(start) == '#') {
        break;
      }
      start = Math.max(end, start + 1);
    }
    int count = count(arguments.substring(0, start), place);
    return new QueueStatement(count, List.of(), Source.NONE, Slice.ALL, "", false, null, place);
  }

  private static Source source(String word) {
    return switch (word.toLowerCase(Locale.ROOT)) {
      case "in" -> Source.IN;
      case "from" -> Source.FROM;
      case "matching" -> Source.MATCHING;
      default -> Source.NONE;
    };
  }

  private static QueueStatement withItems(
      String before, Source keyword, String after, Place place, ListReader list)
      throws InputException {
    List<String> words = Words.list(before);
    int firstVariable = words.size();
    while (firstVariable > 0 && isVariable(words.get(firstVariable - 1))) {
      firstVariable--;
    }
    List<String> variables = List.copyOf(words.subList(firstVariable, words.size()));
    if (variables.size() > SubmitLimits.MAX_NAMES) {
      throw place.error("queue may have at most " + SubmitLimits.MAX_NAMES + " variables");
    }
    int countEnd = before.length();
    for (int i = variables.size() - 1; i >= 0; i--) {
      countEnd = before.lastIndexOf(variables.get(i), countEnd - variables.get(i).length());
    }
    String kind = after.substring(0, wordEnd(after));
    Source source = keyword == Source.MATCHING ? matching(kind) : Source.NONE;
    String items = source == Source.NONE ? after : after.substring(kind.length()).strip();
    Matcher tableForm = TABLE.matcher(items);
    QueueTable table = null;
    if (keyword == Source.FROM && tableForm.matches()) {
      table =
          QueueTable.parse(requireNonNullElse(tableForm.group(2), ""), !variables.isEmpty(), place);
      items = requireNonNullElse(tableForm.group(1), "") + tableForm.group(3);
    }
    Slice slice = Slice.ALL;
    int sliceEnd = items.startsWith("[") ? items.indexOf(']') : -1;
    if (sliceEnd > 0 && items.lastIndexOf(':', sliceEnd) > 0) {
      slice = Slice.parse(items.substring(1, sliceEnd), place);
      items = items.substring(sliceEnd + 1).strip();
    }
    boolean inline = items.startsWith("(");
    if (items.isEmpty()) {
      throw place.error("queue has no items; write them like `queue x in (a, b)`");
    }
    return new QueueStatement(
        count(before.substring(0, countEnd), place),
        variables.isEmpty() ? ITEM : variables,
        source == Source.NONE ? keyword : source,
        slice,
        inline ? insideParentheses(items, list) : items,
        inline,
        table,
        place);
  }

  static boolean isVariable(String word) {
    return !word.isEmpty()
        && !Decimals.isDigit(word.charAt(0))
        && Identifiers.end(word, 0) == word.length();
  }

  /** Where the first word ends if a blank or a bracket follows it, and otherwise 0. */
  private static int wordEnd(String text) {
    int end = Identifiers.end(text, 0);
    return end < text.length() && " \t([".indexOf(text.charAt(end)) >= 0 ? end : 0;
  }

  private static Source matching(String kind) {
    return switch (kind.toLowerCase(Locale.ROOT)) {
      case "files" -> Source.MATCHING_FILES;
      case "dirs" -> Source.MATCHING_DIRS;
      case "any" -> Source.MATCHING;
      default -> Source.NONE;
    };
  }

  private static String insideParentheses(String items, ListReader list) throws InputException {
    int hash = items.endsWith(")") ? -1 : items.indexOf('#');
    String line = hash < 0 ? items : items.substring(0, hash).strip();
    return line.endsWith(")")
        ? line.substring(1, line.length() - 1)
        : line.substring(1) + "\n" + list.linesUpToParenthesis();
  }

  private static int count(String text, Place place) throws InputException {
    if (text.isBlank()) {
      return 1;
    }
    Command command = new Command("queue", text.strip(), place);
    double count =
        Evaluator.evaluate(command.expression(), ClassAd.EMPTY, ClassAd.EMPTY, 0)
            .number()
            .orElse(-1);
    if (!(count >= 0) || count != Math.floor(count)) {
      throw command.error(
          Text.quoted(command.value())
              + " is not a number of jobs; write one like `queue 10`, or a macro as $(NAME)");
    }
    return (int) count;
  }

  /** Whether the items are to be found outside the description. */
  boolean needsEnvironment() {
    return source != Source.NONE && source != Source.IN && !(source == Source.FROM && inline);
  }

  /** A row's value for each variable. The last takes the rest of the row, separators and all. */
  List<String> fields(String row) {
    return fields(row, variables.size());
  }

  static List<String> fields(String row, int count) {
    List<String> fields = new ArrayList<>();
    int at = 0;
    while (fields.size() < count - 1) {
      int start = at;
      while (at < row.length() && SEPARATORS.indexOf(row.charAt(at)) < 0) {
        at++;
      }
      fields.add(row.substring(start, at));
      at = skipBlanks(row, at);
      at = row.startsWith(",", at) ? skipBlanks(row, at + 1) : at;
    }
    fields.add(row.substring(at));
    return fields;
  }

  private static int skipBlanks(String row, int from) {
    int at = from;
    while (at < row.length() && (row.charAt(at) == ' ' || row.charAt(at) == '\t')) {
      at++;
    }
    return at;
  }
}
