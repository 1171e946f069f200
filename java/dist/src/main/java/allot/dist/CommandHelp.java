package allot.dist;

import allot.cli.Catalog;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  /** Every command, in the order of {@code allot --help}. */
  static List<CommandHelp> all(Path wrapper) throws IOException, InterruptedException {
    List<CommandHelp> commands = new ArrayList<>();
    for (Map.Entry<String, String> listed : Catalog.summaries().entrySet()) {
      String name = listed.getKey();
      Optional<CommandSpec> spec = Catalog.specOf(name);
      commands.add(
          spec.isPresent()
              ? of(name, listed.getValue(), spec.get())
              : ofWrappers(name, listed.getValue(), output(wrapper.toString(), name, "--help")));
    }
    return commands;
  }

  static String output(String... command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String help = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(String.join(" ", command) + " failed: " + help);
    }
    return help;
  }

  private static CommandHelp of(String name, String summary, CommandSpec spec) {
    List<Item> items = new ArrayList<>();
    List<ArgSpec> arguments = new ArrayList<>(spec.positionalParameters());
    arguments.addAll(spec.options());
    for (ArgSpec argument : arguments) {
      if (!argument.hidden()) {
        items.add(
            new Item(
                argument instanceof OptionSpec option ? List.of(option.names()) : List.of(),
                argument.arity().max() > 0 ? argument.paramLabel() : "",
                String.join(" ", argument.description()).replace("%%", "%")));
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
  private static CommandHelp ofWrappers(String name, String summary, String help) {
    List<String> blocks = List.of(help.strip().split("\n\n", -1));
    List<String> head = blocks.get(0).lines().toList();
    List<Item> items = new ArrayList<>();
    List<String> footer = new ArrayList<>();
    for (String block : blocks.subList(1, blocks.size())) {
      if (!block.contains("\n  ")) {
        footer.add(block);
        continue;
      }
      block.lines().skip(1).map(CommandHelp::option).forEach(items::add);
    }
    return new CommandHelp(
        name,
        summary,
        List.of(head.get(0).replace("Usage: ", "")),
        List.of(String.join(" ", head.subList(1, head.size()))),
        items,
        footer);
  }

  private static Item option(String line) {
    String[] columns = line.strip().split(" {2,}", 2);
    Matcher option = WRAPPERS_OPTION.matcher(columns[0]);
    if (columns.length < 2 || !option.matches()) {
      throw new IllegalArgumentException("not an option, two spaces and its help: " + line);
    }
    String label = option.group(2) == null ? "" : option.group(2);
    String help = Character.toUpperCase(columns[1].charAt(0)) + columns[1].substring(1) + ".";
    return new Item(List.of(option.group(1).split(", ", -1)), label, help);
  }
}
