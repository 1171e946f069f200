package allot.cli.submit;

import allot.cli.client.AgentClient;
import allot.cli.client.Query;
import allot.cli.view.AdView;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.submit.SourceFile;
import allot.core.submit.SubmitEnvironment;
import allot.core.submit.SubmitLimits;
import allot.core.submit.SubmitTemplates;
import allot.linux.files.FileNames;
import allot.linux.process.Invocation;
import allot.linux.process.Self;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.PatternSyntaxException;

/** The caller's own files, commands and environment, for a description that the caller reads. */
public record CallerEnvironment(Submitter caller) implements SubmitEnvironment {

  /** Those of this process, at this moment. */
  public static CallerEnvironment here() throws IOException {
    String architecture = System.getProperty("os.arch", "");
    return new CallerEnvironment(
        new Submitter(
            Map.copyOf(withCallersLocale(Invocation.environment())),
            FileNames.name(Invocation.directory()),
            architecture.equals("amd64") ? "X86_64" : architecture,
            ZonedDateTime.now(ZoneId.systemDefault()),
            ThreadLocalRandom.current().nextLong()));
  }

  /** Puts back the caller's LC_ALL, which the wrapper replaced for the JVM. */
  private static Map<String, String> withCallersLocale(Map<String, String> environment) {
    String locale = System.getProperty("allot.caller.LC_ALL");
    if (locale != null && locale.isEmpty()) {
      environment.remove("LC_ALL");
    } else if (locale != null) {
      environment.put("LC_ALL", locale);
    }
    return environment;
  }

  /** Reads one byte more than the limit, which is enough for the reader to refuse the rest. */
  public static SourceFile read(String name, InputStream in) throws IOException {
    return new SourceFile(name, in.readNBytes(SubmitLimits.MAX_SOURCE_BYTES + 1));
  }

  @Override
  public Optional<SourceFile> read(String path, Place place) throws InputException {
    try {
      Path file = FileNames.path(caller.directory()).resolve(FileNames.path(path));
      if (Files.isDirectory(file)) {
        throw new InputException(place, Text.quoted(path) + " is a directory; name a file");
      }
      if (Files.exists(file) && !Files.isReadable(file)) {
        throw new InputException(place, "you may not read " + Text.quoted(path));
      }
      try (InputStream in = Files.newInputStream(file)) {
        return Optional.of(read(path, in));
      }
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException | InvalidPathException e) {
      throw failure(place, "read", path, e);
    }
  }

  @Override
  public void write(SourceFile file, Place place) throws InputException {
    try {
      Path path = FileNames.path(caller.directory()).resolve(FileNames.path(file.name()));
      Path partial = path.resolveSibling(".allot-include." + Self.pid());
      try {
        Files.move(Files.write(partial, file.bytes()), path, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(partial);
      }
    } catch (IOException | InvalidPathException e) {
      throw failure(place, "write", file.name(), e);
    }
  }

  /** Those of the agent's configuration, which may be one that the caller cannot read. */
  @Override
  public SubmitTemplates templates(Place place) throws InputException {
    try {
      Map<String, String> texts = new HashMap<>();
      for (AdView each : AgentClient.find().askOrStart(Query.AGENT).get(0).ads("SubmitTemplates")) {
        texts.put(each.text("Name"), each.text("Text"));
      }
      return new SubmitTemplates(texts);
    } catch (IOException e) {
      throw failure(place, "ask the agent for its", "SUBMIT_TEMPLATE_NAMES", e);
    }
  }

  @Override
  public SourceFile run(List<String> command, Place place) throws InputException {
    String line = String.join(" ", command);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectInput(new File("/dev/null"))
            .redirectError(Redirect.INHERIT);
    Invocation.directoryForChildren().ifPresent(path -> builder.directory(new File(path)));
    withCallersLocale(builder.environment());
    Self.unblockQuit();
    try {
      Process process = builder.start();
      SourceFile output = read("the output of " + Text.quoted(line), process.getInputStream());
      if (output.bytes().length > SubmitLimits.MAX_SOURCE_BYTES) {
        process.destroyForcibly();
        return output;
      }
      int status = process.onExit().join().exitValue();
      if (status != 0) {
        throw new InputException(place, Text.quoted(line) + " failed, with status " + status);
      }
      return output;
    } catch (IOException e) {
      throw failure(place, "run", line, e);
    }
  }

  @Override
  public List<String> matching(String pattern, Place place) throws InputException {
    try {
      return Glob.expand(FileNames.path(caller.directory()), pattern);
    } catch (PatternSyntaxException e) {
      throw new InputException(
          place, Text.quoted(pattern) + " is not a pattern: " + e.getDescription());
    } catch (IOException | InvalidPathException e) {
      throw failure(place, "look for", pattern, e);
    }
  }

  @Override
  public Optional<Submitter> submitter() {
    return Optional.of(caller);
  }

  private static InputException failure(Place place, String verb, String what, Exception cause) {
    String why = Text.printable(String.valueOf(cause.getMessage()));
    return new InputException(place, "cannot " + verb + " " + Text.quoted(what) + ": " + why);
  }
}
