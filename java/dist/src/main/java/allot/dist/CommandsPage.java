package allot.dist;

import static allot.dist.Markdown.code;

import allot.cli.slurm.Shims;
import allot.core.InputException;
import allot.dist.CommandHelp.Item;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every command and program with its options. Those that many commands share are listed once. */
final class CommandsPage {
  /** The options that two commands have in common, as the first describes them. */
  private record Shared(String title, List<Item> items) {
    static Shared of(String title, CommandHelp first, CommandHelp second) {
      return new Shared(title, options(first).stream().filter(item -> has(second, item)).toList());
    }

    String link() {
      String words = title.toLowerCase(Locale.ROOT);
      return "[%s](#%s)".formatted(words, words.replace(' ', '-'));
    }
  }

  private final Markdown page = new Markdown().block(PageTemplate.read("commands.md"));
  private final List<CommandHelp> commands;
  private final List<Shared> shared;

  private CommandsPage(List<CommandHelp> commands) {
    this.commands = commands;
    this.shared =
        List.of(
            Shared.of("Request options", named("run"), named("update")),
            Shared.of("Options that choose jobs", named("hold"), named("wait")),
            Shared.of("Output options", named("status"), named("history")));
  }

  static String of(Path tree) throws IOException, InputException, InterruptedException {
    CommandsPage writer = new CommandsPage(CommandHelp.all(tree.resolve("bin/allot")));
    writer.index();
    writer.commands.forEach(writer::command);
    writer.programs(tree.resolve("bin"));
    writer.shims(tree.resolve("lib/shims/slurm"));
    return writer.page.toString();
  }

  private CommandHelp named(String name) {
    return commands.stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
  }

  private static List<Item> options(CommandHelp command) {
    return command.items().stream().filter(item -> !item.names().contains("--help")).toList();
  }

  private static boolean has(CommandHelp command, Item wanted) {
    return command.items().stream()
        .anyMatch(
            item -> item.names().equals(wanted.names()) && item.label().equals(wanted.label()));
  }

  private void index() {
    page.table("Command", "Use it to");
    for (CommandHelp command : commands) {
      page.row("[`%1$s`](#allot-%1$s)".formatted(command.name()), command.summary());
    }
    for (Shared options : shared) {
      page.block("## " + options.title());
      items(options.items());
    }
  }

  private void command(CommandHelp command) {
    page.block("## allot " + command.name()).verbatim(command.synopsis().stream());
    paragraph(command.description());
    List<Item> own = new ArrayList<>(options(command));
    List<String> links = new ArrayList<>();
    for (Shared options : shared) {
      if (options.items().stream().allMatch(item -> has(command, item))) {
        links.add("the " + options.link());
        // An option that means something else here stays in the command's table.
        own.removeAll(options.items());
      }
    }
    if (!links.isEmpty()) {
      page.block(
          "It takes " + String.join(" and ", links) + (own.isEmpty() ? "." : ", and these."));
    }
    items(own);
    paragraph(command.footer());
  }

  private void paragraph(List<String> lines) {
    if (!lines.isEmpty()) {
      page.block(Markdown.escape(String.join(" ", lines).replaceAll("\\s+", " ")));
    }
  }

  private void items(List<Item> items) {
    if (!items.isEmpty()) {
      page.table("Argument", "Meaning");
    }
    for (Item item : items) {
      List<String> names = new ArrayList<>(item.names());
      String last = names.isEmpty() ? "" : names.remove(names.size() - 1);
      names.add((last + " " + item.label()).strip());
      page.row(code(names), item.help());
    }
  }

  private void programs(Path directory) throws IOException, InterruptedException {
    page.block("## Other programs");
    for (String program : names(directory, "allot")) {
      String help = CommandHelp.output(directory.resolve(program).toString(), "--help");
      page.block("### " + program).verbatim(help.lines());
    }
  }

  private void shims(Path directory) throws IOException, InputException {
    page.block("## Slurm's commands")
        .block(
            "[Requests](requests.md#slurms-commands) says what these do under allot. An option that is ignored gets a warning, and any that is not listed is an error.")
        .table("Command", "Options", "Ignored");
    for (String shim : names(directory, "slurm-job")) {
      List<String> help = Shims.help(shim);
      page.row(code(shim), shimOptions(help, false), shimOptions(help, true));
    }
  }

  private static String shimOptions(List<String> help, boolean ignored) {
    return help.stream()
        .skip(1)
        .filter(line -> line.endsWith("(ignored)") == ignored)
        .map(line -> code(line.strip().replaceAll("=VALUE| \\(ignored\\)", "").replace(",", "")))
        .collect(Collectors.joining(", "));
  }

  private static List<String> names(Path directory, String except) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> !name.equals(except))
          .sorted()
          .toList();
    }
  }
}
