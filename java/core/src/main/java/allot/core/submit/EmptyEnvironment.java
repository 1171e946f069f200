package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.util.List;
import java.util.Optional;

/** Refuses everything, so that a request cannot reach the agent's own files or environment. */
record EmptyEnvironment(Optional<SubmitTemplates> known) implements SubmitEnvironment {
  EmptyEnvironment() {
    this(Optional.empty());
  }

  @Override
  public SubmitTemplates templates(Place place) throws InputException {
    return known.orElseThrow(() -> refusal(place, "use a template"));
  }

  @Override
  public void write(SourceFile file, Place place) throws InputException {
    throw refusal(place, "write the file " + Text.quoted(file.name()));
  }

  @Override
  public Optional<SourceFile> read(String path, Place place) throws InputException {
    throw refusal(place, "include the file " + Text.quoted(path));
  }

  @Override
  public SourceFile run(List<String> command, Place place) throws InputException {
    throw refusal(place, "include the output of " + Text.quoted(String.join(" ", command)));
  }

  @Override
  public List<String> matching(String pattern, Place place) throws InputException {
    throw refusal(place, "look for files");
  }

  @Override
  public Optional<Submitter> submitter() {
    return Optional.empty();
  }

  static InputException refusal(Place place, String action) {
    return place.error(
        "a request is read from its own text alone, so it cannot "
            + action
            + "; write that out in full, or start the file with `allot submit`");
  }
}
