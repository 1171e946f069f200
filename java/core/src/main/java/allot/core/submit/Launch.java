package allot.core.submit;

import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Decoder;
import allot.core.config.Words;
import allot.core.submit.Vocabulary.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How to start a job. Each path is kept as its command, so that a message can name the line.
 *
 * @param executable from the directory of submission, as is {@code directory}
 * @param input from {@code directory}, as are {@code output} and {@code error}
 * @param getenv patterns for the caller's variables that the job gets; {@code !} excludes
 */
public record Launch(
    Command executable,
    List<String> arguments,
    Optional<Command> directory,
    Optional<Command> input,
    Optional<Command> output,
    Optional<Command> error,
    Map<String, String> environment,
    List<String> getenv) {

  private static final List<String> EVERYTHING = List.of("*");
  private static final List<String> UNIVERSES = List.of("vanilla", "local", "scheduler");

  public boolean inheritsEverything() {
    return getenv.equals(EVERYTHING);
  }

  /** Patterns that only exclude let everything else through. */
  public boolean inherits(String variable) {
    boolean included = !getenv.isEmpty() && getenv.stream().allMatch(each -> each.startsWith("!"));
    for (String pattern : getenv) {
      if (!pattern.startsWith("!")) {
        included |= Words.matches(pattern, variable);
      } else if (Words.matches(pattern.substring(1), variable)) {
        return false;
      }
    }
    return included;
  }

  static Launch read(Description description, QueueStatement queue) throws InputException {
    refuseWhatCannotRun(description);
    description.macros().setInitialDirectory("");
    Command directory = text(description, "initialdir", "initial_dir", "iwd");
    description.macros().setInitialDirectory(directory == null ? "" : directory.value());
    Command shell = description.take("shell");
    Command executable = text(description, "executable", "cmd");
    Command arguments = text(description, "arguments", "args");
    List<String> words = arguments == null ? List.of() : Quoting.arguments(arguments);
    if (shell != null) {
      Decoder.requireText(shell.value(), shell.place());
      if (executable != null || arguments != null) {
        description.warn(shell.warning("is used, so executable and arguments are ignored"));
      }
      executable = new Command(shell.name(), "/bin/sh", shell.place());
      words = List.of("-c", shell.value());
    }
    if (executable == null) {
      throw queue.place().error("there is nothing to run; put `executable = FILE` above queue");
    }
    Command environment = text(description, "environment", "env");
    return new Launch(
        executable,
        words,
        Optional.ofNullable(directory),
        Optional.ofNullable(text(description, "input", "stdin")),
        Optional.ofNullable(text(description, "output", "stdout")),
        Optional.ofNullable(text(description, "error", "stderr")),
        environment == null ? Map.of() : Quoting.environment(environment),
        getenv(description.take("getenv")));
  }

  private static @Nullable Command text(Description description, String... spellings)
      throws InputException {
    Command command = description.take(spellings);
    if (command == null) {
      return null;
    }
    String value = command.value();
    Decoder.requireText(value, command.place());
    if (value.contains("$$(")) {
      throw command.error(
          "$$() is not supported; the job finds its share in CORES, MEMORY and _CONDOR_MACHINE_AD");
    }
    if (value.startsWith("\u201c")) {
      throw command.error("replace the curly quotes with plain ones");
    }
    if (!value.startsWith("\"") && value.replace('\t', ' ').contains(" #")) {
      description.warn(
          command.warning("includes the text from # on; a comment needs a line of its own"));
    }
    return command;
  }

  private static List<String> getenv(@Nullable Command command) throws InputException {
    if (command == null) {
      return List.of();
    }
    if (command.value().indexOf('#') >= 0) {
      throw command.error("a comment needs a line of its own");
    }
    return command
        .truth()
        .map(all -> all ? EVERYTHING : List.<String>of())
        .orElseGet(() -> Words.list(command.unquoted().replace(';', ' ')));
  }

  private static void refuseWhatCannotRun(Description description) throws InputException {
    Command universe = description.take("universe");
    if (universe != null && !UNIVERSES.contains(universe.unquoted().toLowerCase(Locale.ROOT))) {
      throw universe.error(
          Text.quoted(universe.value())
              + " is not supported: allot runs a plain program on this machine; write vanilla");
    }
    for (String name : Kind.ESSENTIAL.commands()) {
      Command command = description.take(name);
      boolean flag = name.equals("noop_job");
      if (command != null && (!flag || command.truth().orElse(true))) {
        throw command.error(
            "this is not supported, and without it the job would not run as meant; remove the line"
                + " to run the job here and now");
      }
    }
  }
}
