package allot.dist;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Makes the man pages and the completion from the commands, so that they cannot differ. */
public final class Manual {
  private Manual() {}

  /** The arguments are the wrapper, the {@code share} directory to write in, and the date. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<CommandHelp> commands = CommandHelp.all(Path.of(arguments[0]));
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
}
