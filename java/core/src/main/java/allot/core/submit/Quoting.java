package allot.core.submit;

import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * HTCondor's two syntaxes for arguments and environments. A value in double quotes is in the new
 * one, where single quotes group words and a doubled quote of either kind stands for itself.
 */
final class Quoting {
  private Quoting() {}

  static List<String> arguments(Command command) throws InputException {
    String value = command.value();
    if (value.startsWith("\"")) {
      return quotedWords(command);
    }
    if (value.replace("\\\"", "").indexOf('"') >= 0) {
      throw command.error(
          "a double quote inside the value groups nothing; put the whole value in double quotes"
              + " and group words with single ones, as in \"a 'b c'\", or write \\\" for a quote");
    }
    return Words.split(value.replace("\\\"", "\""));
  }

  static Map<String, String> environment(Command command) throws InputException {
    List<String> assignments =
        command.value().startsWith("\"")
            ? quotedWords(command)
            : Stream.of(command.value().split("[;\n]"))
                .map(Words::trimStart)
                .filter(assignment -> !assignment.isEmpty())
                .toList();
    Map<String, String> variables = new LinkedHashMap<>();
    for (String assignment : assignments) {
      int equals = assignment.indexOf('=');
      if (equals <= 0) {
        throw command.error(
            Text.quoted(assignment) + " is not NAME=VALUE; write \"A=1 B='two words'\"");
      }
      variables.put(assignment.substring(0, equals), assignment.substring(equals + 1));
    }
    return variables;
  }

  private static List<String> quotedWords(Command command) throws InputException {
    String rest = command.value().substring(1).replace("\"\"", "");
    int closing = rest.indexOf('"');
    if (closing < 0) {
      throw command.error("the double quote that starts the value is never closed");
    }
    if (closing < rest.length() - 1) {
      throw command.error(
          "there is text after the closing double quote; quote the whole value once, as in"
              + " \"a 'b c'\", and write \"\" for a quote inside it");
    }
    return Words.arguments(command.value(), command.place());
  }
}
