package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The files, commands and environment of a submit description. Each place is the line that asks.
 */
public interface SubmitEnvironment {
  /** Empty if there is no such file. */
  Optional<SourceFile> read(String path, Place place) throws InputException;

  /** Makes a file, whole or not at all. */
  void write(SourceFile file, Place place) throws InputException;

  SubmitTemplates templates(Place place) throws InputException;

  /** What a command prints. */
  SourceFile run(List<String> command, Place place) throws InputException;

  /** The paths that match a shell pattern, sorted; a directory's ends in a slash. */
  List<String> matching(String pattern, Place place) throws InputException;

  /** Who submits, where and when; empty if the description is read on someone else's behalf. */
  Optional<Submitter> submitter();

  /**
   * The facts that macros can use.
   *
   * @param directory absolute; relative paths start from it
   * @param architecture as in a slot's {@code Arch}
   * @param seed decides every random choice
   */
  record Submitter(
      Map<String, String> environment,
      String directory,
      String architecture,
      ZonedDateTime time,
      long seed) {}
}
