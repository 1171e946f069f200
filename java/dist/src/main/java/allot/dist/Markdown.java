package allot.dist;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds a page. Its texts may mark code with backticks, and are otherwise shown as they are. */
final class Markdown {
  private final StringBuilder page = new StringBuilder();

  static String code(String text) {
    return text.isEmpty() ? "" : "`" + text + "`";
  }

  static String code(List<String> words) {
    return words.stream().map(Markdown::code).collect(Collectors.joining(", "));
  }

  /** Outside backticks, these characters would start HTML, emphasis or a formula. */
  static String escape(String text) {
    String[] parts = text.split("`", -1);
    for (int i = 0; i < parts.length; i += 2) {
      parts[i] = parts[i].replaceAll("[<*$]", "\\\\$0");
    }
    return String.join("`", parts);
  }

  /** A heading, or any other block that is Markdown already. */
  Markdown block(String markdown) {
    page.append(page.isEmpty() ? "" : "\n").append(markdown.strip()).append('\n');
    return this;
  }

  Markdown verbatim(Stream<String> lines) {
    return block("```\n" + lines.collect(Collectors.joining("\n")) + "\n```");
  }

  Markdown table(String... headings) {
    return block(
        "| " + String.join(" | ", headings) + " |\n" + "|---".repeat(headings.length) + "|");
  }

  void row(String... cells) {
    for (String cell : cells) {
      page.append("| ").append(escape(cell).replace("|", "\\|")).append(' ');
    }
    page.append("|\n");
  }

  @Override
  public String toString() {
    return page.toString();
  }
}
