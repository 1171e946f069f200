package allot.cli.slurm;

import allot.linux.files.FileNames;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/** Writes commands for bash, in which every word stays the bytes that it was. */
final class Shell {
  private Shell() {}

  static String line(List<String> words) {
    return words.stream().map(Shell::word).collect(Collectors.joining(" "));
  }

  static String export(String name, Object value) {
    return line(List.of("export", name + "=" + value));
  }

  private static String word(String text) {
    return text.matches("[\\w./=:,+@%-]+")
        ? text
        : "$'" + HexFormat.of().withPrefix("\\x").formatHex(FileNames.encode(text)) + "'";
  }
}
