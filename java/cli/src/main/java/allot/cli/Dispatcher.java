package allot.cli;

import allot.cli.client.RefusedException;
import allot.core.InputException;
import allot.core.job.ExitStatus;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Builds the one command that was named, runs it, and turns its failures into messages. */
record Dispatcher(PrintWriter out, PrintWriter err) {
  int run(List<String> arguments) {
    if (arguments.isEmpty()) {
      err.print(Catalog.help());
      return ExitStatus.REFUSED;
    }
    String name = arguments.get(0);
    List<String> rest = arguments.subList(1, arguments.size());
    if (name.equals("--version") || name.equals("-V") || name.equals("version")) {
      out.println("allot " + Version.NUMBER);
      return 0;
    }
    if (name.equals("--help") || name.equals("-h") || name.equals("help")) {
      if (rest.isEmpty() || Catalog.isTheWrappers(rest.get(0))) {
        out.print(Catalog.help());
        return 0;
      }
      return run(List.of(rest.get(0), "--help"));
    }
    return Catalog.specOf(name)
        .map(spec -> run(spec.commandLine().setOut(out).setErr(err), rest))
        .orElseGet(() -> fail(Catalog.unknown(name), ExitStatus.REFUSED));
  }

  private int run(CommandLine line, List<String> arguments) {
    try {
      if (line.parseArgs(arguments.toArray(new String[0])).isUsageHelpRequested()) {
        line.usage(out);
        return 0;
      }
      return line.<BaseCommand>getCommand().call();
    } catch (ParameterException e) {
      return fail(
          e.getMessage() + "; see `" + line.getCommandName() + " --help`", ExitStatus.REFUSED);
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

  private int fail(String message, int status) {
    out.flush();
    Complaints.print(err, message);
    return status;
  }
}
