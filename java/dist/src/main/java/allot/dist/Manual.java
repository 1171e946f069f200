package allot.dist;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.cli.Catalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;

/** Makes the man pages and the completion from the commands, so that they cannot differ. */
public final class Manual {
  private Manual() {}

  /** The arguments are the wrapper, the {@code share} directory to write in, and the date. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<CommandHelp> commands = commands(arguments[0]);
    Path share = Path.of(arguments[1]);
    Path pages = Files.createDirectories(share.resolve("man/man1"));
    Files.writeString(pages.resolve("allot.1"), ManPages.overview(commands, arguments[2]));
    for (CommandHelp command : commands) {
      Files.writeString(
          pages.resolve("allot-" + command.name() + ".1"), ManPages.of(command, arguments[2]));
    }
    Path completions = Files.createDirectories(share.resolve("bash-completion/completions"));
    Files.writeString(completions.resolve("allot"), Completion.of(commands));
  }

  private static List<CommandHelp> commands(String wrapper)
      throws IOException, InterruptedException {
    List<CommandHelp> commands = new ArrayList<>();
    for (Map.Entry<String, String> listed : Catalog.summaries().entrySet()) {
      String name = listed.getKey();
      Optional<CommandSpec> spec = Catalog.specOf(name);
      commands.add(
          spec.isPresent()
              ? CommandHelp.of(name, listed.getValue(), spec.get())
              : CommandHelp.ofWrappers(name, listed.getValue(), helpOf(wrapper, name)));
    }
    return commands;
  }

  private static String helpOf(String wrapper, String command)
      throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(wrapper, command, "--help").redirectErrorStream(true).start();
    String help = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException("allot " + command + " --help failed: " + help);
    }
    return help;
  }
}
