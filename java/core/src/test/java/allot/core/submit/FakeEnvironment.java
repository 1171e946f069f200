package allot.core.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.core.InputException;
import allot.core.Place;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A few files by name, a command that prints its words, and a directory of three entries. */
record FakeEnvironment(Map<String, String> files) implements SubmitEnvironment {
  static final long CLUSTER = 42;

  Submission submit(String text, String... definitions) throws InputException {
    return Submission.read(
        Requests.source(text), List.of(definitions), CLUSTER, Requests.TELESCOPE, this);
  }

  @Override
  public Optional<SourceFile> read(String path, Place place) {
    return Optional.ofNullable(files.get(path))
        .map(text -> new SourceFile(path, text.getBytes(UTF_8)));
  }

  @Override
  public void write(SourceFile file, Place place) {
    files.put(file.name(), new String(file.bytes(), UTF_8));
  }

  /** Every file is a template too. */
  @Override
  public SubmitTemplates templates(Place place) {
    return new SubmitTemplates(files);
  }

  @Override
  public SourceFile run(List<String> command, Place place) {
    return new SourceFile("output", String.join("\n", command).getBytes(UTF_8));
  }

  @Override
  public List<String> matching(String pattern, Place place) {
    return List.of("$(x).dat", "a.dat", "d/");
  }

  @Override
  public Optional<Submitter> submitter() {
    ZonedDateTime time = ZonedDateTime.parse("2030-04-05T06:07:08Z");
    return Optional.of(new Submitter(Map.of("FOO", "bar"), "/home/ana", "X86_64", time, 1));
  }
}
