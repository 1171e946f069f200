package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code include [ifexist] [command [into CACHE]] : NAME}. */
final class Include {
  private static final Pattern OPTIONS =
      Pattern.compile("(?i)(ifexists?\\b)?\\s*(?:(command|output)(?:\\s+into\\s+(\\S+))?)?");

  private Include() {}

  /** The text to read; empty if it is optional and cannot be had. */
  static Optional<SourceFile> fetch(
      String options, String name, Place place, SubmitEnvironment environment)
      throws InputException {
    Matcher parts = OPTIONS.matcher(options);
    if (!parts.matches()) {
      throw place.error("write include [ifexist] [command [into FILE]] : NAME");
    }
    boolean optional = parts.group(1) != null;
    String source = parts.group(2) == null || name.endsWith("|") ? name : name + "|";
    String cache = parts.group(3);
    Optional<SourceFile> file = cache == null ? Optional.empty() : environment.read(cache, place);
    if (file.isPresent()) {
      return file;
    }
    try {
      file = Inputs.fetch(source, place, environment);
    } catch (InputException failed) {
      if (optional && source.endsWith("|") && environment.submitter().isPresent()) {
        return Optional.empty();
      }
      throw failed;
    }
    if (file.isEmpty() && !optional) {
      throw Inputs.missing(source, place);
    }
    if (cache != null) {
      // What is too long, or no text, is refused before it can be kept for every later run.
      Inputs.text(file.orElseThrow());
      environment.write(new SourceFile(cache, file.orElseThrow().bytes()), place);
    }
    return file;
  }
}
