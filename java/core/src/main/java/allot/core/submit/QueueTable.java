package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Decoder;
import allot.core.config.Line;
import allot.core.config.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * How {@code queue from table} reads its rows: only the separator ends a cell, and the first row
 * names the variables.
 *
 * @param separator a space stands for the commas and blanks of a plain list
 * @param skip the rows before the first job, the header among them
 */
record QueueTable(char separator, boolean header, int skip) {
  /** The text of {@code table(OPTIONS)}. With variables and options, a header must be asked for. */
  static QueueTable parse(String options, boolean hasVariables, Place place) throws InputException {
    char separator = ',';
    boolean header = options.isBlank() || !hasVariables;
    int skip = 0;
    for (String option : Words.list(options.replaceAll(" *= *", "="))) {
      String lower = option.toLowerCase(Locale.ROOT);
      switch (lower) {
        case "csv", "sep=", "comma_sep=true" -> separator = ',';
        case "standard", "comma_sep=false" -> separator = ' ';
        case "sep=tab", "sep=\\t" -> separator = '\t';
        case "header", "header=0" -> header = true;
        case "header=none" -> header = false;
        default -> {
          if (lower.matches("sep=\\p{Punct}")) {
            separator = lower.charAt(lower.length() - 1);
          } else if (lower.matches("skip=\\d{1,9}")) {
            skip = Integer.parseInt(lower.substring("skip=".length()));
          } else if (!lower.equals("trim=true")) {
            throw place.error(
                Text.quoted(option)
                    + " is not an option of a table; there are header=0, header=none, skip=N,"
                    + " sep=CHARACTER, sep=tab, csv and standard");
          }
        }
      }
    }
    return new QueueTable(separator, header, Math.max(skip, header ? 1 : 0));
  }

  QueueItems read(QueueStatement queue, List<Line> lines) throws InputException {
    List<String> variables =
        header && !lines.isEmpty() ? names(lines.get(0), queue) : queue.variables();
    List<List<String>> rows = new ArrayList<>();
    for (Line line : lines.subList(Math.min(skip, lines.size()), lines.size())) {
      Decoder.requireText(line.text(), line.place());
      rows.add(
          separator == ' '
              ? QueueStatement.fields(Words.trim(line.text()), variables.size())
              : fields(cells(line), variables));
    }
    return new QueueItems(variables, rows);
  }

  private List<String> names(Line line, QueueStatement queue) throws InputException {
    List<String> names =
        separator == ' '
            ? Words.list(line.text())
            : cells(line).stream().map(QueueTable::unquoted).toList();
    List<String> keys = names.stream().map(Description::key).toList();
    boolean namesVariables =
        queue.variables().equals(QueueStatement.ITEM)
            || queue.variables().stream().map(Description::key).allMatch(keys::contains);
    if (!namesVariables || !names.stream().allMatch(QueueStatement::isVariable)) {
      throw line.place()
          .error(
              Text.quoted(Words.trim(line.text()))
                  + " is the table's header, and must name its variables in letters, digits and _;"
                  + " for other separators write table(sep=;) or table(sep=tab), and for a table"
                  + " without a header `queue a,b from table(header=none)`");
    }
    if (names.size() > SubmitLimits.MAX_NAMES || keys.stream().distinct().count() < keys.size()) {
      throw line.place()
          .error("a header has at most " + SubmitLimits.MAX_NAMES + " names, all different");
    }
    return names;
  }

  /** As they were written, less the empty ones at the end. Quotes around a cell group it. */
  private List<String> cells(Line line) throws InputException {
    String row = line.text();
    List<String> cells = new ArrayList<>();
    int start = 0;
    while (start <= row.length()) {
      int at = start;
      while (row.startsWith(" ", at)) {
        at++;
      }
      while (row.startsWith("\"", at)) {
        at = row.indexOf('"', at + 1) + 1;
        if (at == 0) {
          throw line.place().error("a quoted cell is not closed; keep each row on one line");
        }
      }
      int end = row.indexOf(separator, at);
      end = end < 0 ? row.length() : end;
      cells.add(row.substring(start, end));
      start = end + 1;
    }
    while (!cells.isEmpty() && cells.get(cells.size() - 1).isBlank()) {
      cells.remove(cells.size() - 1);
    }
    return cells;
  }

  /** The last variable takes the rest of the row, as in a plain list. */
  private List<String> fields(List<String> cells, List<String> variables) {
    List<String> fields = new ArrayList<>();
    for (int i = 0; i < variables.size(); i++) {
      String cell = i < cells.size() ? cells.get(i) : "";
      if (i == variables.size() - 1 && cells.size() > variables.size()) {
        String rest = String.join(String.valueOf(separator), cells.subList(i, cells.size()));
        fields.add(Words.trim(rest));
      } else {
        boolean keepsQuotes = variables.get(i).matches(RowCheck.QUOTED_COMMANDS);
        fields.add(keepsQuotes ? Words.trim(cell) : unquoted(cell));
      }
    }
    return fields;
  }

  private static String unquoted(String cell) {
    String text = Words.trim(cell);
    return text.matches("\"(?:[^\"]++|\"\")*+\"")
        ? text.substring(1, text.length() - 1).replace("\"\"", "\"")
        : text;
  }
}
