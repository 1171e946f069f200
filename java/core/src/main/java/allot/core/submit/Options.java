package allot.core.submit;

import allot.classad.Value;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Line;
import allot.core.gpu.GpuShares;
import allot.core.job.MemoryRange;
import allot.core.job.Preemptible;
import allot.core.job.WarningSignal;
import allot.core.job.WholeCores;
import allot.core.slot.GpuEnvironment;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The REQUEST options. Nearly every job comes this way, so only {@code -a} involves a parser. */
final class Options {
  private Options() {}

  /** Applies each {@code NAME=VALUE} in turn, so that the last one wins. */
  static void apply(
      List<String> options, Resources resources, JobAdBuilder builder, List<String> warnings)
      throws InputException {
    if (options.size() > SubmitLimits.MAX_NAMES) {
      throw new InputException("a request may have at most " + SubmitLimits.MAX_NAMES + " options");
    }
    List<Line> lines = new ArrayList<>(0);
    applyInOrder(options, resources, List.of(), builder, lines);
    if (!lines.isEmpty()) {
      // The lines of -a are one description, which shares its macros and knows of -g. Once it has
      // been read, its attributes are applied in order among the other options.
      JobAdBuilder appended = FirstJob.ofFragments(lines, resources, builder.hasGpus(), warnings);
      applyInOrder(options, resources, appended.entries(), builder, new ArrayList<>());
    }
  }

  private static void applyInOrder(
      List<String> options,
      Resources resources,
      List<JobAdBuilder.Entry> appended,
      JobAdBuilder builder,
      List<Line> lines)
      throws InputException {
    for (String option : options) {
      int equals = option.indexOf('=');
      String value = option.substring(equals + 1);
      switch (equals < 0 ? "" : option.substring(0, equals)) {
        case "cpus" -> cpus(value, Place.of("-c/--cpus"), builder);
        case "whole-cores" ->
            builder.put(
                WholeCores.ATTRIBUTE, Value.of(value.equals("yes")), Place.of("--whole-cores"));
        case "memory" -> memory(value, Place.of("-m/--memory"), builder);
        case "disk" -> disk(value, Place.of("-d/--disk"), builder);
        case "gpus" -> count(resources.gpus(), value, Place.of("-g/--gpus"), builder);
        case "gpu-memory" -> gpuMemory(value, resources, builder);
        case "gpu-numbers" ->
            builder.put(
                GpuEnvironment.NUMBERS, Value.of(value.equals("yes")), Place.of("--gpu-numbers"));
        case "resource" -> resource(value, resources, builder);
        case "time" -> time(value, builder);
        case "signal" -> signal(value, builder);
        case "preemptible" ->
            builder.put(
                Preemptible.ATTRIBUTE, Value.of(value.equals("yes")), Place.of("--preemptible"));
        case "group" -> group(value, builder);
        case "name" -> builder.put(JobAdBuilder.BATCH_NAME, Value.of(value), Place.of("--name"));
        case "requirements" -> requirements(value, Place.of("--requirements"), builder);
        case "append" -> {
          Place place = Place.of("-a " + Text.quoted(value));
          lines.add(new Line(value, place));
          append(appended, place, builder);
        }
        default -> throw new InputException(Text.quoted(option) + " is not an option of a request");
      }
    }
  }

  static void requirements(String text, Place place, JobAdBuilder builder) throws InputException {
    Command command = new Command("requirements", text.strip(), place);
    builder.put(JobAdBuilder.REQUIREMENTS, command.expression(), place);
  }

  private static void append(
      List<JobAdBuilder.Entry> appended, Place option, JobAdBuilder builder) {
    for (JobAdBuilder.Entry entry : appended) {
      if (entry.place().source().equals(option.source())) {
        builder.put(entry);
      }
    }
  }

  private static void cpus(String text, Place place, JobAdBuilder builder) throws InputException {
    String number = text.strip();
    long cpus = Decimals.isWhole(number) ? Decimals.scale(number, 1, 1) : 0;
    if (cpus == 0) {
      throw place.error(
          Text.quoted(text) + " is not a number of CPUs; write a whole number, 1 or more");
    }
    builder.put(JobAdBuilder.CPUS, Value.of(bounded(cpus, text, place)), place);
  }

