package allot.cli.submit;

import allot.core.InputException;
import allot.core.Text;
import allot.core.submit.Command;
import allot.core.submit.Launch;
import allot.linux.files.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Checks the files of every job before any starts: a job in the background cannot complain. */
public final class Preflight {
  private final Path base;
  private final Set<Path> programs = new HashSet<>();
  private final Set<Path> read = new HashSet<>();
  private final Map<Path, Integer> writers = new HashMap<>();
  private final Set<String> warnings = new LinkedHashSet<>();

  private Preflight(Path base) {
    this.base = base;
  }

  /**
   * Changes nothing, and returns warnings.
   *
   * @param base the directory of submission
   */
  public static List<String> check(List<Launch> launches, Path base, String submitFile)
      throws InputException, IOException {
    Preflight preflight = new Preflight(base);
    preflight.read.add(identity(base.resolve(FileNames.path(submitFile))));
    for (Launch launch : launches) {
      preflight.checkProgram(launch.executable());
      preflight.checkInput(launch);
    }
    for (int job = 0; job < launches.size(); job++) {
      Launch launch = launches.get(job);
      preflight.checkOutput(launch.output(), launch, job);
      preflight.checkOutput(launch.error(), launch, job);
    }
    return List.copyOf(preflight.warnings);
  }

  static Path directory(Launch launch, Path base) {
    return base.resolve(FileNames.path(launch.directory().map(Command::value).orElse("")));
  }

  private void checkProgram(Command command) throws InputException, IOException {
    Path program = resolve(base, command);
    if (!programs.add(program)) {
      return;
    }
    if (!Files.isRegularFile(program)) {
      boolean bare = command.value().indexOf('/') < 0;
      throw missing(command, "file", program, bare ? "; PATH is not searched, so give a path" : "");
    }
    read.add(identity(program));
  }

  private void checkInput(Launch launch) throws InputException, IOException {
    if (launch.directory().isPresent()) {
      Command command = launch.directory().get();
      Path directory = resolve(base, command);
      if (!Files.isDirectory(directory)) {
        throw missing(command, "directory", directory, "");
      }
      if (!Files.isExecutable(directory)) {
        throw command.error("you may not enter " + show(directory));
      }
    }
    if (launch.input().isPresent()) {
      Command command = launch.input().get();
      Path input = resolve(directory(launch, base), command);
      if (!Files.exists(input) || Files.isDirectory(input)) {
        throw missing(command, "file", input, "");
      }
      if (!Files.isReadable(input)) {
        throw command.error("you may not read " + show(input));
      }
      read.add(identity(input));
    }
  }

  private void checkOutput(Optional<Command> named, Launch launch, int job)
      throws InputException, IOException {
    if (named.isEmpty()) {
      return;
    }
    Command command = named.get();
    Path output = resolve(directory(launch, base), command);
    Path parent = output.resolveSibling("");
    if (Files.isDirectory(output)) {
      throw command.error(show(output) + " is a directory; name a file in it");
    }
    if (!Files.isDirectory(parent)) {
      throw missing(command, "directory", parent, "; make it first");
    }
    if (!Files.isWritable(Files.exists(output) ? output : parent)) {
      throw command.error("you may not write " + show(output));
    }
    if (Files.exists(output) && !Files.isRegularFile(output)) {
      return;
    }
    Path file = identity(output);
    if (read.contains(file)) {
      throw command.error(show(output) + " is also read, and would be emptied; name another file");
    }
    writers.putIfAbsent(file, job);
    if (writers.getOrDefault(file, job) != job) {
      warnings.add(
          command.warning(
              "names one file for several jobs, which overwrite each other; put $(Process) in it"));
    }
  }

  private static Path identity(Path file) throws IOException {
    return Files.isRegularFile(file) ? file.toRealPath() : file.normalize();
  }

  private static Path resolve(Path directory, Command command) throws InputException {
    try {
      return directory.resolve(FileNames.path(command.value()));
    } catch (InvalidPathException e) {
      throw command.error(Text.quoted(command.value()) + " cannot be a path: " + e.getReason());
    }
  }

  private static InputException missing(Command command, String kind, Path path, String cure) {
    boolean quoted = command.value().startsWith("\"") || command.value().startsWith("'");
    return command.error(
        "there is no " + kind + " " + show(path) + (quoted ? "; leave out the quotes" : cure));
  }

  private static String show(Path path) {
    return Text.printable(FileNames.name(path));
  }
}
