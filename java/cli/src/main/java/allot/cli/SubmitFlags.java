package allot.cli;

import allot.core.InputException;
import java.util.ArrayList;
import java.util.List;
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
          name.equals("output") ? new String[] {"-o", "--output"} : new String[] {"--" + name};
      OptionSpec.Builder option = OptionSpec.builder(names).description(help);
      return (label.isEmpty() ? option : option.type(List.class).paramLabel(label)).build();
    }
  }

  private static final List<Flag> FLAGS =
      List.of(
          new Flag(
              "array",
              "FIRST-LAST",
              "A job for each index, which is in ALLOT_INDEX. Add :STEP, or %%N to run only N at once."),
          new Flag(
              "each",
              "FILE",
              "A job for each line, which is in ALLOT_ITEM and replaces {} in COMMAND."),
          new Flag("after", "JOBS", "Start once these have succeeded."),
          new Flag("after-any", "JOBS", "Start once these have ended."),
          new Flag("begin", "WHEN", "Start no sooner: +2h, 18:00 or 2030-01-31T18:00."),
          new Flag("hold", "", "Wait for `allot release`."),
          new Flag("priority", "N", "Higher goes first among your own jobs."),
          new Flag("retries", "N", "After a failure, try up to N more times."),
          new Flag("no-rerun", "", "Do not start again after a reboot or a preemption."),
          new Flag(
              "output",
              "FILE",
              "Both streams; allot-%%j.log by default. %%j is the job, %%a the index."),
          new Flag("error", "FILE", "Standard error by itself."),
          new Flag(
              "on-end", "COMMAND", "Run once all have ended, with ALLOT_JOBS and ALLOT_FAILED."),
          new Flag("inside", "", "From within a job: take a part of its slot, and end with it."));

  /** NAME=VALUE for each that was given with a submit file. */
  static List<String> typed(CommandSpec spec) throws InputException {
    List<String> typed = new ArrayList<>();
    for (Flag flag : FLAGS) {
      OptionSpec option = spec.commandLine().getParseResult().matchedOption("--" + flag.name());
      if (option == null) {
        continue;
      }
      if (List.of("array", "each", "output", "error").contains(flag.name())) {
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
