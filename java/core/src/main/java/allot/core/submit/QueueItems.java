package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import allot.core.config.Line;
import allot.core.config.Words;
import allot.core.submit.QueueStatement.Source;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The items of a queue statement, before its slice is applied.
 *
 * @param rows for each item, a value for each variable
 */
record QueueItems(List<String> variables, List<List<String>> rows) {
  /** A row whose first cell is one of these is no comment. */
  private static final String SPREADSHEET_ERROR = "#(N/A|NAME\\?|(DIV/0|NULL|NUM|REF|VALUE)!).*";

  static QueueItems of(QueueStatement queue, SubmitEnvironment environment) throws InputException {
    QueueTable table = queue.table();
    if (table != null) {
      return table.read(queue, lines(queue, environment));
    }
    return new QueueItems(
        queue.variables(), texts(queue, environment).stream().map(queue::fields).toList());
  }

  static List<String> texts(QueueStatement queue, SubmitEnvironment environment)
      throws InputException {
    return switch (queue.source()) {
      case NONE -> List.of("");
      case IN -> Words.list(queue.text());
      case FROM -> checked(queue, lines(queue, environment));
      case MATCHING, MATCHING_FILES, MATCHING_DIRS -> paths(queue, environment);
    };
  }

  /** Untrimmed, since a tab at either end may stand for an empty cell. */
  private static List<Line> lines(QueueStatement queue, SubmitEnvironment environment)
      throws InputException {
    SourceFile file =
        queue.inline()
            ? null
            : Inputs.fetch(queue.text(), queue.place(), environment)
                .orElseThrow(() -> Inputs.missing(queue.text(), queue.place()));
    List<Line> rows = new ArrayList<>();
    int number = 0;
    for (String row : (file == null ? queue.text() : Inputs.text(file)).split("\n", -1)) {
      number++;
      String trimmed = Words.trim(row);
      boolean comment = trimmed.startsWith("#") && !trimmed.matches(SPREADSHEET_ERROR);
      if (!comment && !trimmed.matches("[,;\\s]*")) {
        rows.add(
            new Line(row, file == null ? queue.place() : new Place(Inputs.label(file), number)));
      }
    }
    return rows;
  }

  /** A row that the slice leaves out, such as a header, may hold anything. */
  private static List<String> checked(QueueStatement queue, List<Line> rows) throws InputException {
    int[] positions = queue.slice().positions(rows.size()).toArray();
    boolean usesBlanks =
        IntStream.of(positions).anyMatch(at -> RowCheck.usesBlanks(queue, rows.get(at).text()));
    for (int position : positions) {
      RowCheck.check(queue, rows.get(position), position == 0, usesBlanks);
    }
    return rows.stream().map(row -> Words.trim(row.text())).toList();
  }

  private static List<String> paths(QueueStatement queue, SubmitEnvironment environment)
      throws InputException {
    Set<String> paths = new LinkedHashSet<>();
    for (String pattern : Words.list(queue.text())) {
      for (String path : environment.matching(pattern, queue.place())) {
        Source unwanted = path.endsWith("/") ? Source.MATCHING_FILES : Source.MATCHING_DIRS;
        if (queue.source() != unwanted) {
          paths.add(SubmitMacros.literal(path));
        }
      }
    }
    return List.copyOf(paths);
  }
}
