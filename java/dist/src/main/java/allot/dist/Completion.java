package allot.dist;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Fills the tables of the bash completion. */
final class Completion {
  private Completion() {}

  static String of(List<CommandHelp> commands) {
    StringBuilder cases = new StringBuilder();
    for (CommandHelp command : commands) {
      boolean runs = command.synopsis().stream().anyMatch(line -> line.contains("COMMAND"));
      boolean readsFile =
          command.items().stream().noneMatch(Completion::isPath)
              && command.synopsis().stream().anyMatch(line -> line.contains("FILE"));
      // Its operand is a file, unless -- comes first.
      boolean either = command.synopsis().stream().anyMatch(line -> line.contains("... FILE "));
      cases.append(
          "    %s) options='%s' valued='%s' paths='%s' operand=%s ;;\n"
              .formatted(
                  command.name(),
                  names(command, item -> true),
                  names(command, item -> !item.label().isEmpty()),
                  names(command, Completion::isPath),
                  runs ? (either ? "file-or-command" : "command") : readsFile ? "file" : "other"));
    }
    return PageTemplate.read("completion.sh")
        .replace(
            "@COMMANDS@", commands.stream().map(CommandHelp::name).collect(Collectors.joining(" ")))
        .replace("    # @CASES@\n", cases);
  }

  private static boolean isPath(CommandHelp.Item item) {
    return item.label().matches(".*(FILE|PATH|DIR)");
  }

  private static String names(CommandHelp command, Predicate<CommandHelp.Item> wanted) {
    return command.items().stream()
        .filter(wanted)
        .flatMap(item -> item.names().stream())
        .collect(Collectors.joining(" "));
  }
}
