package allot.core.batch;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The name of a job's output or error file, with the patterns that Slurm's have. */
public final class LogName {
  private static final Pattern PATTERN = Pattern.compile("%([0-9]?)([%jaAxuN])");

  private LogName() {}

  /**
   * Fills in the patterns.
   *
   * @param values by letter; a pattern that has none stays, and so then does %%
   */
  public static String expand(String name, Map<String, String> values) {
    return PATTERN
        .matcher(name)
        .replaceAll(
            match -> {
              String value = values.get(match.group(2));
              int width = match.group(1).isEmpty() ? 0 : Integer.parseInt(match.group(1));
              String filled =
                  value == null
                      ? match.group()
                      : "0".repeat(Math.max(0, width - value.length())) + value;
              return Matcher.quoteReplacement(filled);
            });
  }

  /** Whether each job of an array gets a name of its own. */
  public static boolean differsByJob(String name) {
    return PATTERN.matcher(name).results().anyMatch(match -> "ja".contains(match.group(2)));
  }

  /** The pattern that stands for this very name. */
  public static String literal(String name) {
    return name.replace("%", "%%");
  }
}
