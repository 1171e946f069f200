package allot.cli;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.CommandSpec;

/** The commands as users see them, for whatever makes man pages and completion. */
public final class Catalog {
  private static final Pattern LISTED = Pattern.compile("(?m)^  ([a-z-]+) +(.+)$");

  private Catalog() {}

  /** Each command that {@code allot --help} lists, in order, with its summary. */
  public static Map<String, String> summaries() {
    Map<String, String> summaries = new LinkedHashMap<>();
    for (Matcher line = LISTED.matcher(Overview.help(Main.commands())); line.find(); ) {
      summaries.put(line.group(1), line.group(2));
    }
    return summaries;
  }

  /** Empty for a command that the wrapper handles. */
  public static Optional<CommandSpec> specOf(String name) {
    return Main.commands().stream()
        .filter(command -> command.name().equals(name))
        .map(command -> Dispatcher.build(command).getCommandSpec())
        .findFirst();
  }
}
