package allot.cli.slurm;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Slurm's {@code --array}, such as {@code 1-9:2%4} or {@code 3,17,40-42}.
 *
 * @param indices ascending
 * @param limit as in {@code %4}, or empty
 */
record ArraySpec(List<Integer> indices, String limit) {
  /** The attribute that keeps the option in a job's ad. */
  static final String ATTRIBUTE = "SlurmArray";

  static final String SIZE = "SlurmArraySize";

  static final int MOST_TASKS = 1_000_000;
  private static final int MOST_UNEVEN_TASKS = 10_000;
  private static final int MOST_CHARACTERS = 20_000;
  private static final Pattern RANGE =
      Pattern.compile("(\\d{1,9})(?:-(\\d{1,9})(?::([1-9]\\d{0,8}))?)?");

  static ArraySpec parse(String text) throws InputException {
    return parse(text, MOST_TASKS);
  }

  private static ArraySpec parse(String text, int most) throws InputException {
    Place place = Place.of("--array " + Text.quoted(text));
    String ranges = text.replaceFirst("%\\d{1,9}$", "");
    TreeSet<Integer> indices = new TreeSet<>();
    for (String part : ranges.replaceAll("^\\[|]$", "").split(",", -1)) {
      Matcher range = RANGE.matcher(part);
      int first = range.matches() ? Integer.parseInt(range.group(1)) : 0;
      int last =
          !range.matches() ? -1 : range.group(2) == null ? first : Integer.parseInt(range.group(2));
      if (last < first) {
        throw place.error("write it as in 1-100, 0-90:10, 3,17,40-42 or 1-100%8");
      }
      int step = range.group(3) == null ? 1 : Integer.parseInt(range.group(3));
      for (int index = first; index <= last && indices.size() <= most; index += step) {
        indices.add(index);
      }
    }
    ArraySpec spec =
        new ArraySpec(
            List.copyOf(indices), text.substring(ranges.length()).replaceFirst("%0+$", ""));
    if (text.length() > MOST_CHARACTERS
        || indices.size() > (spec.isEven() ? most : MOST_UNEVEN_TASKS)) {
      throw place.error(
          "an array has at most %s tasks, or %s in %s characters if they are unevenly spaced; divide it"
              .formatted(MOST_TASKS, MOST_UNEVEN_TASKS, MOST_CHARACTERS));
    }
    return spec;
  }

  /** A list's indices from a job's ad, where any user can write anything; none for a range. */
  static List<Integer> listed(String text) {
    try {
      return text.contains(",") ? parse(text, MOST_UNEVEN_TASKS).indices() : List.of();
    } catch (InputException e) {
      return List.of();
    }
  }

  int first() {
    return indices.get(0);
  }

  int last() {
    return indices.get(indices.size() - 1);
  }

  int step() {
    return indices.size() > 1 && isEven() ? indices.get(1) - first() : 1;
  }

  boolean isEven() {
    for (int i = 2; i < indices.size(); i++) {
      if (indices.get(i) - indices.get(i - 1) != indices.get(1) - first()) {
        return false;
      }
    }
    return true;
  }

  /** For {@code allot submit --array}, which counts the positions of uneven indices. */
  String forAllot() {
    return (isEven() ? first() + "-" + last() + ":" + step() : "0-" + (indices.size() - 1)) + limit;
  }

  /** As squeue shows indices: {@code 1-3,7}. */
  static String format(List<Long> indices) {
    List<long[]> runs = new ArrayList<>();
    for (long index : indices) {
      if (!runs.isEmpty() && runs.get(runs.size() - 1)[1] + 1 == index) {
        runs.get(runs.size() - 1)[1] = index;
      } else {
        runs.add(new long[] {index, index});
      }
    }
    return runs.stream()
        .map(run -> run[0] + (run[0] == run[1] ? "" : "-" + run[1]))
        .collect(Collectors.joining(","));
  }
}
