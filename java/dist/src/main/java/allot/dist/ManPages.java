package allot.dist;

import allot.cli.Version;
import allot.core.knob.Knob;
import allot.core.knob.KnobTopic;
import allot.core.knob.Variable;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Writes roff. */
final class ManPages {
  private ManPages() {}

  static String overview(List<CommandHelp> commands, String date) {
    StringBuilder list = new StringBuilder();
    for (CommandHelp command : commands) {
      list.append(".TP\n.BR allot\\-").append(escape(command.name())).append(" (1)\n");
      list.append(prose(command.summary()));
    }
    return heading("allot", date)
        + PageTemplate.read("allot.1")
            .replace("@COMMANDS@\n", list)
            .replace("@VARIABLES@\n", variables())
            .replace("@STATUSES@\n", statuses());
  }

  private static String variables() {
    StringBuilder page = new StringBuilder(".SS What a job is given\n");
    variables(page, Variable::given);
    variables(page.append(".SS What allot reads\n"), Variable::read);
    return page.toString();
  }

  private static void variables(StringBuilder page, Function<Variable, String> meaning) {
    for (Variable variable : Variable.values()) {
      if (!meaning.apply(variable).isEmpty()) {
        entry(page, String.join(", ", variable.names()), meaning.apply(variable));
      }
    }
  }

  private static String statuses() {
    StringBuilder page = new StringBuilder();
    TablePages.exitStatuses().forEach((status, meaning) -> entry(page, status.toString(), meaning));
    return page.toString();
  }

  private static void knobs(StringBuilder page) {
    page.append(".SH KNOBS\n");
    for (KnobTopic topic : KnobTopic.values()) {
      page.append(".SS ").append(prose(topic.title()));
      for (Knob knob : topic.knobs()) {
        String value =
            knob.defaultValue().isEmpty() ? "" : " The default is `" + knob.defaultValue() + "`.";
        entry(page, knob.key(), knob.meaning() + value);
      }
    }
  }

  private static void entry(StringBuilder page, String term, String text) {
    page.append(".TP\n").append(font('B', term)).append('\n').append(prose(text));
  }

  static String of(CommandHelp command, String date) {
    String title = "allot-" + command.name();
    StringBuilder page = new StringBuilder(heading(title, date));
    page.append(".SH NAME\n").append(escape(title + " - " + command.summary())).append('\n');
    page.append(".SH SYNOPSIS\n");
    page.append(
        command.synopsis().stream().map(ManPages::prose).collect(Collectors.joining(".br\n")));
    section(page, "DESCRIPTION", command.description());
    page.append(".SH OPTIONS\n");
    for (CommandHelp.Item item : command.items()) {
      String names =
          item.names().stream().map(name -> font('B', name)).collect(Collectors.joining(", "));
      String label = item.label().isEmpty() ? "" : font('I', item.label());
      page.append(".TP\n").append((names + " " + label).strip()).append('\n');
      page.append(prose(item.help()));
    }
    section(page, "NOTES", command.footer());
    if (command.name().equals("config")) {
      knobs(page);
    }
    return page.append(".SH SEE ALSO\n.BR allot (1)\n").toString();
  }

  private static String heading(String title, String date) {
    return ".TH %s 1 %s \"allot %s\" \"allot manual\"\n.nh\n.ad l\n"
        .formatted(escape(title.toUpperCase(Locale.ROOT)), date, Version.NUMBER);
  }

  private static void section(StringBuilder page, String title, List<String> paragraphs) {
    if (!paragraphs.isEmpty()) {
      page.append(".SH ").append(title).append('\n');
      page.append(paragraphs.stream().map(ManPages::prose).collect(Collectors.joining(".PP\n")));
    }
  }

  /** Lines of text that roff cannot take for requests, with `code` in bold. */
  private static String prose(String text) {
    String marked = escape(text).replaceAll("`([^`]*)`", "\\\\fB$1\\\\fR");
    return marked.replaceAll("(?m)^\\.", "\\\\&.") + "\n";
  }

  private static String font(char name, String text) {
    return "\\f" + name + escape(text) + "\\fR";
  }

  private static String escape(String text) {
    // A long pattern may be broken after any of its bars.
    return text.replace("\\", "\\e").replace("|", "|\\:").replace("-", "\\-").replace("'", "\\(aq");
  }
}
