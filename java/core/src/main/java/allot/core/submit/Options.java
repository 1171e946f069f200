package allot.core.submit;

import allot.classad.Value;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.job.WholeCores;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The REQUEST options. Nearly every job comes this way, so only {@code -a} involves a parser. */
final class Options {
  private Options() {}

  /** Applies each {@code NAME=VALUE} to the draft in turn, so that the last one wins. */
  static void apply(
      List<String> options, Resources resources, JobAdBuilder draft, List<String> warnings)
      throws InputException {
    if (options.size() > SubmitLimits.MAX_NAMES) {
      throw new InputException("a request may have at most " + SubmitLimits.MAX_NAMES + " options");
    }
    List<Fragment> lines = new ArrayList<>(0);
    applyInOrder(options, resources, List.of(), draft, lines);
    if (!lines.isEmpty()) {
      // The lines of -a are one description, which shares its macros and knows of -g. Once it has
      // been read, its attributes take their turns among the other options.
      JobAdBuilder appended = FirstJob.ofFragments(lines, resources, draft.hasGpus(), warnings);
      applyInOrder(options, resources, appended.entries(), draft, new ArrayList<>());
    }
  }

  private static void applyInOrder(
      List<String> options,
      Resources resources,
      List<JobAdBuilder.Entry> appended,
      JobAdBuilder draft,
      List<Fragment> lines)
      throws InputException {
    for (String option : options) {
      int equals = option.indexOf('=');
      String value = option.substring(equals + 1);
      switch (equals < 0 ? "" : option.substring(0, equals)) {
        case "cpus" -> cpus(value, Place.of("-c/--cpus"), draft);
        case "whole-cores" ->
            draft.put(
                WholeCores.ATTRIBUTE, Value.of(value.equals("yes")), Place.of("--whole-cores"));
        case "memory" -> memory(value, Place.of("-m/--memory"), draft);
        case "disk" -> disk(value, Place.of("-d/--disk"), draft);
        case "gpus" -> count(resources.gpus(), value, Place.of("-g/--gpus"), draft);
        case "resource" -> resource(value, resources, draft);
        case "time" -> time(value, draft);
        case "group" -> group(value, draft);
        case "name" -> draft.put(JobAdBuilder.BATCH_NAME, Value.of(value), Place.of("--name"));
        case "requirements" -> requirements(value, Place.of("--requirements"), draft);
        case "append" -> {
          Place place = Place.of("-a " + Text.quoted(value));
          lines.add(new Fragment(value, place));
          append(appended, place, draft);
        }
        default -> throw new InputException(Text.quoted(option) + " is not an option of a request");
      }
    }
  }

  static void requirements(String text, Place place, JobAdBuilder draft) throws InputException {
    Command command = new Command("requirements", text.strip(), place);
    draft.put(JobAdBuilder.REQUIREMENTS, command.expression(), place);
  }

  private static void append(List<JobAdBuilder.Entry> appended, Place option, JobAdBuilder draft) {
    for (JobAdBuilder.Entry entry : appended) {
      if (entry.place().source().equals(option.source())) {
        draft.put(entry);
      }
    }
  }

  private static void cpus(String text, Place place, JobAdBuilder draft) throws InputException {
    String number = text.strip();
    long cpus = Decimals.isWhole(number) ? Decimals.scale(number, 1, 1) : 0;
    if (cpus == 0) {
      throw new InputException(
          place, Text.quoted(text) + " is not a number of CPUs; write a whole number, 1 or more");
    }
    draft.put(JobAdBuilder.CPUS, Value.of(bounded(cpus, text, place)), place);
  }

  private static void memory(String text, Place place, JobAdBuilder draft) throws InputException {
    long mib = Sizes.parseMib(text, place);
    if (mib == 0) {
      throw new InputException(
          place, "no job can run in no memory; write a size like 512M, or leave the option out");
    }
    draft.put(JobAdBuilder.MEMORY, Value.of(mib), place);
  }

  private static void disk(String text, Place place, JobAdBuilder draft) throws InputException {
    draft.put(JobAdBuilder.DISK, Value.of(Sizes.parse(text, Sizes.MIB, Sizes.KIB, place)), place);
  }

  private static void count(String resource, String text, Place place, JobAdBuilder draft)
      throws InputException {
    String number = text.strip();
    if (number.isEmpty() || Decimals.end(number, 0) < number.length()) {
      throw new InputException(
          place,
          Text.quoted(text) + " is not an amount of " + resource + "; write a number, 0 or more");
    }
    long whole = bounded(Decimals.scale(number, 1, 1), text, place);
    Value amount =
        Decimals.isWhole(number) ? Value.of(whole) : Value.of(Double.parseDouble(number));
    draft.put(JobAdBuilder.REQUEST + resource, amount, place);
  }

  private static long bounded(long count, String text, Place place) throws InputException {
    if (count > SubmitLimits.MAX_COUNT) {
      throw new InputException(
          place, Text.quoted(text) + " is too large; the most is " + SubmitLimits.MAX_COUNT);
    }
    return count;
  }

  private static void resource(String text, Resources resources, JobAdBuilder draft)
      throws InputException {
    Place place = Place.of("-r/--resource");
    int equals = text.indexOf('=');
    String name = equals < 0 ? "" : text.substring(0, equals).strip();
    if (!Identifiers.isIdentifier(name)) {
      throw new InputException(
          place, Text.quoted(text) + " is not NAME=N; this machine has " + resources);
    }
    String amount = text.substring(equals + 1);
    String custom = resources.find(name);
    if (custom != null) {
      count(custom, amount, place, draft);
      return;
    }
    switch (name.toLowerCase(Locale.ROOT)) {
      case "cpus", "cpu", "cores" -> cpus(amount, place, draft);
      case "memory", "mem", "ram" -> memory(amount, place, draft);
      case "disk" -> disk(amount, place, draft);
      case "gpus", "gpu" -> count(resources.gpus(), amount, place, draft);
      default -> count(name, amount, place, draft);
    }
  }

  private static void time(String text, JobAdBuilder draft) throws InputException {
    Place place = Place.of("-t/--time");
    long seconds = Durations.parseSeconds(text, place);
    if (seconds == 0) {
      throw new InputException(
          place, "no job can run in no time; write a time like 15m, or leave the option out");
    }
    draft.put(JobAdBuilder.MAX_RUNTIME, Value.of(seconds), place);
  }

  private static void group(String text, JobAdBuilder draft) throws InputException {
    Place place = Place.of("-G/--group");
    Accounting.setGroup(draft, Accounting.name(new Command("group", text.strip(), place)), place);
  }
}
