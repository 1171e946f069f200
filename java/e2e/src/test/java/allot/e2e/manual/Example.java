package allot.e2e.manual;

import java.nio.file.Path;
import java.util.Optional;

/**
 * A code block of the manual, whose fence is {@code LANGUAGE SETTING [file=NAME]}. It is a file to
 * write if it has a name, lines for allot's configuration if its language is {@code ini}, and
 * otherwise a transcript.
 *
 * @param section the heading of the second level above it
 */
public record Example(
    Path page,
    int line,
    String section,
    String language,
    Setting setting,
    Optional<String> file,
    String text) {

  boolean isConfiguration() {
    return language.equals("ini") && file.isEmpty();
  }

  boolean isTranscript() {
    return language.equals("console");
  }

  @Override
  public String toString() {
    return page.getFileName() + ":" + line;
  }
}
