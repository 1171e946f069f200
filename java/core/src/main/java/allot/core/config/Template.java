package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import java.util.List;

/**
 * Configuration text with named holes, such as {@code <type>}.
 *
 * @param parameters as in {@code name, type=1, spec...=}: one with no default must be given, and
 *     one with dots takes all the remaining arguments
 */
record Template(String parameters, String body) {

  String fill(String name, String arguments, Place place) throws InputException {
    List<String> given = Words.splitOutsideBrackets(arguments, ',');
    String remaining = Words.trim(arguments);
    String text = body;
    List<String> declared = Words.list(parameters);
    for (int i = 0; i < declared.size(); i++) {
      String[] parameter = declared.get(i).split("=", 2);
      String one = i < given.size() ? given.get(i) : "";
      String value = parameter[0].endsWith("...") ? remaining : one;
      if (value.isEmpty() && parameter.length == 1) {
        throw place.error(
            name + " lacks its " + parameter[0] + "; write " + name + "(" + parameters + ")");
      }
      String hole = "<" + parameter[0].replace("...", "") + ">";
      text = text.replace(hole, value.isEmpty() ? parameter[1] : value);
      Expander.requireShort(text.length(), place);
      remaining = Words.trim(remaining.substring(one.length()));
      remaining = Words.trim(remaining.startsWith(",") ? remaining.substring(1) : remaining);
    }
    return text;
  }
}
