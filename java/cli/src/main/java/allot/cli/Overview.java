package allot.cli;

import allot.core.Text;
import allot.core.config.NearMiss;
import java.util.ArrayList;
import java.util.List;

/** What allot says about its commands as a whole. */
final class Overview {
  private static final List<String> WRAPPERS_COMMANDS = List.of("run", "exec");

  private static final String HEAD =
      """
      allot divides one Linux machine among jobs, and holds each job to its share.

      Usage: allot COMMAND [ARGUMENT...]
         as in allot run -c 4 -m 8G -- python train.py

      Commands:
        run         wait for a slot, then run a command in it and supervise it
        exec        wait for a slot, then become the command: same process id
      """;

  private static final String TAIL =
      """

      `allot COMMAND --help` gives a command's options, and `allot --version` the version.
      """;

  private Overview() {}

  static boolean isTheWrappers(String name) {
    return WRAPPERS_COMMANDS.contains(name);
  }

  static String help(List<Subcommand> commands) {
    StringBuilder help = new StringBuilder(HEAD);
    for (Subcommand command : commands) {
      help.append(String.format("  %-11s %s\n", command.name(), command.summary()));
    }
    return help.append(TAIL).toString();
  }

  static String unknown(String name, List<Subcommand> commands) {
    List<String> names = new ArrayList<>(WRAPPERS_COMMANDS);
    commands.forEach(command -> names.add(command.name()));
    String cure =
        names.stream()
            .filter(known -> isShortOrLongFor(name, known))
            .findFirst()
            .or(() -> NearMiss.among(names, name))
            .map(meant -> "did you mean `allot " + meant + "`?")
            .orElse("`allot --help` lists them, and `allot run COMMAND` runs a program");
    return "there is no command " + Text.quoted(name) + "; " + cure;
  }

  /** Such as q, STATUS or configure. */
  private static boolean isShortOrLongFor(String typed, String known) {
    int shared = Math.min(typed.length(), known.length());
    return shared > 0 && typed.regionMatches(true, 0, known, 0, shared);
  }
}
