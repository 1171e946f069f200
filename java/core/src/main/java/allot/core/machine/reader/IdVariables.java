package allot.core.machine.reader;

import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Regexes;
import allot.core.config.Words;
import allot.core.knob.Knob;
import allot.core.knob.KnobName;
import allot.core.machine.CustomResource.Variable;
import allot.core.resource.Gpus;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Reads ENVIRONMENT_FOR_Assigned*: a list of {@code VAR} and {@code VAR=/regex/replacement/}. */
final class IdVariables {
  private static final int MOST_VARIABLES = 16;
  private static final int LONGEST_PART = 256;

  private IdVariables() {}

  static boolean isVariableName(String name) {
    return name.matches("[A-Za-z_]\\w*");
  }

  static List<Variable> read(String tag, List<String> ids, Knobs knobs) throws InputException {
    KnobName knob = Knob.ASSIGNED_VARIABLES.with(tag);
    List<Variable> variables = new ArrayList<>();
    String rest = knobs.verbatim(knob).orElse("");
    while (!rest.isEmpty() && !rest.startsWith("#")) {
      String name = Words.first(rest.replace(',', ' ').replace('=', ' '));
      rest = rest.substring(name.length());
      if (!isVariableName(name)) {
        throw knobs.wrong(
            knob,
            Text.quoted(name + rest) + " names no variable; list VAR or VAR=/regex/replacement/");
      }
      UnaryOperator<String> spelling = id -> plain(name, id);
      if (rest.startsWith("=")) {
        int middle = rest.length() < 2 ? -1 : rest.indexOf(rest.charAt(1), 2);
        int end = middle < 0 ? -1 : rest.indexOf(rest.charAt(1), middle + 1);
        if (end < 0 || end - middle > LONGEST_PART) {
          throw knobs.wrong(
              knob,
              Text.quoted(name + rest) + " is incomplete; write " + name + "=/regex/replacement/");
        }
        Pattern pattern = Regexes.compile(rest.substring(2, middle), knobs.place(knob));
        String replacement = rest.substring(middle + 1, end);
        spelling = id -> replace(pattern.matcher(id), id, replacement);
        rest = rest.substring(end + 1);
      }
      if (variables.size() == MOST_VARIABLES
          || ids.stream().anyMatch(id -> id.length() > LONGEST_PART)) {
        throw knobs.wrong(
            knob,
            "use at most %s variables, and ids of at most %s characters"
                .formatted(MOST_VARIABLES, LONGEST_PART));
      }
      Map<String, String> spellings = new HashMap<>();
      for (String id : ids) {
        spellings.put(id, spelling.apply(id));
      }
      variables.add(new Variable(name, spellings));
      rest = rest.replaceFirst("^[\\s,]+", "");
    }
    return variables;
  }

  /** The GPU runtimes want CUDA0 as 0. A UUID they take as it is. */
  private static String plain(String variable, String id) {
    boolean ordinal =
        variable.equals("CUDA_VISIBLE_DEVICES") || variable.equals("GPU_DEVICE_ORDINAL");
    return ordinal && !Gpus.isUuid(id) ? id.replaceAll("\\D", "") : id;
  }

  /** Replaces every match that is not empty. In the replacement, {@code \1} is a group. */
  private static String replace(Matcher matcher, String id, String replacement) {
    StringBuilder out = new StringBuilder();
    int copied = 0;
    while (matcher.find() && out.length() <= 4 * LONGEST_PART) {
      if (matcher.end() > matcher.start() || matcher.start() == 0) {
        String text = replacement;
        for (int group = 0; group <= Math.min(9, matcher.groupCount()); group++) {
          String matched = matcher.group(group);
          text = text.replace("\\" + group, matched == null ? "" : matched.replace('\\', '\0'));
        }
        out.append(id, copied, matcher.start()).append(text.replace('\0', '\\'));
        copied = matcher.end();
      }
    }
    return out.append(id, copied, id.length()).toString();
  }
}
