package allot.cli.slurm;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.job.ExitStatus;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;

/** Runs one of Slurm's commands, with Slurm's forms of message and exit status. */
public final class Shims {
  /** Clients choose their options by it. */
  private static final String VERSION = "slurm 22.05.0";

  private Shims() {}

  public static Path directory() {
    return Path.of(System.getProperty("allot.home", ""), "lib/shims/slurm");
  }

  static String allot() {
    return Path.of(System.getProperty("allot.home", ""), "bin/allot").toString();
  }

  static String launcher() {
    return directory().resolve("slurm-job").toString();
  }

  public static int run(String command, List<String> words, PrintWriter out, PrintWriter err) {
    try {
      Shim shim = named(command, words);
      SlurmOptions options = shim.options();
      List<String> operands = options.read(words, shim.startsJobs(), Place.of("its arguments"));
      List<String> lines;
      if (options.has("help") || options.has("version")) {
        lines = options.has("help") ? options.help() : List.of(VERSION);
        if (shim.startsJobs()) {
          lines = lines.stream().map(line -> Shell.line(List.of("echo", line))).toList();
        }
      } else {
        lines = shim.run(operands, text -> err.println(command + ": warning: " + text));
        options.ignored().forEach(text -> err.println(command + ": warning: " + text));
      }
      lines.forEach(line -> out.append(line).append('\n'));
      return 0;
    } catch (IOException | InputException e) {
      err.println(command + ": error: " + Text.printable(String.valueOf(e.getMessage())));
      return ExitStatus.NEGATIVE;
    }
  }

  /** The options that one of the commands takes, as its {@code --help} prints them. */
  public static List<String> help(String command) throws InputException {
    return named(command, List.of()).options().help();
  }

  private static Shim named(String command, List<String> words) throws InputException {
    return switch (command) {
      case "sbatch" -> new Sbatch(words, System.getenv());
      case "srun" -> new Srun(System.getenv());
      case "squeue" -> new Squeue();
      case "sacct" -> new Sacct();
      case "scancel" -> new Scancel();
      case "scontrol" -> new Scontrol();
      case "sinfo" -> new Sinfo();
      default -> throw new InputException("there is no shim for this command");
    };
  }
}
