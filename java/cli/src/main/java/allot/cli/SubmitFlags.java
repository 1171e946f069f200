package allot.cli;

import allot.core.InputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** HOW: the options of {@code allot submit} that say how jobs are queued. The agent reads them. */
final class SubmitFlags {
  private SubmitFlags() {}

  /** REQUEST and HOW. With {@code -- COMMAND} the wrapper takes the same. */
  static final class Transformer implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      new ExplainCommand.RequestOptions()
          .transform(command)
          .parser()
          .stopAtPositional(false)
          .unmatchedOptionsArePositionalParams(true); // they may be those of a command with no --
      FLAGS.forEach(flag -> command.addOption(flag.toOption()));
      return command;
    }
  }

  /** The label is empty for an option that takes no value. */
  private record Flag(String name, String label, String help) {
    OptionSpec toOption() {
      String[] names =
          LETTERS.containsKey(name)
              ? new String[] {LETTERS.get(name), "--" + name}
              : new String[] {"--" + name};
      OptionSpec.Builder option = OptionSpec.builder(names).description(help);
      return (label.isEmpty() ? option : option.type(List.class).paramLabel(label)).build();
    }
  }

  private static final List<Flag> FLAGS =
      List.of(
          new Flag(
              "array",
              "FIRST-LAST",
              "Queue a job for each index, which it finds in ALLOT_INDEX. Add :STEP to skip some, and %%N to run only N at once."),
          new Flag(
              "each",
              "FILE",
              "Queue a job for each line of FILE, or of standard input if FILE is -. The line is in ALLOT_ITEM, and replaces {} in COMMAND."),
          new Flag(
              "after",
              "JOBS",
              "Start once these submitted jobs have succeeded: numbers and ranges, with commas between."),
          new Flag("after-any", "JOBS", "Start once they have ended, however they did."),
          new Flag("begin", "WHEN", "Start no sooner than this: +2h, 18:00 or 2030-01-31T18:00."),
          new Flag("hold", "", "Do not start until `allot release`."),
          new Flag("priority", "N", "The order of your own waiting jobs, higher first."),
          new Flag("retries", "N", "After a failure, try up to N more times."),
          new Flag("no-rerun", "", "Do not start again after a reboot or a preemption."),
          new Flag(
              "output",
              "FILE",
              "The log of both streams; allot-%%j.log by default. %%j is the job's number, and %%a its index."),
          new Flag("error", "FILE", "A separate file for standard error."),
          new Flag(
              "on-end",
              "COMMAND",
              "Run this shell command when all the jobs have ended. ALLOT_JOBS and ALLOT_FAILED hold their numbers."),
          new Flag("inside", "", "From within a job: take a part of its slot, and end with it."),
          new Flag("file", "FILE", "Take the request from a submit file's first job."),
          new Flag(
              "env", "NAME[=VALUE]", "Set a variable for the job, or keep it through --env-clear."),
          new Flag("env-clear", "", "Give the job none of your variables, except allot's own."),
          new Flag("keep", "NAME", "Leave a variable as it is, even one that allot sets."),
          new Flag(
              "refusal-file",
              "FILE",
              "If allot itself exits with 75 or 125, write the reason there too."));

  private static final Map<String, String> LETTERS = Map.of("output", "-o", "file", "-f");

  /** The wrapper reads these, so they go only with a command. */
  private static final List<String> FOR_COMMANDS =
      List.of(
          "array", "each", "output", "error", "file", "env", "env-clear", "keep", "refusal-file");

  /** NAME=VALUE for each that was given with a submit file. */
  static List<String> typed(CommandSpec spec) throws InputException {
    List<String> typed = new ArrayList<>();
    for (Flag flag : FLAGS) {
      OptionSpec option = spec.commandLine().getParseResult().matchedOption("--" + flag.name());
      if (option == null) {
        continue;
      }
      if (FOR_COMMANDS.contains(flag.name())) {
        throw new InputException(
            "--%s is for a command, which goes after `--`; a submit file has its own line for it"
                .formatted(flag.name()));
      }
      List<String> values = flag.label().isEmpty() ? List.of("yes") : option.originalStringValues();
      values.forEach(value -> typed.add(flag.name() + "=" + value));
    }
    return typed;
  }
}
