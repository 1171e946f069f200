package allot.core.submit;

import allot.core.InputException;
import allot.core.config.Words;
import allot.core.submit.QueueStatement.Source;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Finds the items of a queue statement, before its slice is applied. */
final class QueueItems {
  private QueueItems() {}

  static List<String> of(QueueStatement queue, Surroundings surroundings) throws InputException {
    return switch (queue.source()) {
      case NONE -> List.of("");
      case IN -> Words.list(queue.text());
      case FROM -> rows(queue.inline() ? queue.text() : fetch(queue, surroundings));
      case MATCHING, MATCHING_FILES, MATCHING_DIRS -> paths(queue, surroundings);
    };
  }

  private static List<String> rows(String text) {
    return text.lines()
        .map(Words::trim)
        .filter(row -> !row.isEmpty() && row.charAt(0) != '#')
        .toList();
  }

  private static String fetch(QueueStatement queue, Surroundings surroundings)
      throws InputException {
    return Inputs.text(
        Inputs.fetch(queue.text(), queue.place(), surroundings)
            .orElseThrow(() -> Inputs.missing(queue.text(), queue.place())));
  }

  private static List<String> paths(QueueStatement queue, Surroundings surroundings)
      throws InputException {
    Set<String> paths = new LinkedHashSet<>();
    for (String pattern : Words.list(queue.text())) {
      for (String path : surroundings.matching(pattern, queue.place())) {
        Source unwanted = path.endsWith("/") ? Source.MATCHING_FILES : Source.MATCHING_DIRS;
        if (queue.source() != unwanted) {
          paths.add(SubmitMacros.literal(path));
        }
      }
    }
    return List.copyOf(paths);
  }
}
