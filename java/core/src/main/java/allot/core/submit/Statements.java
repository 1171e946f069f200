package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Conditionals;
import allot.core.config.Line;
import allot.core.config.Words;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Steps through a description, applying its statements, from one queue statement to the next. */
final class Statements {
  /** A file that is being read. An {@code if} must end in the file where it began. */
  private record Open(Deque<Line> lines, Conditionals conditionals) {}

  private final Description description;
  private final SubmitMacros macros;
  private final SubmitEnvironment environment;
  private final Deque<Open> files = new ArrayDeque<>();
  private int includes;

  Statements(List<Line> lines, Description description, SubmitEnvironment environment) {
    this.description = description;
    this.macros = description.macros();
    this.environment = environment;
    open(lines);
  }

  private void open(List<Line> lines) {
    files.push(new Open(new ArrayDeque<>(lines), new Conditionals(macros.expander(), macros)));
  }

  /** Null at the end of the description. */
  @Nullable QueueStatement nextQueue() throws InputException {
    while (!files.isEmpty()) {
      Open file = files.getFirst();
      Line line = file.lines().poll();
      if (line == null) {
        files.pop().conditionals().finish();
      } else if (!file.conditionals().consume(line)) {
        QueueStatement queue = apply(line, file);
        if (queue != null) {
          return queue;
        }
      }
    }
    return null;
  }

  /** The lines that have not been reached. */
  List<Line> unread() {
    return files.stream().flatMap(file -> file.lines().stream()).toList();
  }

  static boolean isQueue(Line line) {
    return Words.first(line.text()).equalsIgnoreCase("queue");
  }

  private @Nullable QueueStatement apply(Line line, Open file) throws InputException {
    String text = line.text();
    Place place = line.place();
    int operator = Words.indexOutsideParentheses(text, "=:");
    operator = operator < 0 ? text.length() : operator;
    boolean block = text.startsWith("@=", operator - 1);
    String head = Words.trim(text.substring(0, block ? operator - 1 : operator));
    String value = operator < text.length() ? Words.trim(text.substring(operator + 1)) : "";
    if (block && !isQueue(line)) {
      String end = "@" + value;
      value = linesUpTo(file, end::equals, end, place);
    }
    if (!file.conditionals().active()) {
      return null;
    }
    if (isQueue(line) && !Words.rest(text).startsWith("=")) {
      String arguments = macros.expand(Words.rest(text), place);
      return QueueStatement.parse(
          arguments, place, () -> linesUpTo(file, next -> next.startsWith(")"), ")", place));
    }
    if (text.startsWith("=", operator)) {
      assign(head, value, place);
    } else if (operator == text.length() || !directive(head, value, place)) {
      throw misunderstood(line);
    }
    return null;
  }

  private static String linesUpTo(Open file, Predicate<String> isEnd, String end, Place start)
      throws InputException {
    StringJoiner lines = new StringJoiner("\n");
    for (Line line = file.lines().poll(); line != null; line = file.lines().poll()) {
      if (isEnd.test(line.text())) {
        return lines.toString();
      }
      lines.add(line.text());
    }
    throw start.error("this never ends; put " + Text.quoted(end) + " alone on a line after it");
  }

  private void assign(String head, String value, Place place) throws InputException {
    String name = macros.expand(head, place);
    int start = name.startsWith("+") || name.startsWith("-") ? 1 : 0;
    if (name.length() == start || Identifiers.end(name, start) < name.length()) {
      throw place.error(
          Text.quoted(name)
              + " is not a name; before the = write one word of letters, digits and _"
              + Vocabulary.commandMeant(name, Resources.NONE));
    }
    if (name.length() > SubmitLimits.MAX_NAME_LENGTH) {
      throw place.error("a name may have at most " + SubmitLimits.MAX_NAME_LENGTH + " characters");
    }
    if (name.equalsIgnoreCase("queue")) {
      throw place.error("queue takes no =; write it like `queue 10`");
    }
    if (name.startsWith("-")) {
      description.assign("+" + name.substring(1), "", place);
    } else {
      description.assign(name, value, place);
    }
  }

  private boolean directive(String head, String value, Place place) throws InputException {
    String options = Words.rest(head);
    switch (Words.upper(Words.first(head))) {
      case "ERROR" -> throw place.error(Text.printable(macros.expand(value, place)));
      case "WARNING" ->
          description.warn(place + ": " + Text.printable(macros.expand(value, place)));
      case "INCLUDE" -> {
        count(place);
        String name = macros.expand(value, place);
        Optional<SourceFile> file =
            Include.fetch(macros.expand(options, place), name, place, environment);
        if (file.isPresent()) {
          open(Inputs.lines(file.get()));
        }
      }
      case "USE" -> use(options, value, place);
      default -> {
        return false;
      }
    }
    return true;
  }

  private void use(String category, String names, Place place) throws InputException {
    if (!category.equalsIgnoreCase("template")) {
      throw place.error("a submit file has one category of templates; write use template : NAME");
    }
    SubmitTemplates templates = environment.templates(place);
    List<Line> lines = new ArrayList<>();
    for (String name : Words.splitOutsideBrackets(names, ',')) {
      count(place);
      lines.addAll(templates.lines(name, place));
    }
    open(lines);
  }

  private void count(Place place) throws InputException {
    if (++includes > SubmitLimits.MAX_INCLUDES) {
      throw place.error(
          "there are more than "
              + SubmitLimits.MAX_INCLUDES
              + " includes and templates; does one include itself?");
    }
  }

  private static InputException misunderstood(Line line) {
    String first = Words.first(line.text());
    String cure;
    if (!Text.printable(first).equals(first)) {
      cure = "it holds invisible characters or a terminal's colour codes, so type it afresh";
    } else if (first.equalsIgnoreCase("use")) {
      cure = "write use template : NAME";
    } else if (first.equalsIgnoreCase("include")) {
      cure = "write include [ifexist] [command [into FILE]] : NAME";
    } else if (Vocabulary.commandMeant(first, Resources.NONE).endsWith(" queue?")) {
      cure = "did you mean queue?";
    } else {
      cure = "write NAME = value, start a comment with #, or continue a line by ending it with \\";
    }
    return line.place().error(Text.quoted(line.text()) + " is not a command; " + cure);
  }
}
