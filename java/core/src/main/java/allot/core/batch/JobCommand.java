package allot.core.batch;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.JobAds;
import allot.core.job.JobSelector;
import allot.core.knob.Variable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * What a batch's jobs execute. Until it is expanded for one of them, it has patterns.
 *
 * @param files by {@code input}, {@code output} and {@code error}; an absent one is /dev/null
 * @param newDirectory is made first, for the logs
 * @param set each as {@code NAME=VALUE}
 */
public record JobCommand(
    List<String> arguments,
    String directory,
    Map<String, String> files,
    Optional<String> newDirectory,
    boolean clearEnvironment,
    List<String> set) {
  public static final List<String> STREAMS = List.of("input", "output", "error");
  private static final String ARRAY_LOGS = "allot-%A";

  /** Linux's limits on a program's arguments and environment together, on a path, and on a name. */
  private static final int MOST_LENGTH = 6 << 20;

  private static final int MOST_PATH_LENGTH = 4096;
  private static final int MOST_NAME_LENGTH = 255;

  /** By default both streams go to one log, and an array's logs into a directory of their own. */
  public static JobCommand of(
      List<String> arguments,
      String directory,
      SubmitOptions options,
      boolean clearEnvironment,
      List<String> set,
      boolean array) {
    Map<String, String> files = new HashMap<>();
    STREAMS.forEach(stream -> options.text(stream).ifPresent(name -> files.put(stream, name)));
    String output =
        files.computeIfAbsent("output", key -> array ? ARRAY_LOGS + "/%a.log" : "allot-%j.log");
    files.putIfAbsent("error", output);
    Optional<String> logs =
        array && !options.has("output") ? Optional.of(ARRAY_LOGS) : Optional.empty();
    return new JobCommand(arguments, directory, Map.copyOf(files), logs, clearEnvironment, set);
  }

  /** The values of the patterns in one job's file names. */
  public static Map<String, String> patterns(Segment job, ClassAd ad, String host) {
    Map<String, String> patterns = patterns(ad, job.batch().indexOf(job.first()), host);
    patterns.put("j", Long.toString(job.first()));
    patterns.put("A", Long.toString(job.batch().id()));
    return patterns;
  }

  /** The same for a job that has no number yet. Its wrapper fills that in. */
  public static Map<String, String> patterns(ClassAd ad, OptionalLong index, String host) {
    String name = JobSelector.nameOf(ad);
    return new HashMap<>(
        Map.of(
            "%",
            "%",
            "A",
            "%j",
            "a",
            Long.toString(index.orElse(0)),
            "x",
            name.substring(0, Math.min(name.length(), MOST_NAME_LENGTH)).replace('/', '_'),
            "u",
            JobAds.owner(ad),
            "N",
            host.split("\\.", -1)[0]));
  }

  /** With these variables in place of its own. */
  public JobCommand setting(List<String> variables) {
    return new JobCommand(arguments, directory, files, newDirectory, clearEnvironment, variables);
  }

  /** Its characters once an item of this length replaces each {}, and a pointer for each string. */
  public long length(int itemLength) {
    long length = directory.length();
    for (String word : arguments) {
      for (int at = word.indexOf("{}"); at >= 0; at = word.indexOf("{}", at + 2)) {
        length += Math.max(0, itemLength - 2);
      }
    }
    return length + lengthOf(arguments) + lengthOf(set) + lengthOf(files.values());
  }

  public static long lengthOf(Collection<String> strings) {
    return strings.stream().mapToLong(text -> text.length() + Long.BYTES).sum();
  }

  /** Refuses what the kernel would, before the agent spends its memory on expanding it. */
  public void requireWithinLimits(List<String> items) throws InputException {
    if (Stream.concat(Stream.of(directory), files.values().stream())
        .anyMatch(path -> path.length() > MOST_PATH_LENGTH)) {
      throw new InputException(
          "the path of a job's directory or file may have "
              + MOST_PATH_LENGTH
              + " characters; shorten it");
    }
    if (length(items.stream().mapToInt(String::length).max().orElse(0)) > MOST_LENGTH) {
      throw new InputException(
          "the command, with any {} filled in, is over 6 MiB, which Linux cannot run; put its arguments in a file");
    }
  }

  /** As one job runs it. */
  public JobCommand expand(
      Map<String, String> patterns, OptionalLong index, Optional<String> item) {
    List<String> variables = new ArrayList<>(set);
    index.ifPresent(number -> variables.add(Variable.ALLOT_INDEX.key() + "=" + number));
    item.ifPresent(text -> variables.add(Variable.ALLOT_ITEM.key() + "=" + text));
    Map<String, String> names = new HashMap<>();
    files.forEach((stream, name) -> names.put(stream, LogName.expand(name, patterns)));
    return new JobCommand(
        arguments.stream().map(word -> word.replace("{}", item.orElse("{}"))).toList(),
        directory,
        names,
        newDirectory.map(name -> LogName.expand(name, patterns)),
        clearEnvironment,
        variables);
  }

  /** Whether jobs of an array write to one file, which none of them may then empty. */
  public boolean sharesAFile() {
    return Stream.of("output", "error")
        .map(files::get)
        .anyMatch(name -> name != null && !name.equals("/dev/null") && !LogName.differsByJob(name));
  }
}
