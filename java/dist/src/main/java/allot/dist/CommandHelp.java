package allot.dist;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** What one command's {@code --help} says, whether picocli or the wrapper prints it. */
record CommandHelp(
    String name,
    String summary,
    List<String> synopsis,
    List<String> description,
    List<Item> items,
    List<String> footer) {

  /** An option, or with no names a parameter. The label is empty if it takes no value. */
  record Item(List<String> names, String label, String help) {}

  private static final Pattern WRAPPERS_OPTION =
      Pattern.compile("((?:-\\w, )?--[a-z-]+)(?: ([A-Z][^ ,]*))?");

  static CommandHelp of(String name, String summary, CommandSpec spec) {
    List<Item> items = new ArrayList<>();
    List<ArgSpec> arguments = new ArrayList<>(spec.positionalParameters());
    arguments.addAll(spec.options());
    for (ArgSpec argument : arguments) {
      if (!argument.hidden()) {
        items.add(
            new Item(
                argument instanceof OptionSpec option ? List.of(option.names()) : List.of(),
                argument.arity().max() > 0 ? argument.paramLabel() : "",
                String.join(" ", argument.description())));
      }
    }
    String synopsis = new Help(spec, Help.defaultColorScheme(Help.Ansi.OFF)).synopsis(0);
    return new CommandHelp(
        name,
        summary,
        List.of(synopsis.strip().replaceAll("\\s+", " ").split(" (?=allot )", -1)),
        paragraphs(spec.usageMessage().description()),
        items,
        paragraphs(spec.usageMessage().footer()));
  }

  private static List<String> paragraphs(String[] formats) {
    return List.of(formats).stream()
        .map(text -> text.replace("%n", "\n").replace("%%", "%"))
        .toList();
  }

  /** From a usage line and a description, blocks of options under headings, and a last block. */
  static CommandHelp ofWrappers(String name, String summary, String help) {
    List<String> blocks = List.of(help.strip().split("\n\n", -1));
    List<String> head = blocks.get(0).lines().toList();
    List<Item> items = new ArrayList<>();
    List<String> footer = new ArrayList<>();
    for (String block : blocks.subList(1, blocks.size())) {
      if (!block.contains("\n  ")) {
        footer.add(block);
        continue;
      }
      // Options that fill their line have their help on the next.
      block.replaceAll("\n {10,}", "  ").lines().skip(1).forEach(line -> addOptions(line, items));
    }
    return new CommandHelp(
        name,
        summary,
        List.of(head.get(0).replace("Usage: ", "")),
        head.subList(1, head.size()),
        items,
        footer);
  }

  private static void addOptions(String line, List<Item> items) {
    String[] columns = line.strip().split(" {2,}", 2);
    Matcher option = WRAPPERS_OPTION.matcher(columns[0]);
    if (columns.length < 2 || !option.lookingAt()) {
      throw new IllegalArgumentException("not an option, two spaces and its help: " + line);
    }
    do {
      String label = option.group(2) == null ? "" : option.group(2);
      items.add(new Item(List.of(option.group(1).split(", ", -1)), label, columns[1]));
    } while (option.find());
  }
}
