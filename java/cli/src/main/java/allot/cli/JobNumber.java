package allot.cli;

import allot.core.InputException;
import allot.core.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A job's number as people type it: 7, or HTCondor's 7.0. */
final class JobNumber {
  private static final Pattern FORM = Pattern.compile("([0-9]{1,18})(\\.0)?");

  private JobNumber() {}

  static List<String> parseAll(List<String> texts) throws InputException {
    List<String> numbers = new ArrayList<>();
    for (String text : texts) {
      numbers.add(Long.toString(parse(text)));
    }
    return numbers;
  }

  static long parse(String text) throws InputException {
    Matcher match = FORM.matcher(text);
    if (!match.matches()) {
      throw new InputException(
          Text.quoted(text) + " is not a job's number; `allot queue` has them in its first column");
    }
    return Long.parseLong(match.group(1));
  }
}
