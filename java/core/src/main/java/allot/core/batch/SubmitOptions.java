package allot.core.batch;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.job.JobSelector;
import allot.core.job.JobSelector.Range;
import allot.core.submit.Moments;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * The options of {@code allot submit} that say how jobs are queued, as opposed to what they need.
 */
public final class SubmitOptions {
  static final int MOST_RETRIES = 1000;
  private static final int MOST_LENGTH = 1 << 20;
  private static final Set<String> NAMES =
      Set.of(
          "array",
          "after",
          "after-any",
          "begin",
          "hold",
          "priority",
          "retries",
          "no-rerun",
          "input",
          "output",
          "error",
          "on-end",
          "inside");

  /** Those that make no sense for a job which its caller starts. */
  private static final List<String> NEED_THE_QUEUE =
      List.of("after", "after-any", "begin", "hold", "on-end");

  private final Map<String, List<String>> values = new HashMap<>();

  /** Each is {@code NAME=VALUE}. Dependencies add up, and otherwise the last counts. */
  public SubmitOptions(List<String> options) throws InputException {
    if (JobCommand.lengthOf(options) > MOST_LENGTH) {
      throw new InputException(
          "the options are over 1 MiB; write jobs as ranges, and put a long --on-end in a script");
    }
    for (String option : options) {
      String[] parts = option.split("=", 2);
      if (parts.length < 2 || !NAMES.contains(parts[0])) {
        throw new InputException("`allot submit` has no option " + Text.quoted("--" + parts[0]));
      }
      if (parts[1].isBlank()) {
        throw Place.of("--" + parts[0]).error("its value is empty; is a shell variable unset?");
      }
      values.computeIfAbsent(parts[0], name -> new ArrayList<>()).add(parts[1]);
    }
  }

  public Optional<String> text(String name) {
    return values.getOrDefault(name, List.of()).stream().reduce((earlier, later) -> later);
  }

  public boolean has(String name) {
    return values.containsKey(name);
  }

  /** With {@code --each} there is an array even if none was asked for. */
  public Optional<Indices> array(OptionalInt items) throws InputException {
    return has("array") || items.isPresent()
        ? Optional.of(Indices.parse(text("array").orElse(""), items))
        : Optional.empty();
  }

  public List<Range> jobs(String name) throws InputException {
    List<Range> ranges = new ArrayList<>();
    for (String text : values.getOrDefault(name, List.of())) {
      for (String word : text.strip().split("[\\s,]+", -1)) {
        try {
          ranges.add(Range.parse(word));
        } catch (InputException e) {
          throw Place.of("--" + name + " " + Text.quoted(text))
              .error("give the numbers that `allot submit` printed, as in 12 or 12-20,25");
        }
      }
    }
    return JobSelector.of(ranges).ranges();
  }

  /** In seconds since 1970, or 0 for at once. */
  public long begin(long now, ZoneId zone) throws InputException {
    Optional<String> when = text("begin");
    return when.isEmpty() ? 0 : Moments.parse(when.get(), Place.of("--begin"), now, now, zone);
  }

  public int priority() throws InputException {
    return priority(text("priority").orElse("0"));
  }

  public static int priority(String text) throws InputException {
    if (!text.strip().matches("[-+]?[0-9]{1,9}")) {
      throw Place.of("--priority " + Text.quoted(text))
          .error("give a whole number of up to 9 digits; higher goes first, and 0 is the default");
    }
    return Integer.parseInt(text.strip());
  }

  public int retries() throws InputException {
    String text = text("retries").orElse("0").strip();
    if (!text.matches("[0-9]{1,9}") || Integer.parseInt(text) > MOST_RETRIES) {
      throw Place.of("--retries " + Text.quoted(text))
          .error("give the number of further attempts, from 0 to " + MOST_RETRIES);
    }
    return Integer.parseInt(text);
  }

  /** The first option that was given and that only a queued job can follow. */
  public Optional<String> needingTheQueue() {
    return NEED_THE_QUEUE.stream()
        .filter(this::has)
        .map(name -> "--" + name)
        .findFirst()
        .or(() -> text("array").filter(array -> array.contains("%")).map(array -> "--array's %"));
  }
}
