package allot.core.submit;

import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Decoder;
import allot.core.config.Line;
import allot.core.config.Words;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Refuses a row of {@code queue from} that a spreadsheet would divide otherwise than HTCondor,
 * which ends a value at any comma or run of blanks, and knows no quotes.
 */
final class RowCheck {
  private static final String TABS = ",?\t[ \t]*";

  /** A variable so named feeds a command whose whole value may be in double quotes. */
  static final String QUOTED_COMMANDS = "(?i)args|arguments|env|environment";

  private static final String SPACE =
      "has a space in a cell that is not the last, where a value would end; make that column the"
          + " last, or separate all the values with commas";

  private final QueueStatement queue;
  private final String untrimmed;
  private final String row;
  private final List<String> fields;
  private final String last;

  /** Whether some row of the list shows that blanks are what separates its values. */
  private final boolean listUsesBlanks;

  private RowCheck(QueueStatement queue, String untrimmed, boolean listUsesBlanks) {
    this.queue = queue;
    this.listUsesBlanks = listUsesBlanks;
    this.untrimmed = untrimmed;
    row = Words.trim(untrimmed);
    fields = queue.fields(row);
    last = fields.get(fields.size() - 1);
  }

  /** A spreadsheet writes its separators in every row, and this one is complete without any. */
  static boolean usesBlanks(QueueStatement queue, String row) {
    List<String> fields = queue.fields(Words.trim(row));
    return fields.size() > 1 && !fields.contains("") && !row.matches("(?s).*[,;\t].*");
  }

  static void check(QueueStatement queue, Line line, boolean first, boolean listUsesBlanks)
      throws InputException {
    Decoder.requireText(line.text(), line.place());
    RowCheck check = new RowCheck(queue, line.text(), listUsesBlanks);
    Optional<String> fault =
        check
            .header()
            .filter(found -> first)
            .or(check::quotes)
            .or(check::semicolons)
            .or(check::tabs)
            .or(check::commas);
    if (fault.isPresent()) {
      throw line.place().error(Text.quoted(check.row) + " " + fault.get());
    }
  }

  private Optional<String> header() {
    boolean names = String.join(",", fields).equalsIgnoreCase(String.join(",", queue.variables()));
    return faultIf(
        !queue.inline() && ((names && fields.size() > 1) || row.matches("sep=.?|```.*")),
        "is a header, not a job; remove it, or skip it with `from [1:]`");
  }

  /** In a list that was typed into the description, a last value's quotes are the author's. */
  private Optional<String> quotes() {
    boolean lastIsCell =
        !queue.inline()
            && !queue.variables().get(fields.size() - 1).matches(QUOTED_COMMANDS)
            && last.startsWith("\"")
            && last.endsWith("\"")
            && !row.endsWith(" " + last);
    return faultIf(
        lastIsCell || leading().anyMatch(field -> field.startsWith("\"")),
        "has a quoted cell, but quotes group nothing in a list and would stay in the value; remove"
            + " them, and keep any spaces and commas to the last column");
  }

  /** Semicolons also occur in commands and in {@code A=1;B=2}, which are left alone. */
  private Optional<String> semicolons() {
    List<String> cells = List.of(row.split(";(?!\\w+=)", -1));
    boolean endsEarly = last.isEmpty() && leading().anyMatch(field -> field.matches(".*[;|].*"));
    boolean inLeading = leading().anyMatch(field -> field.matches(".*;(?!\\w+=).*"));
    boolean onePerVariable =
        fields.size() > 1
            && cells.size() == fields.size()
            && !row.contains("; ")
            && !row.endsWith("\\;")
            && !row.contains("\t")
            && !row.contains(", ");
    return faultIf(
        endsEarly || inLeading || onePerVariable,
        "has semicolons or bars between its cells, which separate nothing in a list; save it with"
            + " commas, or put a comma and a space before a last value that holds semicolons");
  }

  private Optional<String> tabs() {
    List<String> cells = cells(untrimmed, ",?\t", -1);
    // Tabs that only indent the row or align its columns stand for no cell.
    List<String> filled = cells(row, TABS, fields.size());
    boolean indented = !row.contains("\t") && !last.isEmpty();
    boolean empty = cells.size() == fields.size() && cells.contains("") && !indented;
    boolean tooFew = cells.size() > fields.size() && last.isEmpty() && row.contains("\t\t");
    if ((empty && !cells.equals(fields)) || tooFew) {
      return Optional.of(
          "has an empty cell between tabs, which would shift the later values; save it with commas");
    }
    boolean byCommas = row.contains(",\t") && cells(row, ",", fields.size()).equals(fields);
    return faultIf(
        filled.size() == fields.size() && !filled.equals(fields) && !byCommas,
        SPACE.replace("a space", "a space or a comma"));
  }

  private Optional<String> commas() {
    List<String> cells = cells(row, ",", fields.size());
    boolean byTabs = row.contains("\t") && cells(row, TABS, fields.size()).equals(fields);
    if (cells.size() == fields.size() && !cells.equals(fields) && !byTabs && !byBlanks()) {
      return Optional.of(SPACE);
    }
    return faultIf(
        !queue.inline() && last.endsWith(","),
        "ends in empty cells, whose commas would stay in the last value; remove those columns");
  }

  /** As in {@code big --layers 64,32}, whose commas are all in a last value that was meant so. */
  private boolean byBlanks() {
    return row.indexOf(',') >= row.length() - last.length()
        && (listUsesBlanks || last.matches("--?\\p{Alpha}.*"));
  }

  private Stream<String> leading() {
    return fields.stream().limit(fields.size() - 1L);
  }

  private static List<String> cells(String text, String separator, int most) {
    return Stream.of(text.split(separator, most)).map(Words::trim).toList();
  }

  private static Optional<String> faultIf(boolean found, String fault) {
    return found ? Optional.of(fault) : Optional.empty();
  }
}
