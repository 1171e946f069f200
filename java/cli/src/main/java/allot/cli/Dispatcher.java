package allot.cli;

import allot.cli.client.RefusedException;
import allot.core.InputException;
import allot.core.job.ExitStatus;
import allot.linux.files.FileNames;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Builds the one command that was named, runs it, and turns its failures into messages. */
final class Dispatcher {
  private final List<Subcommand> commands;
  private final PrintWriter out;
  private final PrintWriter err;

  Dispatcher(List<Subcommand> commands, PrintWriter out, PrintWriter err) {
    this.commands = commands;
    this.out = out;
    this.err = err;
  }

  int run(List<String> arguments) {
    if (arguments.isEmpty()) {
      err.print(Overview.help(commands));
      return ExitStatus.REFUSED;
    }
    String name = arguments.get(0);
    List<String> rest = arguments.subList(1, arguments.size());
    if (name.equals("--version") || name.equals("-V") || name.equals("version")) {
      out.println("allot " + Version.NUMBER);
      return 0;
    }
    if (name.equals("--help") || name.equals("-h") || name.equals("help")) {
      if (rest.isEmpty() || Overview.isTheWrappers(rest.get(0))) {
        out.print(Overview.help(commands));
        return 0;
      }
      return run(List.of(rest.get(0), "--help"));
    }
    for (Subcommand command : commands) {
      if (command.name().equals(name)) {
        return run(command, rest);
      }
    }
    return fail(Overview.unknown(name, commands), ExitStatus.REFUSED);
  }

  private int run(Subcommand command, List<String> arguments) {
    CommandLine line = build(command).setOut(out).setErr(err);
    try {
      if (line.parseArgs(arguments.toArray(new String[0])).isUsageHelpRequested()) {
        line.usage(out);
        return 0;
      }
      Callable<Integer> action = line.getCommand();
      return action.call();
    } catch (ParameterException e) {
      return fail(
          e.getMessage() + "; see `allot " + command.name() + " --help`", ExitStatus.REFUSED);
    } catch (RefusedException e) {
      return fail(Complaints.describe(e), e.exitStatus());
    } catch (InputException | IOException e) {
      return fail(Complaints.describe(e) + Complaints.aboutDirectory(), ExitStatus.REFUSED);
    } catch (UncheckedIOException e) {
      return fail(Complaints.describe(e.getCause() == null ? e : e.getCause()), ExitStatus.REFUSED);
    } catch (Exception e) {
      err.println("allot: this is a bug in allot " + Version.NUMBER + ":");
      e.printStackTrace(err);
      return ExitStatus.REFUSED;
    }
  }

  static CommandLine build(Subcommand command) {
    CommandLine line = new CommandLine(command.type());
    // An argument that starts with @ is the user's text, never a file of more arguments.
    line.setExpandAtFiles(false);
    line.registerConverter(Path.class, FileNames::path);
    line.setCommandName("allot " + command.name());
    line.setUsageHelpWidth(100).setUsageHelpLongOptionsMaxWidth(28).setSeparator("=");
    CommandSpec spec = line.getCommandSpec();
    spec.usageMessage().sortOptions(false).sortSynopsis(false);
    if (spec.findOption("--help") == null) {
      spec.addOption(
          OptionSpec.builder("-h", "--help").usageHelp(true).description("Show this.").build());
    }
    return line;
  }

  private int fail(String message, int status) {
    out.flush();
    Complaints.print(err, message);
    return status;
  }
}
