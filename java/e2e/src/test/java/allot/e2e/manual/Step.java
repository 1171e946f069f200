package allot.e2e.manual;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A command of a transcript, and the output that the manual shows for it.
 *
 * <p>The real output may differ in its spacing, its times and its measurements. In the manual's,
 * {@code ...} stands for any text, {@code n1} for the host and {@code ana} for the user.
 */
record Step(String command, String shown) {
  private static final Pattern VARYING =
      Pattern.compile(
          String.join(
              "|",
              "(\\d{4}-)?\\d\\d-\\d\\d \\d\\d:\\d\\d(:\\d\\d)?", // a date
              "(\\d+\\+)?\\d\\d:\\d\\d:\\d\\d", // a time of day, or a run time
              "\\b(\\d+(\\.\\d+)?[dhms])+\\b", // a duration
              "(?<!\\S)([\\d.]+[MG]?|\\?)(?=/\\d)", // use, over a grant
              "(?<!\\S)\\d+\\.\\d{2,}(?!\\S)", // an average
              "(?<=at most )\\d+(?= MiB of its)")); // a peak

  private static final Pattern PLACEHOLDER = Pattern.compile(" ?\\.\\.\\. ?|\\b(n1|ana)\\b");

  /** These change nothing, so they can be asked again while jobs are still on their way. */
  private static final Pattern QUESTION =
      Pattern.compile(
          "(allot (queue|status|explain|quota|top|history|report|logs|doctor)"
              + "|condor_q|condor_status|condor_config_val|sacct|cat)\\b");

  /** A command follows {@code $ }, and goes on after a line that ends in a backslash. */
  static List<Step> parse(String transcript) {
    if (!transcript.startsWith("$ ")) {
      throw new AssertionError("a transcript starts with `$ `, and this does not: " + transcript);
    }
    List<Step> steps = new ArrayList<>();
    for (String text : transcript.substring(2).split("(?m)^\\$ ")) {
      String[] parts = text.split("(?<!\\\\)\n", 2);
      steps.add(new Step(parts[0], parts[1]));
    }
    return steps;
  }

  boolean isQuestion() {
    return QUESTION.matcher(command).lookingAt();
  }

  /** A command may fail only where the manual shows what it then says. */
  boolean accepts(String output, int status, String user) {
    Map<String, String> meanings = Map.of("...", ".*", "n1", "[\\w.-]+", "ana", user);
    String pattern =
        PLACEHOLDER
            .matcher(Pattern.quote(" " + normalized(shown)))
            .replaceAll(
                word ->
                    Matcher.quoteReplacement("\\E" + meanings.get(word.group().strip()) + "\\Q"));
    boolean showsText = !shown.replace("...", "").isBlank();
    return (status == 0 || showsText) && (" " + normalized(output)).matches(pattern);
  }

  private static String normalized(String output) {
    return VARYING.matcher(output).replaceAll("#").replaceAll("\\s+", " ").strip();
  }

  @Override
  public String toString() {
    return "$ " + command + "\n" + shown;
  }
}
