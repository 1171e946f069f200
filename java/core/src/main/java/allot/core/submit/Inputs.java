package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Decoder;
import allot.core.config.Line;
import allot.core.config.Words;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;

/** Gets the lines of a description, or of a list of items, from wherever they are kept. */
final class Inputs {
  private Inputs() {}

  /** A file or, if the name ends in a bar, a command's output. Empty if there is no such file. */
  static Optional<SourceFile> fetch(String name, Place place, SubmitEnvironment environment)
      throws InputException {
    if (!name.endsWith("|")) {
      return environment.read(name, place);
    }
    List<String> command = Words.arguments(name.substring(0, name.length() - 1), place);
    if (command.isEmpty()) {
      throw place.error("the command is missing; write it before the |");
    }
    return Optional.of(environment.run(command, place));
  }

  static InputException missing(String name, Place place) {
    return place.error(
        "there is no file " + Text.quoted(name) + "; it is sought from the current directory");
  }

  static String text(SourceFile file) throws InputException {
    requireShort(file.bytes().length, label(file));
    return Decoder.decode(file.bytes(), label(file));
  }

  private static void requireShort(int bytes, String source) throws InputException {
    if (bytes > SubmitLimits.MAX_SOURCE_BYTES) {
      throw new InputException(
          Place.of(source),
          "this is longer than " + SubmitLimits.MAX_SOURCE_BYTES + " bytes; divide it");
    }
  }

  static List<Line> lines(SourceFile file) throws InputException {
    return Line.split(text(file), label(file));
  }

  /** For text from an option or a variable. A single line gets no line number. */
  static List<Line> linesOfFragment(Line fragment) throws InputException {
    String source = fragment.place().source();
    requireShort(fragment.text().getBytes(StandardCharsets.UTF_8).length, source);
    String text = Decoder.normalize(fragment.text(), source);
    List<Line> lines = Line.split(text, source);
    return text.indexOf('\n') >= 0
        ? lines
        : lines.stream().map(line -> new Line(line.text(), fragment.place())).toList();
  }

  /** The caller chose the name, and every message repeats it. */
  static String label(SourceFile file) {
    String name = file.name();
    int most = SubmitLimits.MAX_FILE_NAME;
    return Text.printable(
        name.length() > most ? "..." + name.substring(name.length() - most) : name);
  }
}
