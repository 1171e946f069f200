package allot.classad;

import static allot.classad.Value.ERROR;
import static allot.classad.Value.UNDEFINED;

import allot.classad.Value.Str;
import com.google.re2j.Matcher;
import java.util.List;

/** Matching and replacing with regular expressions. */
final class RegexFunctions {
  private static final Value NO_OPTIONS = Value.of("");

  private RegexFunctions() {}

  static Value matches(Arguments args) {
    if (!args.countIn(2, 3)) {
      return ERROR;
    }
    Value[] values = {args.get(0), args.get(1), args.get(2, NO_OPTIONS)};
    return values[0] instanceof Str pattern
            && values[1] instanceof Str subject
            && values[2] instanceof Str options
        ? matchesAny(pattern.value(), options.value(), List.of(subject.value()), args.evaluation)
        : Arguments.exceptional(values);
  }

  private static Value matchesAny(
      String pattern, String options, List<String> subjects, Evaluation evaluation) {
    Regex regex = Regex.compile(pattern, options, evaluation);
    if (regex == null) {
      return ERROR;
    }
    for (String subject : subjects) {
      if (regex.isFoundIn(subject, evaluation)) {
        return Value.of(true);
      }
    }
    return Value.of(false);
  }

  static Value member(Arguments args) {
    if (!args.countIn(2, 3)) {
      return ERROR;
    }
    Value[] values = {args.get(0), args.get(1), args.get(2, NO_OPTIONS)};
    if (!(values[0] instanceof Str pattern
        && values[1] instanceof Value.ListValue list
        && values[2] instanceof Str options)) {
      return Arguments.exceptional(values);
    }
    Regex regex = Regex.compile(pattern.value(), options.value(), args.evaluation);
    Value result = Value.of(false);
    for (int i = 0; i < list.elements().size(); i++) {
      Value element = args.element(list, i);
      if (element == UNDEFINED) {
        result = UNDEFINED;
      } else if (!(element instanceof Str subject)) {
        return ERROR;
      } else if (regex != null && regex.isFoundIn(subject.value(), args.evaluation)) {
        return Value.of(true);
      }
    }
    return result;
  }

  static Value stringListMember(Arguments args) {
    if (!(args.countIn(2, 4)
        && args.get(0) instanceof Str pattern
        && args.get(1) instanceof Str list
        && args.get(2, StringListFunctions.SEPARATORS) instanceof Str separators
        && args.get(3, NO_OPTIONS) instanceof Str options)) {
      return ERROR;
    }
    List<String> items =
        StringListFunctions.items(list.value(), separators.value(), args.evaluation);
    return items.isEmpty()
        ? UNDEFINED
        : matchesAny(pattern.value(), options.value(), items, args.evaluation);
  }

  /** Option {@code f} keeps the text around the matches, and {@code g} goes past the first. */
  static Value substitute(Arguments args, String impliedOptions) {
    if (!args.countIn(3, 4)) {
      return ERROR;
    }
    Value[] values = {args.get(0), args.get(1), args.get(2), args.get(3, NO_OPTIONS)};
    if (!(values[0] instanceof Str pattern
        && values[1] instanceof Str subject
        && values[2] instanceof Str replacement
        && values[3] instanceof Str given)) {
      return Arguments.exceptional(values);
    }
    Evaluation evaluation = args.evaluation;
    Regex regex = Regex.compile(pattern.value(), given.value(), evaluation);
    if (regex == null) {
      return ERROR;
    }
    String options = impliedOptions + Ascii.lower(given.value());
    boolean keep = options.contains("f");
    boolean every = options.contains("g");
    String bytes = Bytes.spread(subject.value());
    String template = Bytes.spread(replacement.value());
    Matcher matcher = regex.matcher(bytes, evaluation);
    StringBuilder result = new StringBuilder();
    int done = 0;
    while (matcher.find(done)) {
      evaluation.append(result, keep ? bytes.substring(done, matcher.start()) : "");
      if (!expand(template, matcher, result, evaluation)) {
        return ERROR;
      }
      done = matcher.end();
      if (!every) {
        break;
      } else if (matcher.start() == done) {
        // HTCondor steps over one byte after an empty match, and fails if there is none.
        if (done == bytes.length()) {
          return ERROR;
        }
        result.append(bytes.charAt(done++));
      }
    }
    evaluation.append(result, keep ? bytes.substring(done) : "");
    return Value.of(Bytes.gather(result.toString()));
  }

  /** Writes the template with {@code \0} to {@code \9} filled in; false if one is past the last. */
  private static boolean expand(
      String template, Matcher matcher, StringBuilder result, Evaluation evaluation) {
    evaluation.spend(4 + template.length() / 4);
    int plainFrom = 0;
    for (int i = 0; i + 1 < template.length(); i++) {
      if (template.charAt(i) == '\\' && Ascii.isDigit(template.charAt(i + 1))) {
        int group = template.charAt(i + 1) - '0';
        evaluation.spend(2 + matcher.groupCount() / 4);
        if (group > 0 && group > lastGroupThatMatched(matcher)) {
          return false;
        }
        String captured = matcher.group(group);
        evaluation.append(result, template.substring(plainFrom, i));
        evaluation.append(result, captured == null ? "" : captured);
        plainFrom = i + 2;
      }
    }
    evaluation.append(result, template.substring(plainFrom));
    return true;
  }

  private static int lastGroupThatMatched(Matcher matcher) {
    int group = matcher.groupCount();
    while (group > 0 && matcher.start(group) < 0) {
      group--;
    }
    return group;
  }
}
