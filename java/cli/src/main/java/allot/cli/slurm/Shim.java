package allot.cli.slurm;

import allot.core.InputException;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** One of Slurm's commands. */
interface Shim {
  /** Those that it takes, none of them read yet. */
  SlurmOptions options();

  /**
   * Whether its output is a plan for the calling shell to run, and its options end at a command.
   */
  default boolean startsJobs() {
    return false;
  }

  /** Returns its output, once its options have been read. */
  List<String> run(List<String> operands, Consumer<String> warnings)
      throws IOException, InputException;
}