  private static void memory(String text, Place place, JobAdBuilder builder) throws InputException {
    builder.remove(MemoryRange.FOLLOWS);
    builder.remove(MemoryRange.MIN);
    if (text.strip().equalsIgnoreCase("auto")) {
      builder.put(MemoryRange.FOLLOWS, Value.of(true), place);
      builder.put(
          JobAdBuilder.MEMORY, new Command("memory", "TotalSlotMemory", place).expression(), place);
      return;
    }
    int dots = text.indexOf("..");
    String most = text.substring(dots < 0 ? 0 : dots + 2);
    if (dots >= 0 && (most.isBlank() || text.substring(0, dots).isBlank())) {
      throw place.error(Text.quoted(text) + " lacks one end; write a range like 1G..8G, or auto");
    }
    long mib = Sizes.parseMib(most, place);
    if (dots >= 0) {
      long least = Sizes.parseMib(text.substring(0, dots), place);
      if (least > mib) {
        throw place.error(
            Text.quoted(text) + " runs backwards; write the smaller size first, as in 1G..8G");
      }
      builder.put(MemoryRange.FOLLOWS, Value.of(true), place);
      builder.put(MemoryRange.MIN, Value.of(least), place);
    }
    if (mib == 0) {
      throw place.error(
          "no job can run in no memory; write a size like 512M, or leave the option out");
    }
    builder.put(JobAdBuilder.MEMORY, Value.of(mib), place);
  }

  private static void gpuMemory(String text, Resources resources, JobAdBuilder builder)
      throws InputException {
    Place place = Place.of("--gpu-memory");
    builder.put(GpuShares.MEMORY, Value.of(Sizes.parseMib(text, place)), place);
    if (!builder.hasGpus()) {
      count(resources.gpus(), "1", place, builder);
    }
  }

  private static void disk(String text, Place place, JobAdBuilder builder) throws InputException {
    builder.put(JobAdBuilder.DISK, Value.of(Sizes.parse(text, Sizes.MIB, Sizes.KIB, place)), place);
  }

  private static void count(String resource, String text, Place place, JobAdBuilder builder)
      throws InputException {
    String number = text.strip();
    if (number.isEmpty() || Decimals.end(number, 0) < number.length()) {
      throw place.error(
          Text.quoted(text) + " is not an amount of " + resource + "; write a number, 0 or more");
    }
    long whole = bounded(Decimals.scale(number, 1, 1), text, place);
    Value amount =
        Decimals.isWhole(number) ? Value.of(whole) : Value.of(Double.parseDouble(number));
    builder.put(JobAdBuilder.REQUEST + resource, amount, place);
  }

  private static long bounded(long count, String text, Place place) throws InputException {
    if (count > SubmitLimits.MAX_COUNT) {
      throw place.error(Text.quoted(text) + " is too large; the most is " + SubmitLimits.MAX_COUNT);
    }
    return count;
  }

  private static void resource(String text, Resources resources, JobAdBuilder builder)
      throws InputException {
    Place place = Place.of("-r/--resource");
    int equals = text.indexOf('=');
    String name = equals < 0 ? "" : text.substring(0, equals).strip();
    if (!Identifiers.isIdentifier(name)) {
      throw place.error(Text.quoted(text) + " is not NAME=N; this machine has " + resources);
    }
    String amount = text.substring(equals + 1);
    String custom = resources.find(name);
    if (custom != null) {
      count(custom, amount, place, builder);
      return;
    }
    switch (name.toLowerCase(Locale.ROOT)) {
      case "cpus", "cpu", "cores" -> cpus(amount, place, builder);
      case "memory", "mem", "ram" -> memory(amount, place, builder);
      case "disk" -> disk(amount, place, builder);
      case "gpus", "gpu" -> count(resources.gpus(), amount, place, builder);
      default -> count(name, amount, place, builder);
    }
  }

  private static void time(String text, JobAdBuilder builder) throws InputException {
    Place place = Place.of("-t/--time");
    long seconds = Durations.parseSeconds(text, place);
    if (seconds == 0) {
      throw place.error(
          "no job can run in no time; write a time like 15m, or leave the option out");
    }
    builder.put(JobAdBuilder.MAX_RUNTIME, Value.of(seconds), place);
  }

  private static void signal(String text, JobAdBuilder builder) throws InputException {
    Place place = Place.of("--signal");
    String[] parts = text.split("@", 2);
    SignalName name = SignalName.parse(parts[0], place);
    // Slurm's default, for those who know the option from there.
    long seconds = parts.length < 2 ? 60 : Durations.parseSeconds(parts[1], place);
    builder.put(WarningSignal.NAME, Value.of(name.name()), place);
    builder.put(WarningSignal.TIME, Value.of(seconds), place);
  }

  private static void group(String text, JobAdBuilder builder) throws InputException {
    Place place = Place.of("-G/--group");
    Accounting.setGroup(builder, Accounting.name(new Command("group", text.strip(), place)), place);
  }
}
