package allot.cli;

import allot.cli.slurm.Shims;
import allot.core.InputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = "allot shims slurm",
    description = {
      "Prints a directory with sbatch, srun, squeue, sacct, scancel, scontrol and sinfo, which work"
          + " on allot's queue. Put it first in PATH:",
      "  export PATH=$(allot shims slurm):$PATH"
    })
final class ShimsCommand extends BaseCommand {
  /** A shim calls back with its own name and arguments after {@code slurm}. */
  @Parameters(hidden = true, parameterConsumer = Verbatim.class)
  private List<String> words = new ArrayList<>();

  static final class Verbatim implements IParameterConsumer {
    @Override
    @SuppressWarnings("JdkObsolete") // picocli chose Stack
    public void consumeParameters(Stack<String> arguments, ArgSpec words, CommandSpec command) {
      while (!arguments.isEmpty()) {
        words.<List<String>>getValue().add(arguments.pop());
      }
    }
  }

  @Override
  int call() throws InputException {
    if (words.isEmpty() || !words.get(0).equals("slurm")) {
      throw new InputException("there are shims for Slurm; write `allot shims slurm`");
    }
    if (words.size() > 1 && List.of("-h", "--help").contains(words.get(1))) {
      spec.commandLine().usage(out());
    } else if (words.size() > 1) {
      return Shims.run(words.get(1), words.subList(2, words.size()), out(), err());
    } else {
      out().println(Shims.directory());
    }
    return 0;
  }
}
